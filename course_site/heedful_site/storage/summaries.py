"""Taking in a summary: verified, at most once, and kept only as far as the course's level allows."""

import time
from typing import Any

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec.structs import asdict
from sqlalchemy import Connection

from heedful.contract import WINDOW_SECONDS, StateSeconds, Summary
from heedful_site.errors import Refused

from .courses import find_lecture
from .database import sql

STATES = StateSeconds.__struct_fields__
SUMMED = ("reporting", "scored", "score", "fatigue_alerts", "lost", *STATES)
ADD_TO_SUMS = f"""
    INSERT INTO window_sums (lecture, sequence, {", ".join(SUMMED)})
    VALUES (:lecture, :sequence, {", ".join(f":{name}" for name in SUMMED)})
    ON CONFLICT (lecture, sequence) DO UPDATE SET
    {", ".join(f"{name} = window_sums.{name} + excluded.{name}" for name in SUMMED)}"""
KEPT = ("lecture", "student", "sequence", "score", "fatigue_alert", "identity", "lost", *STATES)
KEEP = f"INSERT INTO summaries ({', '.join(KEPT)}) VALUES ({', '.join(f':{name}' for name in KEPT)})"
CLOCK_SLACK = 5


def receive(db: Connection, student: str, body: bytes, signature: bytes) -> None:
    query = "SELECT public_key, course, sitting_out, agreed_sharing FROM students WHERE id = :id"
    sender = sql(db, query, id=student).first()
    if not sender:
        raise Refused(404, "no_student", "The site does not know you in this course. Leave it and join again.")
    try:
        Ed25519PublicKey.from_public_bytes(sender.public_key).verify(signature, body)
    except InvalidSignature:
        raise Refused(403, "forged", "The summary's signature does not match this student's key.") from None
    summary = msgspec.json.decode(body, type=Summary)
    _check_time(db, sender.course, summary)

    window = {"lecture": summary.lecture, "sequence": summary.sequence}
    sealed = sql(
        db, "SELECT sealed FROM window_sums WHERE lecture = :lecture AND sequence = :sequence", **window
    ).scalar()
    scored, in_sums = summary.score is not None, not sender.sitting_out
    receipt = "INSERT INTO receipts VALUES (:lecture, :sequence, :student, :scored, :in_group) ON CONFLICT DO NOTHING"
    if not sql(
        db, receipt, **window, student=student, scored=scored, in_group=scored and in_sums and not sealed
    ).rowcount:
        raise Refused(409, "repeated", "This summary has already been counted.")
    amounts: dict[str, float] = dict.fromkeys(SUMMED, 0) | {"reporting": 1, "lost": int(summary.lost)}
    if in_sums:
        amounts |= asdict(summary.seconds)
        amounts |= {
            "scored": int(scored),
            "score": summary.score or 0,
            "fatigue_alerts": int(scored and (summary.fatigue_alert or summary.seconds.drowsy > 0)),
        }
    sql(db, ADD_TO_SUMS, **window, **amounts)
    if sender.agreed_sharing == "by_student":
        sql(db, KEEP, student=student, **asdict(summary), **asdict(summary.seconds))


def _check_time(db: Connection, course: str, summary: Summary) -> None:
    lecture = find_lecture(db, course, summary.lecture)
    if summary.start != lecture.started + summary.sequence * WINDOW_SECONDS:
        raise Refused(400, "malformed", "The summary's start does not match its sequence number.")
    if summary.start > lecture.ends:
        raise Refused(422, "outside_lecture", "The summary is from after the lecture's end.")
    if summary.start > time.time() + CLOCK_SLACK:
        raise Refused(422, "outside_lecture", "The summary is from the future.")


def stored_summaries(db: Connection, lecture: str) -> list[dict[str, Any]]:
    """A by-student lecture's summaries, in order."""
    query = """SELECT summaries.*, name, started FROM summaries JOIN students ON students.id = student
               JOIN lectures ON lectures.id = lecture WHERE lecture = :id ORDER BY sequence, name"""
    return [
        {
            "student": row["name"],
            "lecture": lecture,
            "sequence": row["sequence"],
            "start": row["started"] + row["sequence"] * WINDOW_SECONDS,
            "score": row["score"],
            "seconds": {state: row[state] for state in STATES},
            "fatigue_alert": bool(row["fatigue_alert"]),
            "identity": row["identity"],
            "lost": bool(row["lost"]),
        }
        for row in sql(db, query, id=lecture).mappings()
    ]
