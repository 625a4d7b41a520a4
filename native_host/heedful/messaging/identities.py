"""Each course's face template, from consent to erasure. Only an enrolment's random name is told to the site."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from heedful.errors import HeedfulError
from heedful.reporting.attendance import Attendance
from heedful.reporting.store import Course, Enrolment, Store

from . import messages
from .tasks import Tasks

if TYPE_CHECKING:
    from heedful.identity.likeness import Print

DAY = 24 * 3600
UNUSED_DAYS = 120  # for a course that names no last day, or never tells this computer of it


class Consent(NamedTuple):
    attendance: Attendance
    text: str


def expiry(enrolment: Enrolment, course: Course) -> float:
    unused = enrolment.used_at + UNUSED_DAYS * DAY
    return min(unused, course.ends or unused)


class Identities:
    def __init__(self, store: Store, tasks: Tasks, on_change: Callable[[], None]) -> None:
        self._store, self._tasks, self._on_change = store, tasks, on_change
        self.consent: Consent | None = None  # given, for an enrolment that has yet to be made
        self._enrolments: dict[str, Enrolment] = {}
        self._opened: dict[str, Print | HeedfulError | None] = {}  # by enrolment; None while its key is fetched

    def review(self, courses: Iterable[Attendance]) -> None:
        """Reads the store each time, since another browser's host may have erased a template."""
        self._enrolments = self._store.enrolments()
        for attendance in courses:
            enrolment = self._enrolments.get(attendance.course.student)
            if enrolment and (attendance.dismissed or time.time() >= expiry(enrolment, attendance.course)):
                self.erase(attendance)
        kept = {enrolment.id for enrolment in self._enrolments.values()}
        self._opened = {name: opened for name, opened in self._opened.items() if name in kept}

    def view(self, course: Course) -> messages.Enrolled | None:
        if not (enrolment := self._enrolments.get(course.student)):
            return None
        opened = self._opened.get(enrolment.id)
        problem = messages.error_reply(opened) if isinstance(opened, HeedfulError) else None
        return messages.Enrolled(enrolment.agreed_at, expiry(enrolment, course), problem)

    def template(self, course: Course) -> "Print | None":
        """None until it has been opened, which is first tried here: a keyring may ask for a password."""
        if "identity" not in course.asked or not (enrolment := self._enrolments.get(course.student)):
            return None
        if enrolment.id not in self._opened:
            self._opened[enrolment.id] = None
            self._tasks.start(self._open(enrolment))
        opened = self._opened[enrolment.id]
        if not opened or isinstance(opened, HeedfulError):
            return None
        if time.time() - enrolment.used_at > DAY:
            self._enrolments[course.student] = self._store.use_enrolment(enrolment)
        return opened

    def agree(self, attendance: Attendance, text: str) -> None:
        course = attendance.course
        if "identity" not in course.asked or 0 < course.ends <= time.time():
            raise HeedfulError("This course does not check identity, so there is nothing to enrol for.", "not_asked")
        self.consent = Consent(attendance, text)

    async def keep(self, consent: Consent, template: "Print") -> None:
        from heedful.identity import keys, sealing

        course, name, key, now = consent.attendance.course, secrets.token_hex(12), sealing.new_key(), time.time()
        await asyncio.to_thread(keys.keep, self._store.folder, name, key)
        enrolment = Enrolment(name, course.student, consent.text, now, now, sealing.seal(template, key, course.student))
        self._replace(consent.attendance, enrolment)
        self._opened[name] = template

    def erase(self, attendance: Attendance) -> None:
        if self.consent and self.consent.attendance is attendance:
            self.consent = None
        if attendance.course.student in self._enrolments:
            self._replace(attendance, None)

    def _replace(self, attendance: Attendance, enrolment: Enrolment | None) -> None:
        old = self._enrolments.get(attendance.course.student)
        self._store.set_enrolment(attendance.course, enrolment)
        self._enrolments = self._store.enrolments()
        attendance.deliver_soon()
        if old:
            self._tasks.start(self._forget_key(old.id))

    async def _forget_key(self, name: str) -> None:
        from heedful.identity import keys

        await asyncio.to_thread(keys.forget, self._store.folder, name)

    async def _open(self, enrolment: Enrolment) -> None:
        from heedful.identity import keys, sealing

        try:
            key = await asyncio.to_thread(keys.fetch, self._store.folder, enrolment.id)
            self._opened[enrolment.id] = sealing.unseal(enrolment.sealed, key, enrolment.student)
        except (HeedfulError, OSError) as error:
            self._opened[enrolment.id] = HeedfulError(str(error), getattr(error, "code", "key_lost"))
        self._on_change()
