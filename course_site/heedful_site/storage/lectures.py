"""Lectures, and what a teacher does during one."""

import math
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import Connection

import heedful_contract as contract
from heedful_contract import MAX_LECTURE_SECONDS, WINDOW_SECONDS
from heedful_site import moments
from heedful_site.errors import Invalid, Refused

from . import courses, settings, students
from .accounts import new_id
from .courses import Course
from .database import insert, locking, sql, sql_many, update

USUAL_MINUTES = 120
NUDGE_SECONDS = 30  # how long a nudge is passed on, and how soon the next may follow
MAX_MARKS = 200
EXPORT_DELAY = contract.OFFLINE_SECONDS + 5 * 60  # for summaries that were made offline


@dataclass(slots=True)
class Lecture:
    id: str
    course: str
    meeting: str
    started: int
    ends: int  # while it is live, the time at which it ends by itself
    breaks: int  # see `moments`
    nudged_at: int
    version: int  # rises with every change, which is how each site process knows when to redraw
    seats: int
    reviewed: bool
    history: bytes | None  # `tally.Groups`

    @property
    def live(self) -> bool:
        return time.time() < self.ends

    @property
    def sequence(self) -> int:
        """The window that it is in now, or that it ended in."""
        return self.sequence_at(min(time.time(), self.ends))

    @property
    def on_break(self) -> bool:
        return self.live and moments.has(self.breaks, self.sequence)

    @property
    def minutes(self) -> int:
        return math.ceil((self.ends - self.started) / 60)

    def sequence_at(self, seconds: float) -> int:
        return max(0, int((seconds - self.started) // WINDOW_SECONDS))

    def time_of(self, sequence: int) -> int:
        return min(self.started + sequence * WINDOW_SECONDS, self.ends)


class Mark(NamedTuple):
    at: int
    text: str


LECTURES = f"SELECT {', '.join(field.name for field in fields(Lecture))} FROM lectures"


def _select(db: Connection, query: str, **values: object) -> list[Lecture]:
    def read(row: Any) -> Lecture:
        lecture = Lecture(*row)
        lecture.breaks = int(row.breaks, 16)
        return lecture

    return list(map(read, sql(db, query, **values)))


def lectures_of(db: Connection, course: str) -> list[Lecture]:
    return _select(db, f"{LECTURES} WHERE course = :id ORDER BY started", id=course)


def live_in(db: Connection, course_ids: Iterable[str]) -> dict[str, Lecture]:
    query = f"{LECTURES} WHERE course IN :ids AND ends > :now"
    return {each.course: each for each in _select(db, query, ids=list(course_ids), now=int(time.time()))}


def live_lecture(db: Connection, course: Course) -> Lecture | None:
    return live_in(db, [course.id]).get(course.id)


def locked(db: Connection, ids: Iterable[str]) -> dict[str, Lecture]:
    """A lecture's row guards its attendance and windows too. Always in one order, so that processes cannot deadlock."""
    query = locking(db, f"{LECTURES} WHERE id IN :ids ORDER BY id")
    return {each.id: each for each in _select(db, query, ids=list(ids))}


def save(db: Connection, changed: Iterable[Lecture]) -> None:
    """Only for lectures that are `locked`."""
    names = ("ends", "nudged_at", "seats", "reviewed", "history", "breaks")
    statement = f"UPDATE lectures SET {', '.join(f'{n} = :{n}' for n in names)}, version = version + 1 WHERE id = :id"
    rows = [{n: getattr(each, n) for n in ("id", *names)} | {"breaks": f"{each.breaks:x}"} for each in changed]
    sql_many(db, statement, rows)


def find(db: Connection, course: str, lecture: str, *, lock: bool = False) -> Lecture:
    query = f"{LECTURES} WHERE id = :id AND course = :course"
    for found in _select(db, locking(db, query) if lock else query, id=lecture, course=course):
        return found
    raise Refused(404, "outside_lecture", "This course has no such lecture.")


def lock_live(db: Connection, course: str, lecture: str) -> Lecture:
    found = find(db, course, lecture, lock=True)
    if not found.live:
        raise Refused(409, "ended", "This lecture has ended.")
    return found


def versions(db: Connection, ids: list[str]) -> dict[str, int]:
    return {row.id: row.version for row in sql(db, "SELECT id, version FROM lectures WHERE id IN :ids", ids=ids)}


def status(course: Course, signals: tuple[str, ...], live: Lecture | None) -> contract.CourseStatus:
    now = time.time()
    lecture = contract.Lecture(live.id, live.started, live.meeting, live.ends) if live else None
    nudge = contract.Nudge(live.nudged_at, False) if live and now - live.nudged_at < NUDGE_SECONDS else None
    on_break = bool(live and live.on_break)
    return contract.CourseStatus(
        course.name, course.sharing, course.meeting, signals, lecture, on_break, nudge, now, ends=course.ends
    )


def status_of(db: Connection, course: Course) -> contract.CourseStatus:
    return status(course, course.allowed(settings.read(db)), live_lecture(db, course))


def status_behind_link(db: Connection, code: str) -> contract.CourseStatus:
    course, student = students.behind_link(db, code)
    found = status_of(db, course)
    found.student = student.name if student else None
    return found


def start_lecture(
    db: Connection, course: Course, meeting: str, minutes: int = USUAL_MINUTES, started: int | None = None
) -> Lecture:
    """Starts one, unless one is live already."""
    courses.lock(db, course.id)
    if lecture := live_lecture(db, course):
        return lecture
    key, started = new_id(), started or int(time.time())
    times = {"started": started, "ends": started + 60 * minutes, "export_due": started + 60 * minutes + EXPORT_DELAY}
    insert(db, "lectures", id=key, course=course.id, meeting=meeting, **times)
    return find(db, course.id, key)


def move_end(db: Connection, lecture: Lecture, ends: int) -> None:
    lecture.ends = min(ends, lecture.started + MAX_LECTURE_SECONDS)
    save(db, [lecture])
    update(db, "lectures", lecture.id, export_due=lecture.ends + EXPORT_DELAY)


def end_lecture(db: Connection, lecture: Lecture) -> None:
    if (lecture := find(db, lecture.course, lecture.id, lock=True)).live:
        move_end(db, lecture, int(time.time()))


def extend(db: Connection, lecture: Lecture, minutes: int) -> None:
    lecture = lock_live(db, lecture.course, lecture.id)
    if lecture.ends >= lecture.started + MAX_LECTURE_SECONDS:
        raise Invalid(f"A lecture lasts {MAX_LECTURE_SECONDS // 3600} hours at most.")
    move_end(db, lecture, lecture.ends + 60 * minutes)


def set_break(db: Connection, lecture: Lecture, on: bool) -> None:
    lecture = lock_live(db, lecture.course, lecture.id)
    lecture.breaks = moments.switched(lecture.breaks, lecture.sequence, on)
    save(db, [lecture])


def next_nudge(last: int) -> int:
    """The time of a new nudge, unless it is too soon."""
    if time.time() - last < NUDGE_SECONDS:
        raise Refused(429, "too_many", "The last nudge is still on its way. Give it half a minute.")
    return int(time.time())


def nudge_class(db: Connection, lecture: Lecture) -> None:
    lecture = lock_live(db, lecture.course, lecture.id)
    lecture.nudged_at = next_nudge(lecture.nudged_at)
    save(db, [lecture])


def add_mark(db: Connection, lecture: Lecture, text: str, at: int | None = None) -> None:
    lecture = lock_live(db, lecture.course, lecture.id)
    if len(marks_of(db, lecture)) >= MAX_MARKS:
        raise Invalid(f"A lecture can have {MAX_MARKS} markers at most.")
    insert(db, "marks", id=f"{lecture.version:012}{new_id()}", lecture=lecture.id, at=at or int(time.time()), text=text)
    save(db, [lecture])


def marks_of(db: Connection, lecture: Lecture) -> list[Mark]:
    return list(
        map(Mark._make, sql(db, "SELECT at, text FROM marks WHERE lecture = :id ORDER BY at, id", id=lecture.id))
    )


def delete_lecture(db: Connection, lecture: str) -> None:
    sql(db, "DELETE FROM lectures WHERE id = :id", id=lecture)


def rows_in(
    db: Connection, select: str, lecture_ids: Collection[str], student_ids: Collection[str] | None, ending: str = ""
) -> Sequence[Any]:
    """From a table by lecture and student. With no students given, everybody's."""
    whose = "" if student_ids is None else "AND student IN :ids"
    query = f"{select} WHERE lecture IN :lectures {whose} {ending}"
    return sql(db, query, lectures=list(lecture_ids), ids=list(student_ids or ())).all()
