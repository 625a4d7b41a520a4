"""One student's data as a whole: exporting it, erasing it, joining two entries, and letting it expire."""

import time
from typing import Any

from sqlalchemy import Connection

from heedful_site import moments
from heedful_site.anonymity import MIN_GROUP
from heedful_site.errors import Invalid

from . import attendance, courses, enrolments, lectures, reports, settings, students
from .database import sql, update
from .students import Student
from .summaries import stored_summaries

DAY = 24 * 3600
MIN_STUDENT_DAYS = 90  # however soon lectures are erased, a class need not join again each week


def export(db: Connection, student: Student) -> dict[str, Any]:
    course, held = courses.get(db, student.course), []
    for lecture, record in reports.own_record(db, student):
        presence = attendance.load(db, [lecture.id], [student.id]).get((lecture.id, student.id))
        spans = {
            name: [list(map(lecture.time_of, run)) for run in moments.runs(getattr(presence, name, 0))]
            for name in ("reported", "checked_in")
        }
        held.append(
            {"started": lecture.started, "ended": lecture.ends, "status": record.status, "minutes": record.minutes}
            | spans
            | {"identity": {"verdict": record.identity.verdict, **record.identity._asdict()}}
            | {"corrections": [each._asdict() for each in attendance.corrections(db, [lecture.id], [student.id])]}
            | {"summaries": stored_summaries(db, lecture.id, student.id)}
        )
    details = {name: getattr(student, name) for name in ("name", "email", "number", "lms_user")}
    details["enrolments"] = [each._asdict() for each in enrolments.of_student(db, student.id)]
    return {"course": course.name, **details, "computers": students.devices_of(db, student), "lectures": held}


def erase(db: Connection, student: Student) -> None:
    """The class's curve stays, but not where so few made it that it is still about this student."""
    lectures.save(db, lectures.locked(db, (each.id for each in lectures.lectures_of(db, student.course))).values())
    statement = """UPDATE windows SET score = NULL, scored = NULL, attentive = NULL, distracted = NULL, seen = NULL,
                       present = NULL, drowsy = NULL, away = NULL, unknown = NULL, lost = 0, tally = NULL,
                       version = (SELECT version FROM lectures WHERE id = lecture)
                   WHERE (seen < :few OR scored < :few)
                   AND (lecture, sequence) IN (SELECT lecture, sequence FROM summaries WHERE student = :id)"""
    sql(db, statement, id=student.id, few=MIN_GROUP)
    sql(db, "DELETE FROM students WHERE id = :id", id=student.id)


def merge(db: Connection, double: Student, kept: Student) -> None:
    """For somebody who is on the roster and also joined by the course's link."""
    if double.id == kept.id or (double.lms_user and kept.lms_user):
        raise Invalid("Choose another entry of the same person. Two people from the LMS cannot be joined.")
    held = lectures.locked(db, (each.id for each in lectures.lectures_of(db, kept.course)))
    both, ids = attendance.load(db, held, [double.id, kept.id]), {"double": double.id, "kept": kept.id}
    for table, key in (("summaries", "sequence"), ("corrections", "at"), ("attendance", "lecture")):
        clash = f"SELECT 1 FROM {table} AS own WHERE student = :kept AND own.lecture = {table}.lecture"
        move = f"UPDATE {table} SET student = :kept WHERE student = :double"
        sql(db, f"{move} AND NOT EXISTS ({clash} AND own.{key} = {table}.{key})", **ids)
    for lecture in held:
        if (extra := both.get((lecture, double.id))) and (own := both.get((lecture, kept.id))):
            own.reported, own.checked_in = own.reported | extra.reported, own.checked_in | extra.checked_in
            if extra.scored:
                own.score_sum, own.scored = (
                    (own.score_sum or 0) + (extra.score_sum or 0),
                    (own.scored or 0) + extra.scored,
                )
            attendance.save(db, [own])
    for table in ("devices", "enrolments"):
        sql(db, f"UPDATE {table} SET student = :kept WHERE student = :double", **ids)
    sql(db, "DELETE FROM students WHERE id = :double", **ids)
    details = {name: getattr(kept, name) or getattr(double, name) for name in ("email", "number", "lms_user")}
    update(db, "students", kept.id, **details, code=double.code)  # the link that they have been using
    lectures.save(db, held.values())


def expire_some(db: Connection) -> bool:
    """One lecture at a time, so that live ones are not held up. Returns whether there may be more."""
    now, days = int(time.time()), settings.read(db).retention_days
    if old := sql(db, "SELECT id, ends FROM lectures WHERE ends < :before LIMIT 1", before=now - days * DAY).first():
        statement = """UPDATE students SET last_active = :ends
                       WHERE last_active < :ends AND id IN (SELECT student FROM attendance WHERE lecture = :id)"""
        sql(db, statement, ends=old.ends, id=old.id)
        lectures.delete_lecture(db, old.id)
        return True
    statement = """DELETE FROM students WHERE last_active < :before
                   AND NOT EXISTS (SELECT 1 FROM attendance WHERE student = students.id)
                   AND NOT EXISTS (SELECT 1 FROM corrections WHERE student = students.id)"""
    sql(db, statement, before=now - max(days, MIN_STUDENT_DAYS) * DAY)
    return False
