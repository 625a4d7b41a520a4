"""Carries out what the student asks for. Each request changes the store, and the host's next review acts on that."""

import asyncio

from heedful.errors import HeedfulError
from heedful.measurements import Signals
from heedful.student import targets
from heedful.student.courses import Course
from heedful.student.site_api import check_not_joined, parse_join_link
from heedful.student.timeline import missed_stretches

from .host import Host
from .log import erase_log
from .protocol import messages
from .system import CLOCK
from .templates import erasure_notice
from .watcher import EnrolConsent


class Requests:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._store = host.store
        self._joining = asyncio.Lock()

    def handle(self, request: messages.Request) -> None:
        if isinstance(request, messages.Pixels):
            self._host.watcher.camera.receive(request)
        else:
            self._host.tasks.start(self._answer(request))  # tasks start in order, and only a site is waited for

    async def _answer(self, request: messages.Order) -> None:
        try:
            self._host.review()  # another browser may just have changed something
            answer = await self._carry_out(request)
        except Exception as error:
            self._host.fail(error, request.ref)
        else:
            self._host.review()
            if answer or request.ref:
                answer = answer or messages.Done()
                answer.ref = request.ref
                self._host.send(answer)

    async def _carry_out(self, request: messages.Order) -> messages.Answer | None:
        host = self._host
        match request:
            case messages.Echo():
                return request
            case messages.Cameras(pages):
                host.cameras = pages
            case messages.Mirror(on):
                host.watcher.self_view = on
            case messages.Join():
                await self._join(request)
            case messages.Preview(link):
                return await self._preview(link)
            case messages.Consent(device, attention, fatigue):
                course = self._course(device)
                for signal, agreed in _given(attention=attention, fatigue=fatigue).items():
                    self._store.agree(course.device, signal, bool(agreed))
            case messages.Leave(device):
                self._leave(device)
            case messages.Refresh(device):
                host.sites.ask_soon(self._course(device).device)
            case messages.Enrol(device, words):
                self._agree_to_enrol(self._course(device), words)
            case messages.Unenrol(device):
                host.watcher.enrol_consent = None
                host.templates.erase(self._course(device))
                host.sites.deliver_soon(device)
            case messages.Pause(paused):
                self._store.choose(paused=paused)
            case messages.Reminders(nudges, break_minutes):
                for name, value in _given(nudges=nudges, break_minutes=break_minutes).items():
                    self._store.choose(**{name: value})
            case messages.Recall(sitting):
                moments = self._store.direct.moments(sitting)
                return messages.Timeline(sitting, moments, missed_stretches(moments))
            case messages.Audit(before, limit):
                return messages.Sent(
                    list(map(messages.SentRequest.of, self._store.direct.entries_before(before, limit)))
                )
            case messages.Command(name):
                return self._obey(name)
        return None

    def _obey(self, command: messages.CommandName) -> messages.Answer | None:
        match command:
            case "lost":
                self._mark_lost()
            case "claim":
                self._claim()
            case "mark_screen":
                self._mark_second_screen()
            case "forget_screens":
                self._store.choose(second_screens=())
            case "history":
                return messages.History(self._store.direct.sittings())
            case "consents":
                return messages.Consents(self._store.direct.consents())
            case "erase":
                self._erase()
        return None

    def _course(self, device: str) -> Course:
        course = self._store.snapshot.courses.get(device)
        if not course or course.standing != "joined":
            raise self._store.problem or HeedfulError("You are no longer in this course.", "not_joined")
        return course

    async def _preview(self, link: str) -> messages.Invitation:
        site, code = parse_join_link(link)
        status, _ = await self._host.api.preview(site, code)
        return messages.Invitation(
            link, site, status.name, status.sharing, status.meeting, status.signals, status.student
        )

    async def _join(self, join: messages.Join) -> None:
        async with self._joining:
            snapshot = self._store.refresh()
            if self._store.problem:  # or the site would get a student whose key could not be kept
                raise self._store.problem
            check_not_joined(snapshot.joined(), *parse_join_link(join.link))
            agreed = Signals(join.attention, join.fatigue)
            self._store.direct.add_course(*await self._host.api.join(join.link, join.name, join.sharing, agreed))

    def _leave(self, device: str) -> None:
        course = self._store.snapshot.courses.get(device)
        if course and course.standing == "joined":
            self._host.templates.forget_keys(self._store.direct.leave(device, erasure_notice(course)))

    def _erase(self) -> None:
        store = self._store.direct
        notices = {course.device: erasure_notice(course) for course in self._store.snapshot.joined()}
        self._host.templates.forget_keys(store.erase(notices))
        self._store.drop_unwritten()
        for key_file in store.folder.glob("*.key"):  # a damaged store cannot name them
            key_file.unlink(missing_ok=True)
        erase_log(store.folder)

    def _agree_to_enrol(self, course: Course, words: str) -> None:
        if not course.offers_identity(CLOCK.wall()):
            raise HeedfulError("This course does not check identity, so there is nothing to enrol for.", "not_asked")
        self._host.watcher.enrol_consent = EnrolConsent(course, words)

    def _mark_lost(self) -> None:
        watcher = self._host.watcher
        if not (watcher.target and watcher.recording):
            raise HeedfulError("Heedful is not watching, so that was not noted.", "not_watching")
        watcher.recording.sitting.mark_lost()

    def _claim(self) -> None:
        call = next(targets.live_calls(self._host.pages(), self._host.sites.links()), None)
        if not call:
            raise HeedfulError("No lecture of yours is live at this call's service.", "nothing_to_claim")
        self._store.choose(claim=call.claim())

    def _mark_second_screen(self) -> None:
        recording = self._host.watcher.recording
        if not (recording and recording.sitting.reading and recording.sitting.monitor.mark_second_screen()):
            raise HeedfulError("Heedful could not see your face, so no screen was marked.", "no_face")
        self._store.choose(second_screens=recording.sitting.monitor.second_screens)


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
