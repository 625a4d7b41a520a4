"""The rows that simulated lectures leave behind, written directly, since sending them would take hours."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection

from heedful_site import moments
from heedful_site.storage import attendance, lectures, students, windows
from heedful_site.storage.database import sql_many
from heedful_site.storage.lectures import Lecture
from heedful_site.tally import Point


def add_past(db: Connection, held: Sequence[Lecture], count: int) -> None:
    """A curve of `count` windows, in which everybody reported."""
    for lecture in held:
        enrolled, everything = students.students_of(db, lecture.course), moments.between(0, count)
        size = lecture.seats = len(enrolled)
        seated = (attendance.Presence(lecture.id, each.id, seat, everything) for seat, each in enumerate(enrolled))
        attendance.save(db, seated)
        points = (Point(at, size, 0, size, 70 + at % 20, size, 0, size, 0, 0, 0, 0) for at in range(count))
        rows = [
            {"lecture": lecture.id, "tally": None, "due": None, "version": 0, **msgspec.structs.asdict(each)}
            for each in points
        ]
        sql_many(db, windows.SAVE, rows)
    lectures.save(db, held)
