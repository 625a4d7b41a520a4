"""The LMS platforms that the operator trusts, and which of their courses is which of ours."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from heedful_site.errors import Refused

from .accounts import new_id
from .database import insert, insert_statement, sql

NONCE_SECONDS = 300


class Platform(NamedTuple):
    id: str
    issuer: str
    client_id: str
    deployments: str  # with spaces between
    login_url: str
    token_url: str
    keys_url: str


class Link(NamedTuple):
    id: str
    platform: str
    context: str  # the LMS's deployment and course
    title: str
    teacher: str  # who last came from it, and so may choose its course
    course: str | None
    roster_url: str | None
    gradebook: str | None  # the launch's claim, as JSON
    grades_note: str | None
    grades_due: int | None


LINKS = f"SELECT {', '.join(Link._fields)} FROM lms_links"


def platforms(db: Connection) -> list[Platform]:
    return list(map(Platform._make, sql(db, f"SELECT {', '.join(Platform._fields)} FROM platforms ORDER BY issuer")))


def platform_of(db: Connection, link: Link) -> Platform:
    return next(each for each in platforms(db) if each.id == link.platform)


def save_platform(db: Connection, platform: Platform) -> None:
    sql(db, insert_statement("platforms", Platform._fields, ("issuer", "client_id")), **platform._asdict())


def remove_platform(db: Connection, platform: str) -> None:
    sql(db, "DELETE FROM platforms WHERE id = :id", id=platform)


def save_nonce(db: Connection, nonce: str, state: str) -> None:
    sql(db, "DELETE FROM nonces WHERE expires < :now", now=int(time.time()))
    insert(db, "nonces", nonce=nonce, state=state, expires=int(time.time()) + NONCE_SECONDS)


def use_nonce(db: Connection, state: str) -> str | None:
    """The nonce that went out with this state. It is given once, so that a launch cannot be replayed."""
    statement = "DELETE FROM nonces WHERE state = :state AND expires > :now RETURNING nonce"
    return sql(db, statement, state=state, now=int(time.time())).scalar()


def find_link(db: Connection, platform: str, context: str) -> Link | None:
    row = sql(
        db, f"{LINKS} WHERE platform = :platform AND context = :context", platform=platform, context=context
    ).first()
    return Link._make(row) if row else None


def link_of(db: Connection, course: str) -> Link | None:
    row = sql(db, f"{LINKS} WHERE course = :course", course=course).first()
    return Link._make(row) if row else None


def save_link(db: Connection, platform: str, context: str, **details: str | None) -> Link:
    row = {"platform": platform, "context": context, **details}
    statement = insert_statement("lms_links", ["id", *row], ("platform", "context"))
    sql(db, statement, id=new_id(), **row)
    link = find_link(db, platform, context)
    assert link
    return link


def waiting_links(db: Connection, teacher: str) -> list[Link]:
    return list(map(Link._make, sql(db, f"{LINKS} WHERE teacher = :id AND course IS NULL ORDER BY title", id=teacher)))


def attach(db: Connection, link: str, teacher: str, course: str) -> None:
    statement = "UPDATE lms_links SET course = :course WHERE id = :id AND teacher = :teacher AND course IS NULL"
    if link_of(db, course) or not sql(db, statement, course=course, id=link, teacher=teacher).rowcount:
        raise Refused(409, "linked", "One of these two courses is linked already. Open Heedful from your LMS again.")


def queue_grades(db: Connection, course: str) -> None:
    statement = "UPDATE lms_links SET grades_due = :now WHERE course = :course AND gradebook IS NOT NULL"
    sql(db, statement, now=int(time.time()), course=course)
