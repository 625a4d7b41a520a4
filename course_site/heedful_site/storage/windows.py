"""Each window's row: the point that the teacher is shown and, until that is settled, the sums behind it."""

import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import msgspec
from sqlalchemy import Connection

from heedful_contract import Summary
from heedful_site import moments, tally
from heedful_site.anonymity import MIN_GROUP
from heedful_site.tally import Groups, Point, Tally

from . import attendance, lectures
from .courses import Course
from .database import insert_statement, sql, sql_many
from .lectures import Lecture

GRACE_SECONDS = 5  # for summaries on their way, after the window's end or the last to arrive
SHOWN = Point.__struct_fields__
SAVE = insert_statement("windows", ("lecture", *SHOWN, "tally", "due", "version"), ("lecture", "sequence"))
_tallies, _groups = msgspec.json.Decoder(Tally), msgspec.json.Decoder(Groups)


@dataclass(slots=True)
class Window:
    lecture: Lecture
    point: Point
    tally: Tally | None = None
    due: int | None = None  # with class totals, when it is to be settled


class Windows:
    """Some windows of lectures that are locked, changed in memory and then saved together."""

    def __init__(self, db: Connection, held: dict[str, Lecture], sequences: Collection[int]) -> None:
        self._db, self._changed = db, dict[tuple[str, int], Window]()
        self._groups: dict[str, Groups] = {}
        query = f"""SELECT lecture, tally, due, {", ".join(SHOWN)} FROM windows
                    WHERE lecture IN :ids AND sequence IN :numbers"""
        self._rows = {(row[0], row[3]): row for row in sql(db, query, ids=list(held), numbers=list(sequences))}

    def open(self, lecture: Lecture, sequence: int) -> Window:
        if not (window := self._changed.get((lecture.id, sequence))):
            window = Window(lecture, Point(sequence))
            if row := self._rows.get((lecture.id, sequence)):
                window = Window(lecture, Point(*row[3:]), row[1] and _tallies.decode(row[1]), row[2])
            self._changed[lecture.id, sequence] = window
        return window

    def _groups_of(self, lecture: Lecture) -> Groups:
        if lecture.id not in self._groups:
            self._groups[lecture.id] = _groups.decode(lecture.history or b"[]")
        return self._groups[lecture.id]

    def add(
        self, course: Course, lecture: Lecture, sequence: int, seat: int, summary: Summary | None, lost: bool
    ) -> None:
        """`seat` is a bit, or 0 for somebody who sent no summary. During a break, `summary` is None."""
        window = self.open(lecture, sequence)
        sums = window.tally = window.tally or Tally()
        if course.sharing == "by_student":
            window.point.reporting += bool(seat)
            window.point.lost += lost
            if summary:
                tally.add_openly(sums, window.point, seat, summary)
            return
        sums.reporters |= seat
        sums.lost += lost
        if summary:
            tally.add_secretly(sums, window.point, self._groups_of(lecture), seat, summary)
        window.due = math.ceil(max(time.time(), lecture.time_of(sequence + 1))) + GRACE_SECONDS

    def _complete(self, window: Window) -> bool:
        groups = self._groups_of(window.lecture)
        in_turn = window.point.sequence == groups.expected_from + 1 and groups.expected
        return bool(in_turn and window.tally and not groups.expected & ~window.tally.reporters)

    def _settle(self, window: Window) -> None:
        assert window.tally
        sequence = window.point.sequence
        if window.tally.lost:  # among fewer people, the teacher could guess who pressed it
            there = attendance.load(self._db, [window.lecture.id]).values()
            if sum(moments.has(each.reported | each.checked_in, sequence) for each in there) >= MIN_GROUP:
                window.point.lost += window.tally.lost
        tally.settle(window.tally, window.point, self._groups_of(window.lecture))
        window.tally = window.due = None

    def save(self) -> set[str]:
        """Settles what is complete or due, so attendance is to be saved first. Returns the lectures to save next."""
        now, rows = time.time(), []
        for (lecture, _), window in sorted(self._changed.items()):
            if window.due and (window.due <= now or self._complete(window)):
                self._settle(window)
                window.lecture.history = msgspec.json.encode(self._groups_of(window.lecture))
            hidden = {"tally": window.tally and msgspec.json.encode(window.tally), "due": window.due}
            hidden["version"] = window.lecture.version + 1
            rows.append({"lecture": lecture, **msgspec.structs.asdict(window.point), **hidden})
        sql_many(self._db, SAVE, rows)
        return {lecture for (lecture, _), window in self._changed.items() if not window.due}


def settle_due(db: Connection) -> None:
    if due := sql(db, "SELECT lecture, sequence FROM windows WHERE due <= :now LIMIT 500", now=int(time.time())).all():
        held = lectures.locked(db, {lecture for lecture, _ in due})
        windows = Windows(db, held, {sequence for _, sequence in due})
        for lecture, sequence in due:
            if lecture in held:
                windows.open(held[lecture], sequence)
        windows.save()
        lectures.save(db, held.values())


def press_lost(db: Connection, course: Course, lecture: Lecture, student: str) -> None:
    """From the check-in page."""
    lecture = lectures.lock_live(db, course.id, lecture.id)
    sequence, presence = lecture.sequence, attendance.presence_of(db, lecture, student)
    presence.checked_in = moments.switched(presence.checked_in, sequence, True)
    if course.sharing == "by_student":
        presence.lost_in = sequence
    attendance.save(db, [presence])
    windows = Windows(db, {lecture.id: lecture}, [sequence])
    windows.add(course, lecture, sequence, 0, None, lost=True)
    windows.save()
    lectures.save(db, [lecture])


def curve(db: Connection, lecture: Lecture, known: Sequence[Point] = (), known_version: int = -1) -> list[Point]:
    """Given the curve as it was at an earlier version of the lecture, it reads only what has changed."""
    query = f"SELECT {', '.join(SHOWN)} FROM windows WHERE lecture = :id AND version > :known AND reporting + lost > 0"
    changed = (Point(*row) for row in sql(db, query, id=lecture.id, known=known_version).all())
    points = {point.sequence: point for point in (*known, *changed)}
    return [points[sequence] for sequence in sorted(points)]
