"""The loop that feeds the one `Sitting`, or an `Enrolment`, from the target's camera."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from heedful.errors import HeedfulError
from heedful.results import Prompt, Reminder, SelfView
from heedful.student.courses import Course
from heedful.student.site_link import SiteLink
from heedful.student.targets import Attend, Enrol, Study, Target
from heedful_contract import Lecture, Summary

from .camera import Camera
from .log import log
from .protocol import messages
from .recording import Recording
from .sites import Sites
from .store.buffered import BufferedStore
from .system import CLOCK
from .tasks import Tasks, Wakeup
from .templates import Templates

if TYPE_CHECKING:
    from heedful.enrolment import Enrolment
    from heedful.identity.likeness import FaceEmbedding
    from heedful.sitting import Sitting, Terms

RETRY_SECONDS = 5  # after a failure


class EnrolConsent(NamedTuple):
    """It is good for one try."""

    course: Course
    words: str


class Watcher:
    """OpenCV and the networks are loaded only once there is something to watch."""

    def __init__(
        self,
        store: BufferedStore,
        sites: Sites,
        templates: Templates,
        tasks: Tasks,
        send: Callable[[messages.Reply], None],
    ) -> None:
        self.camera = Camera(send)
        self.target: Target | None = None
        self.recording: Recording | None = None  # a lecture's outlasts a break, or a camera that is off
        self.enrol_consent: EnrolConsent | None = None
        self.self_view = False
        self.problem: Exception | None = None
        self._enrolment: Enrolment | None = None
        self._study_clock_offset = 0.0
        self._store = store
        self._sites = sites
        self._templates = templates
        self._tasks = tasks
        self._send = send
        self._retargeted = Wakeup()

    async def run(self, review: Callable[[], None]) -> None:
        """`review` calls `aim`, and tells the browser what has changed."""
        while True:
            try:
                await self._feed(review)
            except Exception as error:
                self._fail(error)
                review()
                await self._retargeted.wait(RETRY_SECONDS)

    async def _feed(self, review: Callable[[], None]) -> None:
        while True:
            if not (target := self.target):
                await self._retargeted.wait(None)
                continue
            reader = self._reader_for(target)
            if request := reader.next_request(CLOCK.steady()):
                batch = await self.camera.fetch(target.page.id, request)
                if self._is_current(target, reader):  # it may have ended while the views were on their way
                    before = self._state()
                    for result in reader.take(request, batch):
                        self._pass_on(result)
                    self.problem = None
                    if self._state() != before:
                        review()
            await asyncio.sleep(reader.due - CLOCK.steady())

    def aim(self, target: Target | None) -> None:
        """Ends what is over, and brings what goes on up to date with the store."""
        if not _same_camera(target, self.target):
            self._retargeted.set()
            self.problem = None
            if self.recording:
                self.recording.sitting.reading = None
            if isinstance(self.target, Enrol):
                self._enrolment = self.enrol_consent = None
        self.target = target
        if not self.recording:
            return
        self.recording.sitting.set_terms(self._terms(self.recording.link))
        if self._goes_on(self.recording):
            self.recording.catch_up()
        else:
            self.end()

    def end(self) -> None:
        if self.recording:
            self.recording.end()
            log.info("a sitting ended")
        self.recording = None

    def _goes_on(self, recording: Recording) -> bool:
        link = recording.link
        if recording.generation != self._store.snapshot.choices.generation:
            return False
        if link is None:
            return isinstance(self.target, Study)
        if isinstance(self.target, Study) or (isinstance(self.target, Attend) and self.target.link is not link):
            return False
        lecture = link.known_lecture
        return link in self._sites.links() and lecture is not None and lecture.id == recording.sitting.lecture.id

    def _reader_for(self, target: Target) -> "Sitting | Enrolment":
        from heedful.enrolment import Enrolment
        from heedful.sitting import Sitting

        if isinstance(target, Enrol):
            self._enrolment = self._enrolment or Enrolment(CLOCK.steady())
            return self._enrolment
        if not self.recording:
            if isinstance(target, Attend):
                link = target.link
                lecture = target.lecture
            else:
                link = None
                lecture = self._new_study_session()
            self.recording = Recording(Sitting(lecture, self._terms(link)), link, self._store, self._sites.deliver_soon)
            log.info("a sitting began")
        return self.recording.sitting

    def _new_study_session(self) -> Lecture:
        now = CLOCK.wall()
        self._study_clock_offset = now - CLOCK.steady()
        return Lecture(f"study-{now * 1000:.0f}", int(now), "")

    def _terms(self, link: SiteLink | None) -> "Terms":
        from heedful.sitting import Terms

        choices = self._store.snapshot.choices
        if link is None:
            return Terms(self._study_clock_offset, choices=choices, self_view=self.self_view)
        template = self._templates.for_lecture(link.course)
        return Terms(link.clock_offset, link.course.signals, choices, template, link.nudge, self.self_view)

    def _is_current(self, target: Target, reader: "Sitting | Enrolment") -> bool:
        current = self._enrolment or (self.recording and self.recording.sitting)
        return reader is current and _same_camera(target, self.target)

    def _state(self) -> object:
        """What the student is told of at once. The score can wait."""
        sitting = self.recording and self.recording.sitting
        return self._enrolment, sitting and (sitting.verdict, sitting.reading and sitting.reading.state)

    def _pass_on(self, result: "Summary | Reminder | SelfView | Prompt | FaceEmbedding") -> None:
        match result:
            case Summary():
                assert self.recording
                self.recording.keep(result)
            case Reminder(advice):
                self._send(messages.Nudge(advice))
            case SelfView():
                self._send(messages.SelfView(**result._asdict()))
            case Prompt(step, hint):
                self._send(messages.Guidance(step, hint))
            case _:
                assert self.enrol_consent
                self._tasks.start(self._keep_template(self.enrol_consent, result))  # it outlasts the camera
                self._enrolment = self.enrol_consent = None

    async def _keep_template(self, consent: EnrolConsent, embedding: "FaceEmbedding") -> None:
        self._send(messages.Guidance("saving"))
        await self._templates.keep(consent.course, consent.words, embedding)
        self._sites.deliver_soon(consent.course.device)
        self._send(messages.Guidance("done"))

    def _fail(self, error: Exception) -> None:
        if str(error) != str(self.problem):
            self._send(messages.error_reply(error))
            log.error("watching failed", exc_info=error)
        self.problem = error
        if self._enrolment or isinstance(self.target, Enrol):
            self._enrolment = self.enrol_consent = None
        elif not isinstance(error, HeedfulError):  # nothing that it holds can be trusted
            self.end()


def _same_camera(first: Target | None, second: Target | None) -> bool:
    if first is None or second is None:
        return first is second
    return type(first) is type(second) and first.page == second.page
