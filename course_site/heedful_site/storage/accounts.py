"""Teachers, their invitations and their sign-ins. Tokens are stored only as hashes."""

import hashlib
import secrets
import time
from typing import NamedTuple

from sqlalchemy import Connection

from heedful_site.errors import Refused

from .database import sql

INVITATION_SECONDS = 3 * 24 * 3600
SESSION_SECONDS = 14 * 24 * 3600


class Teacher(NamedTuple):
    id: str
    email: str
    password_hash: str


def new_id() -> str:
    return secrets.token_hex(10)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _issue(db: Connection, table: str, column: str, owner: str | None, lifetime: int) -> str:
    token, now = secrets.token_urlsafe(24), int(time.time())
    sql(db, f"DELETE FROM {table} WHERE expires < :now", now=now)
    statement = f"INSERT INTO {table} (token_hash, expires, {column}) VALUES (:hash, :expires, :owner)"
    sql(db, statement, hash=_hashed(token), expires=now + lifetime, owner=owner)
    return token


def invite(db: Connection, email: str | None) -> str:
    """A token that makes one account or, given an account's email, sets its password."""
    return _issue(db, "invitations", "email", email, INVITATION_SECONDS)


def invite_first_teacher(db: Connection) -> str | None:
    if sql(db, "SELECT 1 FROM teachers LIMIT 1").first():
        return None
    sql(db, "DELETE FROM invitations WHERE email IS NULL")
    return invite(db, None)


def invited_email(db: Connection, token: str) -> str | None:
    query = "SELECT email FROM invitations WHERE token_hash = :hash AND expires > :now"
    row = sql(db, query, hash=_hashed(token), now=time.time()).first()
    if not row:
        raise Refused(
            404, "no_invitation", "This link has been used or has expired. Ask the site's operator for another."
        )
    email: str | None = row.email
    return email


def accept_invitation(db: Connection, token: str, email: str, password_hash: str) -> str:
    """Returns the teacher's id."""
    invited = invited_email(db, token)
    if not invited and find_teacher(db, email):
        raise Refused(409, "email_taken", "That email address already has an account.")
    sql(db, "DELETE FROM invitations WHERE token_hash = :hash", hash=_hashed(token))
    return save_teacher(db, invited or email, password_hash)


def save_teacher(db: Connection, email: str, password_hash: str) -> str:
    statement = """INSERT INTO teachers VALUES (:id, :email, :hash)
                   ON CONFLICT (email) DO UPDATE SET password_hash = :hash RETURNING id"""
    teacher: str = sql(db, statement, id=new_id(), email=email, hash=password_hash).scalar_one()
    sql(db, "DELETE FROM sessions WHERE teacher = :teacher", teacher=teacher)
    return teacher


def find_teacher(db: Connection, email: str) -> Teacher | None:
    row = sql(db, "SELECT id, email, password_hash FROM teachers WHERE email = :email", email=email).first()
    return Teacher._make(row) if row else None


def start_session(db: Connection, teacher: str) -> str:
    return _issue(db, "sessions", "teacher", teacher, SESSION_SECONDS)


def session_teacher(db: Connection, token: str) -> Teacher | None:
    query = """SELECT id, email, password_hash FROM sessions JOIN teachers ON id = teacher
               WHERE token_hash = :hash AND expires > :now"""
    row = sql(db, query, hash=_hashed(token), now=time.time()).first()
    return Teacher._make(row) if row else None


def end_session(db: Connection, token: str) -> None:
    sql(db, "DELETE FROM sessions WHERE token_hash = :hash", hash=_hashed(token))
