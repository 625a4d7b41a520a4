"""Keeps a `CourseSync` running for each course in the store that has anything to ask or send."""

import asyncio
import contextlib
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from heedful.errors import StoreError
from heedful.student.courses import Course
from heedful.student.site_api import SiteApi
from heedful.student.site_link import POLL_SECONDS, LinkState, SiteLink
from heedful.student.sync import CourseSync
from heedful.student.targets import Page, concerns

from .log import log
from .store.buffered import BufferedStore
from .system import CLOCK
from .tasks import Tasks, Wakeup

SPREAD_SECONDS = 0.5  # a whole class's windows end at once
FAREWELL_SECONDS = 1.5  # browsers kill the host soon after they close its port


class Running(NamedTuple):
    sync: CourseSync
    wakeup: Wakeup
    task: asyncio.Task[None]


class Sites:
    def __init__(self, store: BufferedStore, api: SiteApi, tasks: Tasks, on_change: Callable[[], None]) -> None:
        self._store = store
        self._api = api
        self._tasks = tasks
        self._on_change = on_change
        self._running: dict[str, Running] = {}

    def links(self) -> list[SiteLink]:
        """Of the courses that the student is in."""
        return [each.sync.link for each in self._running.values() if each.sync.link.course.standing == "joined"]

    def follow(self, pages: Sequence[Page]) -> None:
        """Brings each link up to date with the store and the cameras."""
        snapshot = self._store.snapshot
        wanted = {key: each for key, each in snapshot.courses.items() if each.standing != "left" or snapshot.waiting}
        for device in self._running.keys() - wanted.keys():
            self._running.pop(device).task.cancel()
        for device, course in wanted.items():
            running = self._running.get(device) or self._start(course)
            link = running.sync.link
            before = link.state, link.course.standing
            link.course = course
            link.set_in_call(course.standing == "joined" and any(concerns(page, course) for page in pages))
            if (link.state, course.standing) != before:
                running.wakeup.set()

    def ask_soon(self, device: str) -> None:
        """What the course asks for may have changed since its last call."""
        self._running[device].sync.link.ask_soon()
        self._running[device].wakeup.set()

    def deliver_soon(self, device: str) -> None:
        if running := self._running.get(device):
            asyncio.get_running_loop().call_later(random.uniform(0, SPREAD_SECONDS), running.wakeup.set)

    async def last_delivery(self) -> None:
        """What is left goes next time."""
        deliveries = (each.sync.deliver() for each in self._running.values())
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*deliveries, return_exceptions=True), FAREWELL_SECONDS)

    def _start(self, course: Course) -> Running:
        sync = CourseSync(SiteLink(course, CLOCK), self._api, self._store, CLOCK, self._on_change)
        wakeup = Wakeup()
        self._running[course.device] = Running(sync, wakeup, self._tasks.start(self._run(sync, wakeup)))
        return self._running[course.device]

    async def _run(self, sync: CourseSync, wakeup: Wakeup) -> None:
        link = sync.link
        logged: tuple[LinkState, str] = (LinkState.IDLE, "")
        while True:
            with contextlib.suppress(StoreError):  # the status tells of it
                await sync.round()
                if link.course.standing == "erased":
                    self._store.direct.drop_erased()
            if (now := (link.state, link.problem.code if link.problem else "")) != logged:
                logged = now
                log.info("a course's site: %s %s", link.state.name.lower(), logged[1])
            self._on_change()
            await wakeup.wait(POLL_SECONDS)
