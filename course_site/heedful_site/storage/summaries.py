"""Taking in summaries: verified, at most once, and kept only as far as the course's level and signals allow."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict, replace
from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey
from sqlalchemy import Connection

from heedful_contract import WINDOW_SECONDS, CourseStatus, Enrolling, Nudge, StateSeconds, Summary, Verdict, within
from heedful_site import moments
from heedful_site.errors import Invalid, Refused
from heedful_site.tally import shown_state

from . import attendance, courses, enrolments, lectures, settings
from .attendance import Presence
from .database import insert_statement, sql, sql_many
from .lectures import Lecture
from .windows import Windows

STATES = StateSeconds.__struct_fields__
KEEP = insert_statement(
    "summaries", ("lecture", "student", "sequence", "score", "fatigue_alert", "identity", "lost", *STATES)
)
CLOCK_SLACK = 5
SENDERS = """SELECT devices.id, course, devices.student, public_key, enrolments.id FROM devices
             JOIN students ON students.id = devices.student LEFT JOIN enrolments ON device = devices.id
             WHERE devices.id IN :ids"""
Message = TypeVar("Message")


class SignedRequest(NamedTuple):
    device: str
    body: bytes
    signature: bytes


class Report(NamedTuple):
    course: str
    student: str
    enrolment: str | None
    summary: Summary


def _verified(signed: SignedRequest, sender: Any, kind: type[Message]) -> Message | Refused:
    if not sender:
        return Refused(404, "no_student", "The site does not know you in this course. Leave it and join again.")
    try:
        VerifyKey(sender[3]).verify(signed.body, signed.signature)
        return msgspec.json.decode(signed.body, type=kind)
    except CryptoError:
        return Refused(403, "forged", "The message's signature does not match this student's key.")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        return Invalid(f"The message could not be read: {error}")


def _open(signed: SignedRequest, sender: Any) -> Report | Refused:
    summary = _verified(signed, sender, Summary)
    return summary if isinstance(summary, Refused) else Report(sender[1], sender[2], sender[4], summary)


def receive_enrolment(db: Connection, signed: SignedRequest) -> CourseStatus:
    sender = sql(db, SENDERS, ids=[signed.device]).first()
    enrolling = _verified(signed, sender, Enrolling)
    if isinstance(enrolling, Refused):
        raise enrolling
    assert sender
    enrolments.report(db, sender[2], signed.device, enrolling.enrolment)
    return lectures.status_of(db, courses.get(db, sender[1]))


def _check_time(lecture: Lecture, summary: Summary) -> None:
    if summary.start != lecture.started + summary.sequence * WINDOW_SECONDS:
        raise Invalid("The summary's start does not match its sequence number.")
    if summary.start > lecture.ends:
        raise Refused(422, "outside_lecture", "The summary is from after the lecture's end.")
    if summary.start > time.time() + CLOCK_SLACK:
        raise Refused(422, "outside_lecture", "The summary is from the future.")


def _note(presence: Presence, summary: Summary) -> None:
    if presence.reported.bit_length() == summary.sequence + 1:
        presence.state = shown_state(summary)
        presence.score = None if presence.state in ("away", "unknown") else summary.score
    if summary.lost:
        presence.lost_in = max(summary.sequence, presence.lost_in or 0)
    if summary.score is not None:
        presence.score_sum, presence.scored = (presence.score_sum or 0) + summary.score, (presence.scored or 0) + 1


class Batch:
    def __init__(self, db: Connection, reports: Sequence[Report]) -> None:
        self._db, self._courses = db, courses.by_id(db, {each.course for each in reports})
        site, live = settings.read(db), lectures.live_in(db, self._courses)
        self._statuses = {
            key: lectures.status(course, course.allowed(site), live.get(key)) for key, course in self._courses.items()
        }
        self._lectures = lectures.locked(db, {each.summary.lecture for each in reports})
        self._presences = attendance.load(db, self._lectures, {each.student for each in reports})
        self._windows = Windows(db, self._lectures, {each.summary.sequence for each in reports})
        self._changed: dict[attendance.Key, Presence] = {}
        self._with_new_seats: set[str] = set()
        self._kept: list[dict[str, object]] = []
        self._verdicts: list[tuple[str, str, Verdict]] = []

    def count(self, report: Report) -> CourseStatus:
        course, status, student = self._courses[report.course], self._statuses[report.course], report.student
        summary = within(status.signals, report.summary)  # a host learns of a switch a little late
        lecture, sequence = self._lectures.get(summary.lecture), summary.sequence
        if not lecture or lecture.course != course.id:
            raise Refused(404, "outside_lecture", "This course has no such lecture.")
        _check_time(lecture, summary)
        key = lecture.id, student
        if not (presence := self._presences.get(key)):
            presence = self._presences[key] = attendance.take_seat(lecture, student)
            self._with_new_seats.add(lecture.id)
        if moments.has(presence.reported, sequence):
            raise Refused(409, "repeated", "This summary has already been counted.")
        presence.reported |= 1 << sequence
        self._changed[key] = presence
        judged = not moments.has(lecture.breaks, sequence)
        self._windows.add(course, lecture, sequence, 1 << presence.seat, summary if judged else None, summary.lost)
        if judged and report.enrolment:
            self._verdicts.append((lecture.id, report.enrolment, summary.identity))
        if judged and course.sharing == "by_student":
            _note(presence, summary)
            self._kept.append({"student": student, **asdict(summary), **asdict(summary.seconds)})
        if presence.nudged_at and status.now - presence.nudged_at < lectures.NUDGE_SECONDS:
            return replace(status, nudge=Nudge(presence.nudged_at, True))
        return status

    def save(self) -> None:
        attendance.save(self._db, self._changed.values())
        sql_many(self._db, KEEP, self._kept)
        enrolments.count(self._db, self._verdicts)
        lectures.save(self._db, (self._lectures[key] for key in self._windows.save() | self._with_new_seats))


def receive(db: Connection, requests: Sequence[SignedRequest]) -> list[CourseStatus | Refused]:
    """Many in one transaction, since its commit costs more than all the rest."""
    senders = {row[0]: row for row in sql(db, SENDERS, ids=list({signed.device for signed in requests})).all()}
    opened = [_open(signed, senders.get(signed.device)) for signed in requests]
    batch, outcomes = Batch(db, [each for each in opened if isinstance(each, Report)]), list[CourseStatus | Refused]()
    for each in opened:
        try:
            outcomes.append(each if isinstance(each, Refused) else batch.count(each))
        except Refused as refusal:
            outcomes.append(refusal.with_traceback(None))
    batch.save()
    return outcomes


def stored_summaries(db: Connection, lecture: str, student: str | None = None) -> list[dict[str, Any]]:
    """A by-student lecture's summaries, in order."""
    query = f"""SELECT summaries.*, name, started FROM summaries JOIN students ON students.id = student
                JOIN lectures ON lectures.id = lecture WHERE lecture = :id {"AND student = :student" if student else ""}
                ORDER BY sequence, name"""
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
        for row in sql(db, query, id=lecture, student=student).mappings()
    ]
