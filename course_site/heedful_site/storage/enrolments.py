"""Who has enrolled a face on their own computer, and what it said of each lecture. Nothing of the face is here."""

import math
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection

from heedful_contract import WINDOW_SECONDS, Verdict
from heedful_site.errors import Refused

from .accounts import new_id
from .database import insert, locking, sql, sql_many
from .lectures import rows_in


class Enrolment(NamedTuple):
    id: str
    student: str
    device: str | None  # None once it has been replaced or erased there
    at: int
    confirmed_by: str | None
    confirmed_at: int | None


class Finding(NamedTuple):
    """Of one lecture. "Verified" is kept without a count, which would say how long it faced the screen."""

    verified: bool = False
    other_windows: int = 0  # in which somebody else was seen

    @property
    def verdict(self) -> Verdict:
        return "not_verified" if self.other_windows else "verified" if self.verified else "unknown"

    @property
    def other_minutes(self) -> int:
        return math.ceil(self.other_windows * WINDOW_SECONDS / 60)


COLUMNS = ", ".join(f"enrolments.{name}" for name in Enrolment._fields)
COUNT = """INSERT INTO verdicts SELECT :lecture, id, :verified, :other FROM enrolments WHERE id = :enrolment
           ON CONFLICT (lecture, enrolment) DO UPDATE SET not_verified = verdicts.not_verified + excluded.not_verified,
           verified = verdicts.verified | excluded.verified WHERE excluded.not_verified > 0 OR verdicts.verified = 0"""


def report(db: Connection, student: str, device: str, name: str | None) -> None:
    """A computer has enrolled, or with no name erased its template. Hearing the same again changes nothing."""
    sql(db, locking(db, "SELECT id FROM students WHERE id = :id"), id=student)
    if name == sql(db, "SELECT name FROM enrolments WHERE device = :id", id=device).scalar():
        return
    sql(db, "UPDATE enrolments SET device = NULL WHERE device = :id", id=device)
    # A confirmed one stays for the lectures that it vouched for.
    statement = """DELETE FROM enrolments WHERE student = :id AND device IS NULL AND
                   (confirmed_at IS NULL OR NOT EXISTS (SELECT 1 FROM verdicts WHERE enrolment = enrolments.id))"""
    sql(db, statement, id=student)
    if name:
        insert(db, "enrolments", id=new_id(), student=student, device=device, name=name, at=int(time.time()))


def of_student(db: Connection, student: str) -> list[Enrolment]:
    rows = sql(db, f"SELECT {COLUMNS} FROM enrolments WHERE student = :id ORDER BY at", id=student)
    return list(map(Enrolment._make, rows))


def set_confirmed(db: Connection, course: str, enrolment: str, teacher: str | None) -> None:
    """With no teacher, the confirmation is taken back."""
    statement = """UPDATE enrolments SET confirmed_by = :teacher, confirmed_at = :at
                   WHERE id = :id AND student IN (SELECT id FROM students WHERE course = :course)"""
    at = int(time.time()) if teacher else None
    if not sql(db, statement, id=enrolment, course=course, teacher=teacher, at=at).rowcount:
        raise Refused(404, "no_enrolment", "That enrolment has been replaced or erased. Reload the page.")


def unconfirmed(db: Connection, course: str, lecture: str) -> list[tuple[str, Enrolment, Finding]]:
    """Each that waits for a teacher, with its student's name and what it has said of this lecture."""
    query = f"""SELECT students.name, {COLUMNS}, verified, not_verified FROM enrolments
                JOIN students ON students.id = student
                LEFT JOIN verdicts ON enrolment = enrolments.id AND lecture = :lecture
                WHERE course = :course AND device IS NOT NULL AND confirmed_at IS NULL ORDER BY students.name, at"""
    rows = sql(db, query, course=course, lecture=lecture)
    return [(row[0], Enrolment._make(row[1:-2]), Finding(bool(row[-2]), row[-1] or 0)) for row in rows]


def count(db: Connection, verdicts: Iterable[tuple[str, str, Verdict]]) -> None:
    """Rows of lecture, enrolment and one window's verdict."""
    rows = [
        {
            "lecture": lecture,
            "enrolment": enrolment,
            "verified": int(said == "verified"),
            "other": int(said != "verified"),
        }
        for lecture, enrolment, said in verdicts
        if said != "unknown"
    ]
    sql_many(db, COUNT, rows)


def findings(
    db: Connection, lecture_ids: Collection[str], student_ids: Collection[str] | None
) -> dict[tuple[str, str], Finding]:
    """By lecture and student. Only a confirmed enrolment counts."""
    select = """SELECT lecture, student, max(verified), sum(not_verified) FROM verdicts
                JOIN enrolments ON enrolments.id = enrolment AND confirmed_at IS NOT NULL"""
    rows = rows_in(db, select, lecture_ids, student_ids, "GROUP BY lecture, student")
    return {(row[0], row[1]): Finding(bool(row[2]), row[3]) for row in rows}
