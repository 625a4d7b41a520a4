"""Courses, and who teaches them."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from heedful_contract import Sharing
from heedful_site.errors import Invalid, Refused

from .accounts import add_to_course, new_id
from .database import insert, locking, sql
from .settings import Settings

USUAL_SIGNALS = ("attention", "fatigue")  # identity is off until a course turns it on


class Course(NamedTuple):
    id: str
    name: str
    sharing: Sharing
    meeting: str
    code: str
    signals: str  # that it asks for, with spaces between
    time_zone: str
    open: bool  # whether its join link takes new students
    last_day: str = ""  # an ISO date, after which face templates are erased

    @property
    def ends(self) -> int | None:
        if not self.last_day:
            return None
        midnight = datetime.fromisoformat(self.last_day) + timedelta(days=1)
        return int(midnight.replace(tzinfo=ZoneInfo(self.time_zone)).timestamp())

    def allowed(self, settings: Settings) -> tuple[str, ...]:
        over = {"identity"} if (ends := self.ends) and ends <= time.time() else set()
        return tuple(signal for signal in self.signals.split() if signal in settings.signals and signal not in over)

    def local(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(seconds, ZoneInfo(self.time_zone))


COURSES = f"SELECT {', '.join(f'courses.{name}' for name in Course._fields)} FROM courses"
TAUGHT = f"{COURSES} JOIN course_teachers ON course = id WHERE teacher = :teacher"


def create_course(
    db: Connection,
    teacher: str,
    name: str,
    sharing: Sharing,
    meeting: str,
    signals: Iterable[str] = USUAL_SIGNALS,
    time_zone: str = "UTC",
    last_day: str = "",
) -> Course:
    course = Course(new_id(), name, sharing, meeting, new_id(), " ".join(signals), time_zone, True, last_day)
    insert(db, "courses", **course._asdict())
    add_to_course(db, course.id, teacher)
    return course


def by_id(db: Connection, ids: Iterable[str]) -> dict[str, Course]:
    return {row.id: Course._make(row) for row in sql(db, f"{COURSES} WHERE id IN :ids", ids=list(ids))}


def get(db: Connection, course: str) -> Course:
    return by_id(db, [course])[course]


def lock(db: Connection, course: str) -> None:
    sql(db, locking(db, "SELECT id FROM courses WHERE id = :id"), id=course)


def courses_of(db: Connection, teacher: str) -> list[Course]:
    return [Course._make(row) for row in sql(db, f"{TAUGHT} ORDER BY name", teacher=teacher)]


def own_course(db: Connection, teacher: str, course: str) -> Course:
    if row := sql(db, f"{TAUGHT} AND id = :id", id=course, teacher=teacher).first():
        return Course._make(row)
    raise Refused(404, "no_course", "You have no such course.")


def remove_teacher(db: Connection, course: Course, teacher: str) -> None:
    lock(db, course.id)
    sql(db, "DELETE FROM course_teachers WHERE course = :id AND teacher = :teacher", id=course.id, teacher=teacher)
    sql(db, "DELETE FROM invitations WHERE course = :id", id=course.id)  # or they could invite themselves back
    if not sql(db, "SELECT 1 FROM course_teachers WHERE course = :id", id=course.id).first():
        raise Invalid("A course needs at least one teacher.")


def delete_course(db: Connection, course: Course) -> None:
    sql(db, "DELETE FROM courses WHERE id = :id", id=course.id)
