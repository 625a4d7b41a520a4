"""Teachers, their invitations and their sign-ins. Tokens are stored only as hashes."""

import hashlib
import secrets
import time
from typing import NamedTuple

from sqlalchemy import Connection

from heedful_site.errors import Refused

from .database import insert, sql, update

INVITATION_SECONDS = 3 * 24 * 3600
SESSION_SECONDS = 14 * 24 * 3600


class Teacher(NamedTuple):
    id: str
    email: str | None  # None for one who comes from an LMS
    name: str | None
    password_hash: str | None
    operator: bool

    def __str__(self) -> str:
        return self.email or self.name or "A teacher from the LMS"


class Invitation(NamedTuple):
    email: str | None  # with an account's email, it sets that account's password
    course: str | None  # to teach in
    operator: bool


TEACHERS = f"SELECT {', '.join(Teacher._fields)} FROM teachers"


def new_id() -> str:
    return secrets.token_hex(10)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _issue(db: Connection, table: str, lifetime: int, **values: object) -> str:
    token, now = secrets.token_urlsafe(24), int(time.time())
    sql(db, f"DELETE FROM {table} WHERE expires < :now", now=now)
    insert(db, table, token_hash=_hashed(token), expires=now + lifetime, **values)
    return token


def invite(db: Connection, email: str | None, course: str | None = None, operator: bool = False) -> str:
    return _issue(db, "invitations", INVITATION_SECONDS, email=email, course=course, operator=operator)


def invite_operator(db: Connection) -> str | None:
    """For a site that has none. Only whoever can read the site's console gets it."""
    if sql(db, "SELECT 1 FROM teachers WHERE operator").first():
        return None
    return invite(db, None, operator=True)


def invitation(db: Connection, token: str) -> Invitation:
    query = "SELECT email, course, operator FROM invitations WHERE token_hash = :hash AND expires > :now"
    if row := sql(db, query, hash=_hashed(token), now=time.time()).first():
        return Invitation._make(row)
    raise Refused(404, "no_invitation", "This link has been used or has expired. Ask whoever sent it for another.")


def accept_as(db: Connection, token: str, teacher: str) -> None:
    invited = invitation(db, token)
    if not sql(db, "DELETE FROM invitations WHERE token_hash = :hash", hash=_hashed(token)).rowcount:
        invitation(db, token)  # another process was first, so this refuses
    if invited.course:
        add_to_course(db, invited.course, teacher)
    if invited.operator:
        update(db, "teachers", teacher, operator=True)
        sql(db, "DELETE FROM invitations WHERE operator AND email IS NULL")


def accept_with_password(db: Connection, token: str, email: str, password_hash: str) -> str:
    """Returns the teacher's id."""
    invited = invitation(db, token)
    if not invited.email and find_teacher(db, email):
        raise Refused(409, "email_taken", "That email address has an account. Sign in, then open this link again.")
    teacher = save_teacher(db, invited.email or email, password_hash)
    accept_as(db, token, teacher)
    return teacher


def add_to_course(db: Connection, course: str, teacher: str) -> None:
    statement = "INSERT INTO course_teachers SELECT id, :teacher FROM courses WHERE id = :course ON CONFLICT DO NOTHING"
    sql(db, statement, course=course, teacher=teacher)


def save_teacher(db: Connection, email: str, password_hash: str) -> str:
    statement = """INSERT INTO teachers (id, email, password_hash) VALUES (:id, :email, :hash)
                   ON CONFLICT (email) DO UPDATE SET password_hash = :hash RETURNING id"""
    teacher: str = sql(db, statement, id=new_id(), email=email, hash=password_hash).scalar_one()
    sql(db, "DELETE FROM sessions WHERE teacher = :teacher", teacher=teacher)
    return teacher


def save_lms_teacher(db: Connection, lms_user: str, name: str) -> str:
    statement = """INSERT INTO teachers (id, lms_user, name) VALUES (:id, :user, :name)
                   ON CONFLICT (lms_user) DO UPDATE SET name = :name RETURNING id"""
    return str(sql(db, statement, id=new_id(), user=lms_user, name=name).scalar_one())


def find_teacher(db: Connection, email: str) -> Teacher | None:
    row = sql(db, f"{TEACHERS} WHERE email = :email", email=email).first()
    return Teacher._make(row) if row else None


def teachers_of(db: Connection, course: str) -> list[Teacher]:
    query = f"{TEACHERS} JOIN course_teachers ON teacher = id WHERE course = :course"
    return sorted(map(Teacher._make, sql(db, query, course=course)), key=str)


def start_session(db: Connection, teacher: str) -> str:
    return _issue(db, "sessions", SESSION_SECONDS, teacher=teacher)


def session_teacher(db: Connection, token: str) -> Teacher | None:
    query = f"{TEACHERS} JOIN sessions ON teacher = id WHERE token_hash = :hash AND expires > :now"
    row = sql(db, query, hash=_hashed(token), now=time.time()).first()
    return Teacher._make(row) if row else None


def end_session(db: Connection, token: str) -> None:
    sql(db, "DELETE FROM sessions WHERE token_hash = :hash", hash=_hashed(token))
