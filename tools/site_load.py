"""Site processes under a load of simulated hosts, each with an outbox, and of teachers who follow their dashboards."""

import asyncio
import base64
import contextlib
import random
import re
import sys
import time
from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field

import aiohttp
from sqlalchemy import Connection

from heedful.student.site_link import POLL_SECONDS
from heedful_contract import SIGNALS, SIGNATURE_HEADER, WINDOW_SECONDS, Sharing
from heedful_demo import simulation
from heedful_demo.simulation import Classmate
from heedful_site.storage import accounts, courses, lectures, settings
from heedful_site.storage.database import sql
from heedful_site.storage.lectures import Lecture

from .postgres import free_port

SPREAD_SECONDS = 1  # hosts send within about this long of a window's end


@dataclass
class Class:
    lecture: Lecture
    classmates: list[Classmate]
    session: str
    confirmed: list[tuple[float, float, int]] = field(default_factory=list)  # when due, when confirmed, and sequence
    shown: list[tuple[float, int]] = field(default_factory=list)  # when, and how many summaries the dashboard held


class Site:
    def __init__(self, database: str) -> None:
        self._database, self._port = database, free_port()
        self.url = f"http://127.0.0.1:{self._port}"

    async def start(self) -> None:
        command = ["-m", "heedful", "site", "serve", "--database", self._database, "--port", str(self._port)]
        self.process = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=asyncio.subprocess.PIPE)
        if not (self.process.stdout and await self.process.stdout.readline()):
            raise RuntimeError("The site did not start.")

    async def kill(self) -> None:
        self.process.kill()
        await self.process.communicate()


@contextlib.asynccontextmanager
async def running_site(database: str) -> AsyncIterator[Site]:
    site = Site(database)
    await site.start()
    try:
        yield site
    finally:
        await site.kill()


def enrol_classes(
    db: Connection, sizes: Sequence[int], levels: Sequence[Sharing], windows_past: int = 0
) -> list[Class]:
    """Their windows end in each second of the ten, evenly."""
    settings.change(db, set_up=True, signals=SIGNALS)
    teacher = accounts.save_teacher(db, "teacher@example.org", "no password")
    made = [
        courses.create_course(db, teacher, f"Simulated {index}", levels[index % len(levels)], "https://meet.example/a")
        for index in range(len(sizes))
    ]
    enrolled = [simulation.enrol(db, course, size) for course, size in zip(made, sizes, strict=True)]
    session, first = accounts.start_session(db, teacher), int(time.time()) - (windows_past + 1) * WINDOW_SECONDS
    starts = (first + index // len(levels) % WINDOW_SECONDS for index in range(len(made)))
    return [
        Class(lectures.start_lecture(db, course, course.meeting, 360, started), classmates, session)
        for course, classmates, started in zip(made, enrolled, starts, strict=True)
    ]


class Hosts:
    def __init__(self, http: aiohttp.ClientSession, sites: Sequence[Site]) -> None:
        self._http, self._sites = http, sites
        self._outboxes: dict[str, deque[tuple[float, int]]] = {}

    async def _confirmed(self, group: Class, sender: Classmate, sequence: int) -> bool:
        device, body, signature = sender.signed_summary(group.lecture, sequence)
        url, headers = random.choice(self._sites).url, {SIGNATURE_HEADER: base64.b64encode(signature).decode()}
        try:
            async with self._http.post(f"{url}/api/students/{device}/summaries", data=body, headers=headers) as reply:
                return b'"repeated"' in await reply.read() or reply.status == 201
        except (aiohttp.ClientError, TimeoutError):
            return False

    async def _deliver(self, group: Class, sender: Classmate) -> None:
        outbox = self._outboxes[sender.device]
        while outbox:
            sequence = outbox[0][1]
            if await self._confirmed(group, sender, sequence):
                group.confirmed.append((outbox.popleft()[0], time.time(), sequence))
            else:
                await asyncio.sleep(POLL_SECONDS * random.uniform(1, 1.1))
        del self._outboxes[sender.device]

    async def attend(self, classes: Sequence[Class], sequences: range) -> None:
        """Returns once every outbox is empty."""
        turns = [
            (group.lecture.started + random.uniform(0, SPREAD_SECONDS), group, each)
            for group in classes
            for each in group.classmates
        ]
        turns.sort(key=lambda turn: turn[0])
        async with asyncio.TaskGroup() as deliveries:
            for sequence in sequences:
                for start, group, sender in turns:
                    if (due := start + (sequence + 1) * WINDOW_SECONDS) > time.time():
                        await asyncio.sleep(due - time.time() + 0.005)
                    if sender.device not in self._outboxes:
                        self._outboxes[sender.device] = deque()
                        deliveries.create_task(self._deliver(group, sender))
                    self._outboxes[sender.device].append((due, sequence))


async def follow(http: aiohttp.ClientSession, site: Site, group: Class) -> None:
    url = f"{site.url}/courses/{group.lecture.course}/lectures/{group.lecture.id}/live"
    while True:
        with contextlib.suppress(aiohttp.ClientError):
            async with http.get(url, cookies={"heedful_session": group.session}) as stream:
                async for line in stream.content:
                    if counted := re.match(rb'data: {"counted":(\d+)', line):
                        group.shown.append((time.time(), int(counted[1])))
        await asyncio.sleep(3)


def counted(db: Connection) -> tuple[int, int, int]:
    """Summaries by the curves and by the attendance records, and how many windows are not settled yet."""
    receipts = sum(int(each, 16).bit_count() for each in sql(db, "SELECT reported FROM attendance").scalars())
    curves, waiting = sql(db, "SELECT coalesce(sum(reporting), 0), count(due) FROM windows").one()
    return curves, receipts, waiting
