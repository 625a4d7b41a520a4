"""One joined course, while the host runs: is its lecture live, and what is owed to its site."""

import asyncio
import contextlib
import sqlite3
import time
from collections.abc import Callable

from heedful.contract import Lecture, Summary
from heedful.errors import HeedfulError
from heedful.measurements import Signals

from .recorder import Recorder
from .site_client import SiteClient
from .store import Course, Heard, Store
from .summariser import Summariser

POLL_SECONDS = 4
READING_DELAY = 2  # readings come in batches, so a window is closed only this long after its end
OFFLINE_LECTURE_SECONDS = 15 * 60  # how long a lecture is taken to go on without word from its site


class Attendance(Recorder):
    def __init__(self, course: Course, store: Store, client: SiteClient, on_change: Callable[[], None]) -> None:
        super().__init__(store, course.name)
        self.course, self._client, self._on_change = course, client, on_change
        self.signals = Signals(bool(course.attention), bool(course.fatigue))
        self.problem: HeedfulError | None = None
        self._in_call = False
        self._wake = asyncio.Event()
        # A host that restarts while the site is down goes on with the lecture that it last heard of.
        last = store.live_lecture(course)
        self._heard_at = self._saved_at = last.heard_at if last else 0.0
        self._asked = False
        if last:
            self._summariser, self._clock_error = Summariser(last.lecture), last.clock_error

    @property
    def lecture(self) -> Lecture | None:
        heard_lately = abs(time.time() - self._heard_at) < OFFLINE_LECTURE_SECONDS
        return self._summariser.lecture if self._summariser and self._asked and heard_lately else None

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
                self.problem = await self._ask_about_lecture() if self._in_call else None
                self._on_change()
                await self._client.deliver(self._store, self.course)
            except HeedfulError as error:
                self.problem = error
            except sqlite3.Error as error:
                self.problem = HeedfulError(f"Heedful's data cannot be saved: {error}")
            self._on_change()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._wake.wait()

    async def _ask_about_lecture(self) -> HeedfulError | None:
        try:
            status = await self._client.status(self.course.site, self.course.code)
        finally:
            self._asked = self._in_call
        self._heard_at = time.time()
        if abs(status.now - self._now()) > 1:  # smaller differences are the network's delay
            self._clock_error = status.now - time.time()
        widened = status.sharing == "by_student" != self.course.sharing
        lecture = None if widened else status.lecture
        changed = lecture != (self._summariser.lecture if self._summariser else None)
        if changed:
            self.end()
            self._summariser = Summariser(lecture) if lecture else None
        if changed or (lecture and abs(self._heard_at - self._saved_at) > 60):
            heard = Heard(lecture, self._heard_at, self._clock_error) if lecture else None
            self._store.save_live_lecture(self.course, heard)
            self._saved_at = self._heard_at
        if widened:
            return HeedfulError("This course now shares more than you agreed to. Leave it and join again.", "widened")
        return None

    def _keep(self, summary: Summary | None) -> None:
        super()._keep(summary)
        if summary:
            self._store.post(self.course, summary)
            self._wake.set()
