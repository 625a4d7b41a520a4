"""One joined course, while the host runs: is its lecture live, and what is owed to its site."""

import asyncio
import contextlib
import random
import sqlite3
import time
from collections.abc import Callable

from heedful.contract import CourseStatus, Lecture, Nudge, Summary
from heedful.errors import HeedfulError
from heedful.measurements import Signals

from .recorder import Recorder
from .site_client import NO_LONGER_JOINED, SiteClient
from .store import Course, Heard, Store
from .summariser import Summariser

POLL_SECONDS = 4
QUIET_SECONDS = 11  # without an answer to a summary for this long, the site is asked
SPREAD_SECONDS = 0.5  # a whole class's windows end at once
READING_DELAY = 2  # readings come in batches, so a window is closed only this long after its end
OFFLINE_LECTURE_SECONDS = 15 * 60  # how long a lecture is taken to go on without word from its site


class Attendance(Recorder):
    def __init__(self, course: Course, store: Store, client: SiteClient, on_change: Callable[[], None]) -> None:
        super().__init__(store, course.name)
        self.course, self._client, self._on_change = course, client, on_change
        self.agree(Signals(bool(course.attention), bool(course.fatigue)))
        self.nudge: Nudge | None = None
        self.problem: HeedfulError | None = None
        self._dismissal: HeedfulError | None = None  # once the site no longer knows the student, nothing is watched
        self._in_call = self._widened = self._curious = False
        self._wake = asyncio.Event()
        # A host that restarts while the site is down goes on with the lecture that it last heard of.
        last = store.live_lecture(course)
        self._heard_at = self._saved_at = last.heard_at if last else 0.0
        self._asked, self.on_break = False, bool(last and last.on_break)
        if last:
            self._summariser, self._clock_error = Summariser(last.lecture), last.clock_error

    @property
    def lecture(self) -> Lecture | None:
        heard_lately = abs(time.time() - self._heard_at) < OFFLINE_LECTURE_SECONDS
        return self._summariser.lecture if self._summariser and self._asked and heard_lately else None

    @property
    def dismissed(self) -> bool:
        return self._dismissal is not None

    def deliver_soon(self) -> None:
        self._wake.set()

    def ask_soon(self) -> None:
        """What the course asks for may have changed since its last call."""
        self._curious = True
        self._wake.set()

    def agree(self, signals: Signals) -> None:
        self.agreed, self.signals = signals, signals.within(self.course.asked.split())

    def set_in_call(self, in_call: bool) -> None:
        """The site is asked about lectures only while a camera is on at the course's meeting service."""
        if in_call != self._in_call:
            self._in_call, self._asked = in_call, False  # the lecture may have ended while nobody asked
            self._wake.set()

    async def run(self) -> None:
        while True:
            self._wake.clear()
            try:
                if self._summariser:
                    self._keep(self._summariser.due(self._now() - READING_DELAY))
                    if draft := self._summariser.so_far():
                        self._store.post(self.course, draft, draft=True)
                self._store.release_drafts()
                if self._should_ask():
                    await self._ask_about_lecture()
                await self._client.deliver(self._store, self.course, self._hear)
                if self._widened:
                    raise HeedfulError(
                        "This course now shares more than you agreed to. Leave it and join again.", "widened"
                    )
                self.problem = self._dismissal
            except HeedfulError as error:
                self.problem = error
                if error.code in NO_LONGER_JOINED:
                    self._dismissal, self._summariser = error, None
            except sqlite3.Error as error:
                self.problem = HeedfulError(f"Heedful's data cannot be saved: {error}")
            self._on_change()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._wake.wait()

    def _should_ask(self) -> bool:
        """While summaries flow, the answer to each is the course's status."""
        reporting = self._asked and self._summariser and not self.on_break and not self.problem
        informed = reporting and abs(time.time() - self._heard_at) < QUIET_SECONDS
        return not self._dismissal and (self._curious or (self._in_call and not informed))

    async def _ask_about_lecture(self) -> None:
        try:
            status = await self._client.status(self.course.site, self.course.code)
        finally:
            self._asked, self._curious = self._in_call, False
        self._hear(status)

    def _hear(self, status: CourseStatus) -> None:
        self._heard_at = time.time()
        if abs(status.now - self._now()) > 1:  # smaller differences are the network's delay
            self._clock_error = status.now - time.time()
        self._widened = status.sharing == "by_student" != self.course.sharing
        lecture = None if self._widened else status.lecture
        changed = lecture != (self._summariser.lecture if self._summariser else None)
        if changed:
            self.end()
            self._summariser = Summariser(lecture) if lecture else None
        changed, self.on_break = changed or status.on_break != self.on_break, status.on_break
        self.nudge = status.nudge
        if changed or (lecture and abs(self._heard_at - self._saved_at) > 60):
            heard = Heard(lecture, self._heard_at, self._clock_error, self.on_break) if lecture else None
            self._store.save_live_lecture(self.course, heard)
            self._saved_at = self._heard_at
        offer = self.course._replace(name=status.name, asked=" ".join(status.signals), ends=status.ends or 0)
        if offer != self.course:
            self.course, self.course_name = offer, offer.name
            self.agree(self.agreed)
            self._store.save_offer(offer)
        self._on_change()

    def _keep(self, summary: Summary | None) -> None:
        super()._keep(summary)
        if summary:
            self._store.post(self.course, summary)
            asyncio.get_running_loop().call_later(random.uniform(0, SPREAD_SECONDS), self._wake.set)
