"""A course's students, their personal links and their computers."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection

from heedful_contract import Joined, Joining
from heedful_site.errors import Invalid, Refused
from heedful_site.roster import MAX_STUDENTS, Entry, tidy

from . import courses
from .accounts import new_id
from .courses import COURSES, Course
from .database import insert, sql, update

MAX_DEVICES = 5  # joining on one more drops the oldest


class Student(NamedTuple):
    id: str
    course: str
    name: str
    email: str
    number: str
    lms_user: str | None  # the LMS's issuer and its id for them, with a space between
    code: str  # of the personal link, which is all the key that their own page needs


STUDENTS = f"SELECT {', '.join(Student._fields)} FROM students"


def _new_code() -> str:
    return secrets.token_hex(12)


def students_of(db: Connection, course: str) -> list[Student]:
    rows = sql(db, f"{STUDENTS} WHERE course = :id", id=course)
    return sorted(map(Student._make, rows), key=lambda student: (student.name.casefold(), student.id))


def count(db: Connection, course: str) -> int:
    return int(sql(db, "SELECT count(*) FROM students WHERE course = :id", id=course).scalar_one())


def find(db: Connection, course: str, student: str) -> Student:
    if row := sql(db, f"{STUDENTS} WHERE id = :id AND course = :course", id=student, course=course).first():
        return Student._make(row)
    raise Refused(404, "no_student", "This course has no such student.")


def behind_link(db: Connection, code: str) -> tuple[Course, Student | None]:
    """A join link is a course's or a student's own."""
    if row := sql(db, f"{COURSES} WHERE code = :code", code=code).first():
        return Course._make(row), None
    if row := sql(db, f"{STUDENTS} WHERE code = :code", code=code).first():
        return courses.get(db, row.course), Student._make(row)
    raise Refused(404, "no_course", "No course has this join link. Check it with your teacher.")


def _insert(db: Connection, course: str, entry: Entry, lms_user: str | None) -> Student:
    student = Student(new_id(), course, *entry, lms_user, _new_code())
    insert(db, "students", **student._asdict(), last_active=int(time.time()))
    return student


def _check_room(db: Connection, course: str) -> None:
    if count(db, course) > MAX_STUDENTS:
        raise Refused(409, "course_full", f"This course has reached the limit of {MAX_STUDENTS} students.")


def join(db: Connection, course: Course, name: str) -> Student:
    if not course.open:
        raise Refused(403, "closed", "This course takes students by personal link only. Ask your teacher for yours.")
    if not tidy(name):
        raise Invalid("Please give your name.")
    student = _insert(db, course.id, Entry(tidy(name)), None)
    _check_room(db, course.id)
    return student


def add_device(db: Connection, code: str, joining: Joining) -> Joined:
    course, student = behind_link(db, code)
    if joining.sharing != course.sharing:
        raise Refused(409, "other_sharing", "This course does not share at the level that you agreed to.")
    student, device = student or join(db, course, joining.name), new_id()
    statement = """DELETE FROM devices WHERE student = :id AND id NOT IN
                   (SELECT id FROM devices WHERE student = :id ORDER BY agreed_at DESC LIMIT :kept)"""
    sql(db, statement, id=student.id, kept=MAX_DEVICES - 1)
    agreed = {"agreed_sharing": joining.sharing, "agreed_at": int(time.time())}
    insert(db, "devices", id=device, student=student.id, public_key=joining.public_key, **agreed)
    return Joined(device, course.code, student.code)


def devices_of(db: Connection, student: Student) -> list[dict[str, object]]:
    query = "SELECT id, public_key, agreed_sharing, agreed_at FROM devices WHERE student = :id ORDER BY agreed_at"
    return [dict(row) for row in sql(db, query, id=student.id).mappings()]


def drop_device(db: Connection, student: Student, device: str) -> None:
    sql(db, "DELETE FROM devices WHERE id = :id AND student = :student", id=device, student=student.id)


def renew_link(db: Connection, student: Student) -> None:
    """For a lost laptop or a leaked link: both stop working."""
    update(db, "students", student.id, code=_new_code())
    sql(db, "DELETE FROM devices WHERE student = :id", id=student.id)


def add_roster(db: Connection, course: Course, entries: Iterable[Entry]) -> None:
    """Somebody already there is known by email, by number or, if they joined with neither, by a name that is unique."""
    courses.lock(db, course.id)
    known: dict[tuple[str, str], list[Student]] = defaultdict(list)
    for each in students_of(db, course.id):
        known["email", each.email].append(each)
        known["number", each.number].append(each)
        known["name", each.name.casefold()].append(each)
    taken: set[str] = set()
    for entry in entries:
        keys = (("email", entry.email), ("number", entry.number), ("name", entry.name.casefold()))
        matches = (
            found[0]
            for kind, value in keys
            if value and len(found := known[kind, value]) == 1 and found[0].id not in taken
            if kind != "name" or not ((found[0].email and entry.email) or (found[0].number and entry.number))
        )
        if same := next(matches, None):
            taken.add(same.id)
            details = {"email": entry.email or same.email, "number": entry.number or same.number}
            update(db, "students", same.id, name=entry.name, **details)
        else:
            _insert(db, course.id, entry, None)
    _check_room(db, course.id)


def save_lms_students(db: Connection, course: str, entries: dict[str, Entry]) -> list[Student]:
    """Known by the LMS's own id alone, since people can set their email address there."""
    courses.lock(db, course)
    saved = []
    for lms_user, entry in entries.items():
        if row := sql(db, f"{STUDENTS} WHERE course = :id AND lms_user = :user", id=course, user=lms_user).first():
            update(db, "students", row.id, name=entry.name, email=entry.email or row.email)
        saved.append(Student._make(row) if row else _insert(db, course, entry, lms_user))
    _check_room(db, course)
    return saved
