"""What a teacher may see of a lecture."""

from typing import NamedTuple

from sqlalchemy import Connection

from heedful_site import drift, moments
from heedful_site.anonymity import count_range
from heedful_site.tally import COUNTS, Point

from . import attendance, lectures, settings, students, windows
from .courses import Course
from .lectures import Lecture, Mark

FRESH_WINDOWS = 3  # anything older is "no data"
LOST_WINDOWS = 6


class Tile(NamedTuple):
    id: str
    name: str
    state: str | None = None
    score: int | None = None
    lost: bool = False
    reachable: bool = False  # by a nudge


class Now(NamedTuple):
    reporting: int
    checked_in: int
    score: int | None
    counts: dict[str, tuple[int, int] | None]  # the least and the most that each may be
    lost: int


class Dashboard(NamedTuple):
    lecture: Lecture
    signals: tuple[str, ...]
    enrolled: int
    curve: list[Point]
    stretches: list[drift.Stretch]
    alert: drift.Stretch | None
    marks: list[Mark]
    now: Now
    tiles: list[Tile]


def _now(course: Course, lecture: Lecture, signals: tuple[str, ...], curve: list[Point], checked_in: int) -> Now:
    fresh = [point for point in curve[-FRESH_WINDOWS - 1 :] if point.sequence >= lecture.sequence - FRESH_WINDOWS]
    if course.sharing == "by_student" and len(fresh) > 1 and fresh[-1].reporting < fresh[-2].reporting / 2:
        fresh.pop()  # its summaries are still coming in
    judged = [point for point in fresh[::-1] if not lecture.on_break and (point.seen or point.scored)]
    counts: dict[str, tuple[int, int] | None] = {name: None for names in COUNTS.values() for name in names}
    if course.sharing == "by_student" and (judged := judged[:1]):
        counts = {name: (getattr(judged[0], name) or 0,) * 2 for name in counts}
    else:
        for topic, names in COUNTS.items():  # either may skip a window, and then the one before stands in
            if point := next((point for point in judged if getattr(point, topic)), None):
                counts |= {name: count_range(getattr(point, name) or 0, getattr(point, topic)) for name in names}
    # With attention on, "present" would count those who declined it.
    unwanted = ["present"] if "attention" in signals else ["attentive", "distracted"]
    for name in unwanted + ["drowsy"] * ("fatigue" not in signals):
        del counts[name]
    return Now(
        next((point.reporting for point in reversed(fresh) if point.reporting), 0),
        checked_in,
        next((point.score for point in judged if point.score is not None), None),
        counts,
        sum(point.lost for point in curve[-LOST_WINDOWS - 1 :] if point.sequence >= lecture.sequence - LOST_WINDOWS),
    )


def _tile(student: students.Student, presence: attendance.Presence | None, sequence: int, on_break: bool) -> Tile:
    if not presence:
        return Tile(student.id, student.name)
    lost = presence.lost_in is not None and presence.lost_in >= sequence - LOST_WINDOWS
    if presence.reported >> max(0, sequence - FRESH_WINDOWS) and not on_break:
        return Tile(student.id, student.name, presence.state, presence.score, lost, reachable=True)
    return Tile(student.id, student.name, "present" if moments.has(presence.checked_in, sequence) else None, None, lost)


def read(db: Connection, course: Course, lecture_id: str, earlier: Dashboard | None = None) -> Dashboard:
    lecture, signals = lectures.find(db, course.id, lecture_id), course.allowed(settings.read(db))
    curve = (
        windows.curve(db, lecture, earlier.curve, earlier.lecture.version) if earlier else windows.curve(db, lecture)
    )
    sequence, on_break = lecture.sequence, lecture.on_break
    tiles = []
    if lecture.live and course.sharing == "by_student":
        there, enrolled = attendance.load(db, [lecture.id]), students.students_of(db, course.id)
        tiles = [_tile(each, there.get((lecture.id, each.id)), sequence, on_break) for each in enrolled]
    stretches, checked_in = drift.stretches(curve), attendance.checked_in_count(db, lecture) if lecture.live else 0
    return Dashboard(
        lecture,
        signals,
        len(tiles) or students.count(db, course.id),
        curve,
        stretches,
        drift.alert(stretches, sequence) if lecture.live and not on_break else None,
        lectures.marks_of(db, lecture),
        _now(course, lecture, signals, curve, checked_in),
        tiles,
    )
