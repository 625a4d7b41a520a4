"""Who took part in a lecture, and when. A report from the extension and a check-in count the same."""

import math
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection

from heedful_contract import WINDOW_SECONDS
from heedful_site import moments
from heedful_site.errors import Invalid, Refused
from heedful_site.roster import MAX_STUDENTS

from . import enrolments, lectures
from .database import insert_statement, sql, sql_many
from .enrolments import Finding
from .lectures import Lecture, rows_in

Status = Literal["attended", "excused", "absent", "no data"]


@dataclass(slots=True)
class Presence:
    lecture: str
    student: str
    seat: int  # their bit in the lecture's groups
    reported: int = 0  # see `moments`; also the receipt that keeps a summary from counting twice
    checked_in: int = 0
    # Only for a course that shares by student:
    state: str | None = None
    score: int | None = None
    lost_in: int | None = None
    score_sum: int | None = None
    scored: int | None = None
    nudged_at: int | None = None


class Correction(NamedTuple):
    lecture: str
    student: str
    at: int  # milliseconds
    teacher: str
    status: Status
    reason: str
    minutes: int


class Record(NamedTuple):
    status: Status = "no data"
    joined: int | None = None
    left: int | None = None
    minutes: int = 0
    correction: Correction | None = None
    identity: Finding = Finding()


NAMES = [field.name for field in fields(Presence)]
SAVE = insert_statement("attendance", NAMES, ("lecture", "student"))
Key = tuple[str, str]  # lecture and student


def _presence(row: Any) -> Presence:
    return Presence(row[0], row[1], row[2], int(row[3], 16), int(row[4], 16), *row[5:])


def load(
    db: Connection, lecture_ids: Collection[str], student_ids: Collection[str] | None = None
) -> dict[Key, Presence]:
    rows = rows_in(db, f"SELECT {', '.join(NAMES)} FROM attendance", lecture_ids, student_ids)
    return {(row[0], row[1]): _presence(row) for row in rows}


def checked_in_count(db: Connection, lecture: Lecture) -> int:
    found = sql(db, "SELECT checked_in FROM attendance WHERE lecture = :id AND checked_in <> '0'", id=lecture.id)
    return sum(moments.has(int(each, 16), lecture.sequence) for each in found.scalars())


def save(db: Connection, changed: Iterable[Presence]) -> None:
    rows = [
        {name: getattr(each, name) for name in NAMES}
        | {"reported": f"{each.reported:x}", "checked_in": f"{each.checked_in:x}"}
        for each in changed
    ]
    sql_many(db, SAVE, rows)


def take_seat(lecture: Lecture, student: str) -> Presence:
    if lecture.seats >= 2 * MAX_STUDENTS:
        raise Refused(409, "course_full", "Too many people have come and gone in this lecture.")
    lecture.seats += 1
    return Presence(lecture.id, student, lecture.seats - 1)


def presence_of(db: Connection, lecture: Lecture, student: str) -> Presence:
    return load(db, [lecture.id], [student]).get((lecture.id, student)) or take_seat(lecture, student)


def check_in(db: Connection, lecture: Lecture, student: str, on: bool) -> None:
    """It lasts until they leave or the lecture ends, since a phone's page sleeps behind the meeting's app."""
    lecture = lectures.lock_live(db, lecture.course, lecture.id)
    presence = presence_of(db, lecture, student)
    presence.checked_in = moments.switched(presence.checked_in, lecture.sequence + (not on), on)
    save(db, [presence])
    lectures.save(db, [lecture])


def nudge_student(db: Connection, lecture: Lecture, student: str) -> None:
    lecture = lectures.lock_live(db, lecture.course, lecture.id)
    presence = presence_of(db, lecture, student)
    presence.nudged_at = lectures.next_nudge(presence.nudged_at or 0)
    save(db, [presence])
    lectures.save(db, [lecture])


def corrections(
    db: Connection, lecture_ids: Collection[str], student_ids: Collection[str] | None = None
) -> list[Correction]:
    rows = rows_in(db, f"SELECT {', '.join(Correction._fields)} FROM corrections", lecture_ids, student_ids)
    return sorted(map(Correction._make, rows), key=lambda each: each.at)


def correct(
    db: Connection,
    lecture: Lecture,
    student_ids: Iterable[str],
    teacher: str,
    status: Status,
    minutes: int,
    reason: str,
) -> None:
    """What was measured stays, and so does each earlier correction."""
    if minutes > lecture.minutes:
        raise Invalid(f"The lecture lasted {lecture.minutes} minutes, so nobody can have attended {minutes}.")
    at, minutes = time.time_ns() // 10**6, minutes if status == "attended" else 0
    rows = [Correction(lecture.id, each, at, teacher, status, reason, minutes)._asdict() for each in student_ids]
    sql_many(db, insert_statement("corrections", Correction._fields, ("lecture", "student", "at")), rows)


def _measured(lecture: Lecture, there: int) -> Record:
    first, end = moments.bounds(there)
    there |= lecture.breaks & moments.between(first, end)  # nothing is sent during a break
    minutes = min(lecture.minutes, math.ceil(there.bit_count() * WINDOW_SECONDS / 60))
    return Record("attended", lecture.time_of(first), lecture.time_of(end), minutes)


def records(db: Connection, held: Iterable[Lecture], student_ids: Collection[str] | None = None) -> dict[Key, Record]:
    """A student who is missing from the result has no data."""
    by_id = {lecture.id: (lecture, moments.between(0, lecture.sequence + 1)) for lecture in held}
    found = {}
    select = "SELECT lecture, student, reported, checked_in FROM attendance"
    for key, student, reported, checked_in in rows_in(db, select, by_id, student_ids):
        lecture, so_far = by_id[key]
        if there := (int(reported, 16) | int(checked_in, 16)) & so_far:
            found[key, student] = _measured(lecture, there)
    for (key, student), finding in enrolments.findings(db, by_id, student_ids).items():
        found[key, student] = found.get((key, student), Record())._replace(identity=finding)
    for each in corrections(db, by_id, student_ids):
        measured = found.get((each.lecture, each.student), Record())
        found[each.lecture, each.student] = measured._replace(status=each.status, minutes=each.minutes, correction=each)
    return found
