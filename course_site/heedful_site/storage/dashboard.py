"""What a teacher may see of a lecture."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from heedful.contract import WINDOW_SECONDS, StateSeconds

from .courses import Course, Lecture, find_lecture
from .database import sql
from .summaries import STATES

FRESH_WINDOWS = 3  # anything older is "no data"


class Point(NamedTuple):
    sequence: int
    reporting: int
    lost: int
    score: int | None
    tired: int | None  # the percentage of students with a fatigue alert


class Attendee(NamedTuple):
    name: str
    seconds: int
    state: str | None = None
    score: int | None = None
    tired: bool = False
    lost: bool = False


class Dashboard(NamedTuple):
    lecture: Lecture
    curve: list[Point]
    latest: Point | None
    attendees: list[Attendee]


def _curve(db: Connection, course: Course, lecture: Lecture) -> list[Point]:
    if course.sharing == "by_student":
        scores = "(score + scored / 2) / nullif(scored, 0), 100 * fatigue_alerts / nullif(scored, 0)"
    else:
        scores = "shown_score, shown_tired"
    query = f"""SELECT sequence, reporting, lost, {scores} FROM window_sums
                WHERE lecture = :id AND (sealed OR :open_too) ORDER BY sequence"""
    return [Point._make(row) for row in sql(db, query, id=lecture.id, open_too=course.sharing == "by_student")]


def _attendees(db: Connection, course: Course, lecture: Lecture, fresh_from: int) -> list[Attendee]:
    query = """SELECT name, coalesce(windows, 0) AS windows, summaries.* FROM students
               LEFT JOIN (SELECT student AS sender, count(*) AS windows, max(sequence) AS last FROM receipts
                          WHERE lecture = :lecture GROUP BY student) AS sent ON sender = id
               LEFT JOIN summaries ON lecture = :lecture AND student = id AND sequence = last AND last >= :fresh
               WHERE course = :course ORDER BY lower(name), id"""
    attendees = []
    for row in sql(db, query, lecture=lecture.id, course=course.id, fresh=fresh_from).mappings():
        attendee = Attendee(row["name"], row["windows"] * WINDOW_SECONDS)
        if row["sequence"] is not None and lecture.live:
            state = StateSeconds(*(row[name] for name in STATES)).longest()
            score = None if state in ("nobody", "unknown") else row["score"]
            attendee = attendee._replace(state=state, score=score, tired=row["fatigue_alert"], lost=row["lost"])
        attendees.append(attendee)
    return attendees


def read(db: Connection, course: Course, lecture_id: str) -> Dashboard:
    lecture = find_lecture(db, course.id, lecture_id)
    fresh_from = int((time.time() - lecture.started) // WINDOW_SECONDS) - FRESH_WINDOWS
    curve = _curve(db, course, lecture)
    latest = curve[-1] if curve and lecture.live and curve[-1].sequence >= fresh_from else None
    return Dashboard(lecture, curve, latest, _attendees(db, course, lecture, fresh_from))
