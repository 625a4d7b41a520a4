"""Sealing a window of class totals: what the teacher is shown is settled once, and never moves again."""

from typing import Any

from sqlalchemy import Connection, Row

from heedful.contract import WINDOW_SECONDS
from heedful_site import anonymity

from .database import sql

GRACE_SECONDS = 5  # for summaries on their way


def _scorers(db: Connection, lecture: str, sequence: int | None, condition: str) -> set[str]:
    query = f"SELECT student FROM receipts WHERE lecture = :id AND sequence = :sequence AND {condition}"
    return set(sql(db, query, id=lecture, sequence=sequence).scalars())


def seal_windows(db: Connection, now: float) -> None:
    query = """SELECT lecture, sequence, course, sharing, scored, score, fatigue_alerts
               FROM window_sums JOIN lectures ON lectures.id = lecture JOIN courses ON courses.id = course
               WHERE sealed = false AND started + (sequence + 1) * :window < :due ORDER BY sequence"""
    for window in sql(db, query, window=WINDOW_SECONDS, due=now - GRACE_SECONDS).all():
        score, tired = _publish(db, window) if window.sharing == "class_totals" else (None, None)
        statement = """UPDATE window_sums SET sealed = true, shown_score = :score, shown_tired = :tired
                       WHERE lecture = :id AND sequence = :sequence"""
        sql(db, statement, score=score, tired=tired, id=window.lecture, sequence=window.sequence)


def _publish(db: Connection, window: Row[Any]) -> tuple[int, int] | tuple[None, None]:
    """The class's score and tired share, if they may be shown. Also chooses the next window's group."""
    query = """SELECT sequence FROM window_sums WHERE lecture = :id AND shown_score IS NOT NULL
               ORDER BY sequence DESC LIMIT 1"""
    last_shown = _scorers(db, window.lecture, sql(db, query, id=window.lecture).scalar(), "in_group")
    group, reporting = (_scorers(db, window.lecture, window.sequence, which) for which in ("in_group", "scored"))
    shown = anonymity.may_show(group, last_shown)
    sql(db, "UPDATE students SET sitting_out = false WHERE course = :id AND sitting_out", id=window.course)
    for student in anonymity.who_sits_out(reporting, group if shown else last_shown):
        sql(db, "UPDATE students SET sitting_out = true WHERE id = :id", id=student)
    if not shown:
        return None, None
    size = len(group)
    return anonymity.coarse(window.score / size, size), anonymity.coarse(100 * window.fatigue_alerts / size, size)
