"""One browser's connection: carries out the student's requests, and keeps the extension told."""

import asyncio
import contextlib
import math
import sqlite3
import time
import traceback
from collections.abc import Callable

from heedful.errors import HeedfulError
from heedful.measurements import Signals
from heedful.reporting.attendance import Attendance
from heedful.reporting.site_client import SiteClient, parse_join_link
from heedful.reporting.store import Choices, Course, Store

from . import messages, records
from .identities import Identities
from .lookout import Lookout
from .messages import Page, Reply, Request, error_reply
from .targets import choose_target, concerns, possible_claim
from .tasks import Tasks

FAREWELL_SECONDS = 1.5  # browsers kill the host soon after they close its port
CLAIM_SECONDS = 15  # with its camera off this long, a tab may have gone on to another call


class Session:
    def __init__(self, store: Store, send: Callable[[Reply], None]) -> None:
        self._store, self._send, self._client, self._tasks = store, send, SiteClient(), Tasks(self.fail)
        self._choices = store.choices()
        self._identities = Identities(store, self._tasks, self._review)
        self._lookout = Lookout(store, self._choices, self._identities, self._tasks, send, self._review)
        self._courses: dict[str, Attendance] = {}
        self._course_tasks: dict[str, asyncio.Task[None]] = {}
        self._pages: list[Page] = []
        self._claim_ends = time.time() + CLAIM_SECONDS
        self._last_status: messages.Status | None = None
        self._joining = asyncio.Lock()
        for course in store.courses():
            self._attend(course)
        self._review()

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, HeedfulError | sqlite3.Error):
            traceback.print_exception(error)
        self._send(error_reply(error))

    def handle(self, request: Request) -> None:
        match request:
            case messages.Pixels():
                if self._lookout.watch:
                    self._lookout.watch.receive(request)
                return
            case messages.Echo():
                self._send(request)
            case messages.Cameras(pages):
                self._pages = pages
            case messages.Join():
                self._tasks.start(self._join(request))
            case messages.Preview(link):
                self._tasks.start(self._preview(link))
            case messages.Consent(course, attention, fatigue) if course in self._courses:
                self._courses[course].agree(Signals(attention, fatigue))
                self._store.set_signals(course, Signals(attention, fatigue))
            case messages.Leave(course) if course in self._courses:
                self._leave(course)
            case messages.Refresh(course) if course in self._courses:
                self._courses[course].ask_soon()
            case messages.Enrol(course, consent) if course in self._courses:
                self._identities.agree(self._courses[course], consent)
            case messages.Unenrol(course) if course in self._courses:
                self._identities.erase(self._courses[course])
            case messages.Pause(paused):
                self._choose(paused=paused)
            case messages.Reminders(nudges, break_minutes):
                self._choose(nudges=nudges, break_minutes=break_minutes)
            case messages.Mirror(on):
                self._lookout.mirror = on
            case messages.Recall(sitting):
                self._send(records.timeline(self._store, sitting))
            case messages.Audit(before):
                self._send(records.sent(self._store, before))
            case messages.Command(name):
                self._obey(name)
        self._review()

    async def close(self) -> None:
        self._pages = []
        self._lookout.aim(None)
        await self._tasks.cancel_all()
        for attendance in self._courses.values():
            attendance.end()
        deliveries = (self._client.deliver(self._store, each.course) for each in self._courses.values())
        with contextlib.suppress(TimeoutError):  # what is left goes next time
            await asyncio.wait_for(asyncio.gather(*deliveries, return_exceptions=True), FAREWELL_SECONDS)
        await self._client.aclose()

    def _obey(self, command: str) -> None:
        lookout = self._lookout
        match command:
            case "lost" if lookout.recorder:
                lookout.recorder.mark_lost()
            case "claim":
                self._claim_ends = math.inf
                self._choose(claim=possible_claim(self._pages, self._courses.values()))
            case "mark_screen":
                if not (lookout.target and lookout.judge.mark_second_screen()):
                    raise HeedfulError("Heedful could not see your face, so no screen was marked.", "no_face")
                self._choose(second_screens=lookout.judge.second_screens)
            case "forget_screens":
                lookout.judge.second_screens = []
                self._choose(second_screens=[])
            case "history":
                self._send(messages.History(self._store.sittings()))
            case "consents":
                self._send(messages.Consents(self._store.consents()))
            case "count":
                counts = (lookout.watch.frames_read, lookout.watch.blinks) if lookout.watch else (0, 0)
                self._send(messages.Counters(*counts, time.monotonic()))
            case "erase":
                self._pages = [page for page in self._pages if not page.own]
                for course in list(self._courses):
                    self._leave(course)
                lookout.judge.second_screens = []
                self._choose(**{name: getattr(Choices(), name) for name in Choices.__struct_fields__})
                self._store.erase()

    def _choose(self, **changes: object) -> None:
        for name, value in changes.items():
            setattr(self._choices, name, value)
        self._review()  # a pause takes effect even if it cannot be saved
        self._store.save_choices(self._choices)

    def _attend(self, course: Course) -> None:
        self._courses[course.student] = attendance = Attendance(course, self._store, self._client, self._review)
        self._course_tasks[course.student] = self._tasks.start(attendance.run())

    def _leave(self, course: str) -> None:
        self._identities.erase(self._courses.pop(course))
        self._course_tasks.pop(course).cancel()
        self._store.remove_course(course)

    async def _preview(self, link: str) -> None:
        site, code = parse_join_link(link)
        status = await self._client.status(site, code)
        self._send(
            messages.Invitation(link, site, status.name, status.sharing, status.meeting, status.signals, status.student)
        )

    async def _join(self, join: messages.Join) -> None:
        async with self._joining:
            signals = Signals(join.attention, join.fatigue)
            self._attend(await self._client.join(self._store, join.link, join.name, join.sharing, signals))
        self._review()

    def _age_claim(self) -> None:
        claim, now = self._choices.claim, time.time()
        if claim and now > self._claim_ends:
            self._choices.claim = None
            self._store.save_choices(self._choices)
        elif claim:
            camera_on = any((page.tab, page.url) == (claim.tab, claim.url) for page in self._pages)
            self._claim_ends = math.inf if camera_on else min(self._claim_ends, now + CLAIM_SECONDS)

    def _review(self) -> None:
        pages, courses = [] if self._choices.paused else self._pages, self._courses.values()
        for attendance in courses:
            attendance.set_in_call(any(concerns(page, attendance) for page in pages))
        self._age_claim()
        self._lookout.aim(choose_target(pages, courses, self._choices.claim, bool(self._identities.consent)))
        self._identities.review(courses)
        if (status := self._status()) != self._last_status:
            self._last_status = status
            self._send(status)

    def _status(self) -> messages.Status:
        lookout, reading = self._lookout, self._lookout.reading
        return messages.Status(
            activity=self._activity(),
            course=lookout.recorder.course_name if lookout.recorder else None,
            state=reading.state if reading else None,
            score=round(reading.score) if reading and reading.score is not None else None,
            fatigue_alert=bool(reading and reading.fatigue_alert),
            identity=lookout.verdict,
            courses=[_course_view(each, self._identities.view(each.course)) for each in self._courses.values()],
            waiting=self._store.waiting(),
            second_screens=len(self._choices.second_screens),
            nudges=self._choices.nudges,
            break_minutes=self._choices.break_minutes,
            problem=lookout.problem,
        )

    def _activity(self) -> messages.Activity:
        if self._choices.paused:
            return "paused"
        if self._lookout.target and self._lookout.target.enrolling:
            return "enrolling"
        if self._lookout.target:
            return "broken" if self._lookout.problem else "watching"
        if not self._courses:
            return "no_course"
        if not self._pages:
            return "no_camera"
        if possible_claim(self._pages, (each for each in self._courses.values() if each.on_break)):
            return "on_break"
        return "other_meeting" if possible_claim(self._pages, self._courses.values()) else "no_lecture"


def _course_view(attendance: Attendance, enrolled: messages.Enrolled | None) -> messages.CourseView:
    course, problem = attendance.course, error_reply(attendance.problem) if attendance.problem else None
    page = f"{course.site}/join/{course.personal_code}" if course.personal_code else None
    return messages.CourseView(
        course.student,
        course.name,
        course.site,
        course.meeting,
        course.sharing,
        *attendance.agreed,
        course.asked.split(),
        page,
        problem,
        enrolled,
    )
