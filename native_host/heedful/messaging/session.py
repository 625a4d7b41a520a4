"""One browser's connection: carries out the student's requests, and decides when Heedful may watch."""

import asyncio
import contextlib
import sqlite3
import time
import traceback
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING

from heedful.errors import HeedfulError
from heedful.judge import Judge
from heedful.judge.settings import Settings
from heedful.measurements import Reading
from heedful.meetings import is_meeting, same_service
from heedful.reporting.attendance import Attendance
from heedful.reporting.site_client import SiteClient, parse_join_link
from heedful.reporting.store import Course, Store

from . import messages
from .messages import Page, Reply, Request

if TYPE_CHECKING:
    from .watch import Watch

SCORE_SECONDS = 2  # between status messages while only the score changes
FAREWELL_SECONDS = 1.5  # browsers kill the host soon after they close its port


def error_reply(error: BaseException) -> messages.Error:
    if not isinstance(error, HeedfulError | sqlite3.Error):
        traceback.print_exception(error)
    return messages.Error(getattr(error, "code", "failed"), str(error))


class Session:
    def __init__(self, store: Store, send: Callable[[Reply], None]) -> None:
        self._store, self._send, self._client = store, send, SiteClient()
        self._choices = store.choices()
        self._tasks: set[asyncio.Task[None]] = set()
        self._courses: dict[str, tuple[Attendance, asyncio.Task[None]]] = {}
        self._pages: list[Page] = []
        self._target: tuple[Attendance, int] | None = None
        self._watch: Watch | None = None
        self._watching: asyncio.Task[None] | None = None
        self._reading: Reading | None = None
        self._problem: str | None = None
        self._last_status: messages.Status | None = None
        self._joining = asyncio.Lock()
        for course in store.courses():
            self._attend(course)
        self._review()

    def handle(self, request: Request) -> None:
        match request:
            case messages.Pixels():
                if self._watch:
                    self._watch.receive(request)
                return
            case messages.Echo():
                self._send(request)
            case messages.Count():
                self._send(messages.Counters(self._watch.frames_read if self._watch else 0, time.monotonic()))
            case messages.Cameras(pages):
                self._pages = pages
            case messages.Join():
                self._start(self._join(request))
            case messages.Preview(link):
                self._start(self._preview(link))
            case messages.Leave(course):
                self._store.remove_course(course)
                if course in self._courses:
                    self._courses.pop(course)[1].cancel()
            case messages.Pause(paused):
                self._choices.paused = paused
                self._review()  # stop looking even if the choice cannot be saved
                self._store.save_choices(self._choices)
            case messages.Lost():
                if self._target:
                    self._target[0].mark_lost()
            case messages.Screen(action):
                self._change_second_screens(mark=action == "mark")
        self._review()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for attendance, _ in self._courses.values():
            attendance.end_lecture()
        deliveries = (self._client.deliver(self._store, each.course) for each, _ in self._courses.values())
        with contextlib.suppress(TimeoutError):  # what is left goes next time
            await asyncio.wait_for(asyncio.gather(*deliveries, return_exceptions=True), FAREWELL_SECONDS)
        await self._client.aclose()

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        def finished(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                self._send(error_reply(error))

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)
        return task

    def _attend(self, course: Course) -> None:
        attendance = Attendance(course, self._store, self._client, self._review)
        self._courses[course.student] = attendance, self._start(attendance.run())

    async def _preview(self, link: str) -> None:
        site, code = parse_join_link(link)
        status = await self._client.status(site, code)
        self._send(messages.Invitation(link, site, status.name, status.sharing, status.meeting))

    async def _join(self, request: messages.Join) -> None:
        async with self._joining:
            if parse_join_link(request.link) in {(each.site, each.code) for each in self._store.courses()}:
                raise HeedfulError("You have already joined this course.")
            course = await self._client.join(request.link, request.name, request.sharing)
            self._store.add_course(course)
        self._attend(course)
        self._review()

    def _change_second_screens(self, *, mark: bool) -> None:
        judge = self._watch.judge if self._watch else Judge(Settings())
        if not mark:
            judge.second_screens = []
        elif not (self._target and judge.mark_second_screen()):
            raise HeedfulError("Heedful could not see your face, so no screen was marked.")
        self._choices.second_screens = judge.second_screens
        self._store.save_choices(self._choices)

    def _review(self) -> None:
        """Watch only a joined course's live lecture, in that lecture's meeting, with the camera on and no pause."""
        pages = [] if self._choices.paused else self._pages
        target = None
        for attendance, _ in self._courses.values():
            attendance.set_in_call(any(same_service(page.url, attendance.course.meeting) for page in pages))
            for page in pages:
                if attendance.lecture and is_meeting(page.url, attendance.lecture.meeting):
                    target = attendance, page.id
        if target != self._target:
            if self._watching:
                self._watching.cancel()
            self._target, self._reading, self._problem = target, None, None
            self._watching = self._start(self._watch_page(*target)) if target else None
        self._report()

    async def _watch_page(self, attendance: Attendance, page: int) -> None:
        from .watch import Watch  # OpenCV and the networks take time and memory that only a lecture needs

        reported_at = 0.0
        try:
            self._watch = self._watch or Watch(Judge(Settings(), self._choices.second_screens), self._send)
            async for reading in self._watch.readings(page):
                attendance.record(reading.state, reading.score, reading.fatigue_alert)
                changed = not self._reading or reading.state != self._reading.state
                self._reading = reading
                if changed or time.monotonic() - reported_at > SCORE_SECONDS:
                    reported_at = time.monotonic()
                    self._report()
        except Exception as error:
            self._reading, self._problem = None, str(error)
            self._report()
            raise

    def _report(self) -> None:
        courses, reading = [attendance for attendance, _ in self._courses.values()], self._reading
        status = messages.Status(
            activity=self._activity(courses),
            state=reading.state if reading else None,
            score=round(reading.score) if reading and reading.score is not None else None,
            fatigue_alert=bool(reading and reading.fatigue_alert),
            courses=[
                messages.CourseView(each.course.student, each.course.name, each.course.sharing, each.problem)
                for each in courses
            ],
            waiting=self._store.waiting(),
            second_screens=len(self._choices.second_screens),
            problem=self._problem,
        )
        if status != self._last_status:
            self._last_status = status
            self._send(status)

    def _activity(self, courses: list[Attendance]) -> messages.Activity:
        if not courses:
            return "no_course"
        if self._choices.paused:
            return "paused"
        if self._target:
            return "broken" if self._problem else "watching"
        if not self._pages:
            return "no_camera"
        return "other_meeting" if any(each.lecture for each in courses) else "no_lecture"
