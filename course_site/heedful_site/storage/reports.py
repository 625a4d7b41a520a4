"""A term at a glance, from one row a window and one a student and lecture. No summary is read."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import Connection

from . import attendance, lectures, students
from .attendance import Key, Record
from .courses import Course
from .database import sql
from .lectures import Lecture
from .students import Student


class LectureLine(NamedTuple):
    lecture: Lecture
    attended: int
    score: int | None
    tired: int | None  # percent
    lost: int


class StudentLine(NamedTuple):
    student: Student
    statuses: Counter[str]
    minutes: int
    score: int | None  # only where the course shares by student


class Term(NamedTuple):
    lectures: list[LectureLine]
    students: list[StudentLine]
    records: dict[Key, Record]


def _ratio(part: float | None, whole: float | None) -> int | None:
    return round(part / whole) if part is not None and whole else None


def term(db: Connection, course: Course, *, reviewed_only: bool = False) -> Term:
    held = [each for each in lectures.lectures_of(db, course.id) if each.reviewed or not reviewed_only]
    ids, records = [each.id for each in held], attendance.records(db, held)
    query = """SELECT lecture, sum(score), count(score), 100 * sum(drowsy), sum(seen), sum(lost) FROM windows
               WHERE lecture IN :ids GROUP BY lecture"""
    figures = {row[0]: (_ratio(*row[1:3]), _ratio(*row[3:5]), row[5]) for row in sql(db, query, ids=ids)}
    query = "SELECT student, sum(score_sum), sum(scored) FROM attendance WHERE lecture IN :ids GROUP BY student"
    scores = {row[0]: _ratio(*row[1:]) for row in sql(db, query, ids=ids)}
    attended = Counter(lecture for (lecture, _), record in records.items() if record.status == "attended")
    lines, nothing = [], Record()
    for student in students.students_of(db, course.id):
        own = [records.get((each.id, student.id), nothing) for each in held]
        statuses, minutes = Counter[str](each.status for each in own), sum(each.minutes for each in own)
        lines.append(StudentLine(student, statuses, minutes, scores.get(student.id)))
    return Term(
        [LectureLine(each, attended[each.id], *figures.get(each.id, (None, None, 0))) for each in held], lines, records
    )


def sheet(db: Connection, lecture: Lecture) -> list[tuple[Student, Record]]:
    records = attendance.records(db, [lecture])
    return [(each, records.get((lecture.id, each.id), Record())) for each in students.students_of(db, lecture.course)]


def own_record(db: Connection, student: Student) -> list[tuple[Lecture, Record]]:
    held = lectures.lectures_of(db, student.course)
    records = attendance.records(db, held, [student.id])
    return [(each, records.get((each.id, student.id), Record())) for each in reversed(held)]
