"""Watches the target that it is given, and passes each reading to a recorder and to the coach."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from heedful.judge import Judge
from heedful.judge.coach import Coach
from heedful.judge.settings import Settings
from heedful.measurements import Reading, Verdict
from heedful.reporting.recorder import Recorder
from heedful.reporting.store import Choices, Store

from . import messages
from .identities import Consent, Identities
from .targets import Target
from .tasks import Tasks

if TYPE_CHECKING:
    from heedful.identity.likeness import Print
    from heedful.identity.verifier import Verifier

    from .watch import Watch

SCORE_SECONDS = 2  # between status messages while only the score changes


class Lookout:
    def __init__(
        self,
        store: Store,
        choices: Choices,
        identities: Identities,
        tasks: Tasks,
        send: Callable[[messages.Reply], None],
        on_change: Callable[[], None],
    ) -> None:
        self._store, self._choices, self._tasks, self._send, self._on_change = store, choices, tasks, send, on_change
        self.judge, self._coach = Judge(Settings(), choices.second_screens), Coach(Settings())
        self.mirror, self._nudged_at, self._identities = False, 0, identities
        self._verifier: Verifier | None = None
        self.watch: Watch | None = None
        self.target: Target | None = None
        self.recorder: Recorder | None = None
        self.reading: Reading | None = None
        self.problem: messages.Error | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def verdict(self) -> Verdict | None:
        return self._verifier.verdict if self._verifier else None

    def aim(self, target: Target | None) -> None:
        if target == self.target:
            return
        if self._task:
            self._task.cancel()
        if self.recorder and self.target and not self.target.attendance:
            self.recorder.end()
        self.target, self.recorder, self.reading, self.problem, self._task = target, None, None, None, None
        self._verifier = None
        if target and target.enrolling and self._identities.consent:
            self._task = self._tasks.start(self._enrol(target.page, self._identities.consent))
        elif target:
            self.recorder = target.attendance or Recorder.study_session(self._store)
            self._task = self._tasks.start(self._run(target.page, self.recorder))

    def _pass_on_nudge(self, reading: Reading) -> None:
        """One for the whole class is shown only to a student who seems to need it. The site never learns which."""
        nudge = self.target.attendance.nudge if self.target and self.target.attendance else None
        if nudge and nudge.at > self._nudged_at:
            self._nudged_at = nudge.at
            if self._choices.nudges and (nudge.personal or reading.state in ("distracted", "drowsy", "nobody")):
                self._send(messages.Nudge("teacher"))

    def _started_watch(self) -> "Watch":
        from .watch import Watch  # OpenCV and the networks take time and memory that only watching needs

        self.watch = self.watch or Watch(self.judge, self._send)
        self.watch.examiner = None
        return self.watch

    async def _enrol(self, page: int, consent: Consent) -> None:
        from .guide import guide

        try:
            template = await guide(page, self._started_watch(), self._send)
            self._tasks.start(self._keep(consent, template))  # by itself, so that it outlasts the camera
        finally:
            if self._identities.consent is consent:  # it is good for one try
                self._identities.consent = None
            asyncio.get_running_loop().call_soon(self._on_change)

    async def _keep(self, consent: Consent, template: "Print") -> None:
        self._send(messages.Guidance("saving"))
        await self._identities.keep(consent, template)
        self._on_change()
        self._send(messages.Guidance("done"))

    def _check_identity(self, watch: "Watch", recorder: Recorder) -> None:
        attendance = self.target.attendance if self.target else None
        template = self._identities.template(attendance.course) if attendance else None
        if template is not (self._verifier.template if self._verifier else None):
            from heedful.identity.verifier import Verifier

            watch.examiner = self._verifier = Verifier(template) if template else None
        recorder.mark_identity(self.verdict or "unknown")

    async def _run(self, page: int, recorder: Recorder) -> None:
        reported_at = 0.0
        try:
            watch = self._started_watch()
            self.judge.signals = recorder.signals
            async for at, reading in watch.readings(page):
                if self.judge.signals != recorder.signals:  # changed while this frame was on its way
                    self.judge.signals = recorder.signals
                    continue
                watch.mirror = self.mirror
                recorder.record(time.monotonic() - at, reading.state, reading.score, reading.fatigue_alert)
                self._check_identity(watch, recorder)
                if advice := self._coach.step(at, reading.state, self._choices.nudges, self._choices.break_minutes):
                    self._send(messages.Nudge(advice))
                self._pass_on_nudge(reading)
                changed = not self.reading or reading.state != self.reading.state
                self.reading = reading
                if changed or at - reported_at > SCORE_SECONDS:
                    reported_at = at
                    self._on_change()
        except Exception as error:
            self.reading, self.problem = None, messages.error_reply(error)
            self._on_change()
            raise
