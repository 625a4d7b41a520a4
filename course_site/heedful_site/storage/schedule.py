"""A course's weekly times, in its own time zone."""

import time
import zlib
from datetime import date, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from heedful_contract import WINDOW_SECONDS
from heedful_site.errors import Invalid

from . import courses, lectures
from .accounts import new_id
from .courses import Course
from .database import insert, sql, update

MAX_SLOTS = 30


class Slot(NamedTuple):
    id: str
    course: str
    weekday: int  # from Monday
    minute: int  # of the day
    minutes: int
    last_day: str
    next_start: int | None


SLOTS = f"SELECT {', '.join(Slot._fields)} FROM slots"


def next_start(slot: Slot, course: Course, after: float) -> int | None:
    """By the clock on the wall, so that 10:00 stays 10:00 when summer time begins."""
    now = course.local(after)
    first = now.date() + timedelta((slot.weekday - now.weekday()) % 7)
    for day in (first, first + timedelta(7)):
        start = datetime(day.year, day.month, day.day, *divmod(slot.minute, 60), tzinfo=now.tzinfo).timestamp()
        if start > after and day <= date.fromisoformat(slot.last_day):
            return int(start)
    return None


def slots_of(db: Connection, course: str) -> list[Slot]:
    return list(map(Slot._make, sql(db, f"{SLOTS} WHERE course = :id ORDER BY weekday, minute", id=course)))


def add_slot(db: Connection, course: Course, weekday: int, minute: int, minutes: int, last_day: date) -> None:
    if len(slots_of(db, course.id)) >= MAX_SLOTS:
        raise Invalid(f"A course can have {MAX_SLOTS} weekly times at most.")
    slot = Slot(new_id(), course.id, weekday, minute, minutes, last_day.isoformat(), None)
    if not (start := next_start(slot, course, time.time() - 60 * minutes)):
        raise Invalid("That time does not come round before the last day. Choose a later last day.")
    insert(db, "slots", **slot._replace(next_start=start)._asdict())


def remove_slot(db: Connection, course: Course, slot: str) -> None:
    sql(db, "DELETE FROM slots WHERE id = :id AND course = :course", id=slot, course=course.id)


def follow_time_zone(db: Connection, course: Course) -> None:
    for slot in slots_of(db, course.id):
        update(db, "slots", slot.id, next_start=next_start(slot, course, time.time()))


def start_due(db: Connection) -> None:
    now = int(time.time())
    for slot in map(
        Slot._make, sql(db, f"{SLOTS} WHERE next_start <= :now ORDER BY course, next_start", now=now).all()
    ):
        assert slot.next_start
        # Lectures that all start on the hour would have every student send in the same second.
        start, course = slot.next_start + zlib.crc32(slot.id.encode()) % WINDOW_SECONDS, courses.get(db, slot.course)
        ends, live = slot.next_start + 60 * slot.minutes, lectures.live_lecture(db, course)
        if now < start or (live and live.ends <= now + 60):  # the one before is about to end
            continue
        claim = "UPDATE slots SET next_start = :next WHERE id = :id AND next_start = :due"
        following = next_start(slot, course, max(slot.next_start, now - 60 * slot.minutes))
        if sql(db, claim, next=following, id=slot.id, due=slot.next_start).rowcount and now < ends:
            lecture = lectures.start_lecture(db, course, course.meeting, slot.minutes, max(start, now - WINDOW_SECONDS))
            lecture = lectures.find(db, course.id, lecture.id, lock=True)
            lectures.move_end(db, lecture, max(ends, live.ends) if live else ends)
