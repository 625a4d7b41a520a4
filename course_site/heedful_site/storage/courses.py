"""Courses, their students and their lectures."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from heedful import contract
from heedful.contract import MAX_LECTURE_SECONDS, Joining, Sharing
from heedful_site.errors import Refused

from .accounts import new_id
from .database import sql

MAX_STUDENTS = 5000


class Course(NamedTuple):
    id: str
    teacher: str
    name: str
    sharing: Sharing
    meeting: str
    code: str


class Lecture(NamedTuple):
    id: str
    course: str
    meeting: str
    started: int
    ends: int  # while it is live, the time at which it ends by itself

    @property
    def live(self) -> bool:
        return time.time() < self.ends


COURSES = f"SELECT {', '.join(Course._fields)} FROM courses"
LECTURES = f"SELECT {', '.join(Lecture._fields)} FROM lectures"


def create_course(db: Connection, teacher: str, name: str, sharing: Sharing, meeting: str) -> Course:
    course = Course(new_id(), teacher, name, sharing, meeting, new_id())
    sql(db, "INSERT INTO courses VALUES (:id, :teacher, :name, :sharing, :meeting, :code)", **course._asdict())
    return course


def courses_of(db: Connection, teacher: str) -> list[Course]:
    return [Course._make(row) for row in sql(db, f"{COURSES} WHERE teacher = :teacher ORDER BY name", teacher=teacher)]


def own_course(db: Connection, teacher: str, course: str) -> Course:
    row = sql(db, f"{COURSES} WHERE id = :id AND teacher = :teacher", id=course, teacher=teacher).first()
    if not row:
        raise Refused(404, "no_course", "You have no such course.")
    return Course._make(row)


def course_by_code(db: Connection, code: str) -> Course:
    row = sql(db, f"{COURSES} WHERE code = :code", code=code).first()
    if not row:
        raise Refused(404, "no_course", "No course has this join link. Check it with your teacher.")
    return Course._make(row)


def course_status(db: Connection, code: str) -> contract.CourseStatus:
    course = course_by_code(db, code)
    live = live_lecture(db, course)
    lecture = contract.Lecture(live.id, live.started, live.meeting) if live else None
    return contract.CourseStatus(course.name, course.sharing, course.meeting, lecture, time.time())


def student_names(db: Connection, course: Course) -> list[str]:
    return list(sql(db, "SELECT name FROM students WHERE course = :id ORDER BY lower(name)", id=course.id).scalars())


def add_student(db: Connection, code: str, joining: Joining) -> str:
    course = course_by_code(db, code)
    if joining.sharing != course.sharing:
        raise Refused(409, "other_sharing", "This course does not share at the level that you agreed to.")
    if sql(db, "SELECT count(*) FROM students WHERE course = :id", id=course.id).scalar_one() >= MAX_STUDENTS:
        raise Refused(409, "course_full", f"This course has reached the limit of {MAX_STUDENTS} students.")
    statement = """INSERT INTO students (id, course, name, public_key, agreed_sharing, agreed_at)
                   VALUES (:id, :course, :name, :key, :sharing, :now) ON CONFLICT DO NOTHING"""
    student, name, now = new_id(), " ".join(joining.name.split()), int(time.time())
    if not sql(
        db, statement, id=student, course=course.id, name=name, key=joining.public_key, sharing=joining.sharing, now=now
    ).rowcount:
        raise Refused(409, "repeated", "This key has already joined the course.")
    return student


def lectures_of(db: Connection, course: Course) -> list[Lecture]:
    return [Lecture._make(row) for row in sql(db, f"{LECTURES} WHERE course = :id ORDER BY ends DESC", id=course.id)]


def find_lecture(db: Connection, course: str, lecture: str) -> Lecture:
    row = sql(db, f"{LECTURES} WHERE id = :id AND course = :course", id=lecture, course=course).first()
    if not row:
        raise Refused(404, "outside_lecture", "This course has no such lecture.")
    return Lecture._make(row)


def live_lecture(db: Connection, course: Course) -> Lecture | None:
    row = sql(db, f"{LECTURES} WHERE course = :id AND ends > :now", id=course.id, now=time.time()).first()
    return Lecture._make(row) if row else None


def start_lecture(db: Connection, course: Course, meeting: str) -> Lecture:
    """Starts one, unless one is live already."""
    if lecture := live_lecture(db, course):
        return lecture
    now = int(time.time())
    lecture = Lecture(new_id(), course.id, meeting, now, now + MAX_LECTURE_SECONDS)
    sql(db, "INSERT INTO lectures VALUES (:id, :course, :meeting, :started, :ends)", **lecture._asdict())
    sql(db, "UPDATE students SET sitting_out = false WHERE course = :id", id=course.id)
    return lecture


def end_lecture(db: Connection, lecture: Lecture) -> None:
    sql(db, "UPDATE lectures SET ends = :now WHERE id = :id AND ends > :now", id=lecture.id, now=int(time.time()))
