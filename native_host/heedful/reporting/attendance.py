"""One joined course, while the host runs: is its lecture live, and what is owed to its site."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from heedful.contract import Lecture, Summary
from heedful.measurements import State

from .site_client import SiteClient, SiteError
from .store import Course, Store
from .summariser import Summariser

POLL_SECONDS = 5
OFFLINE_LECTURE_SECONDS = 15 * 60  # how long a lecture is taken to go on without word from its site


class Attendance:
    def __init__(self, course: Course, store: Store, client: SiteClient, on_change: Callable[[], None]) -> None:
        self.course, self._store, self._client, self._on_change = course, store, client, on_change
        self.problem: str | None = None
        self._summariser: Summariser | None = None
        self._in_call = False
        self._clock_error = self._heard_at = 0.0
        self._wake = asyncio.Event()

    @property
    def lecture(self) -> Lecture | None:
        heard_lately = time.time() - self._heard_at < OFFLINE_LECTURE_SECONDS
        return self._summariser.lecture if self._summariser and heard_lately else None

    def set_in_call(self, in_call: bool) -> None:
        """The site is asked about lectures only while a camera is on at the course's meeting service."""
        if in_call != self._in_call:
            self._in_call = in_call
            self._heard_at = 0  # the lecture may end while nobody asks
            self._wake.set()

    def record(self, state: State, score: float | None, fatigue_alert: bool) -> None:
        if self._summariser:
            self._post(self._summariser.add(self._site_time(), state, score, fatigue_alert))

    def mark_lost(self) -> None:
        if self._summariser:
            self._summariser.mark_lost()

    def end_lecture(self) -> None:
        if self._summariser:
            self._post(self._summariser.so_far())
        self._summariser = None

    async def run(self) -> None:
        while True:
            self._wake.clear()
            if self._summariser:
                self._post(self._summariser.due(self._site_time()))
            try:
                self.problem = await self._ask_about_lecture() if self._in_call else None
                self._on_change()
                await self._client.deliver(self._store, self.course)
            except SiteError as error:
                self.problem = str(error)
            self._on_change()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._wake.wait()

    async def _ask_about_lecture(self) -> str | None:
        status = await self._client.status(self.course.site, self.course.code)
        self._heard_at = time.time()
        if abs(status.now - self._site_time()) > 1:  # smaller differences are the network's delay
            self._clock_error = status.now - time.time()
        widened = status.sharing == "by_student" != self.course.sharing
        lecture = None if widened else status.lecture
        if lecture != self.lecture:
            self.end_lecture()
            self._summariser = Summariser(lecture) if lecture else None
        return "This course now shares more than you agreed to. Leave it, and join again to agree." if widened else None

    def _site_time(self) -> float:
        return time.time() + self._clock_error

    def _post(self, summary: Summary | None) -> None:
        if summary:
            self._store.post(self.course, summary)
            self._wake.set()
