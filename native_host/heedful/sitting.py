"""One student's time at one lecture or study session: views in, summaries and reminders out.

It has no clock and does no I/O, and nothing in it outlasts it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from heedful_contract import Lecture, Nudge, Summary, Verdict, within

from .feed import Feed
from .identity.likeness import FaceEmbedding
from .identity.verifier import Verifier
from .judge.coach import Coach
from .judge.settings import Settings
from .measurements import Reading, Signals
from .monitor import Monitor
from .results import Reminder, SelfView
from .student.courses import Choices
from .student.summariser import Summariser
from .vision.batches import Batch, BatchRequest

READING_DELAY = 2  # readings come in batches, so a window is closed only this long after its end


class Terms(NamedTuple):
    """All that can change during a sitting."""

    clock_offset: float  # added to the caller's seconds, it gives the lecture's clock
    signals: Signals = Signals()
    choices: Choices = Choices()
    template: FaceEmbedding | None = None
    teachers_nudge: Nudge | None = None
    self_view: bool = False


class Sitting:
    """Ask `next_request` at `due`, and give `take` the views that come."""

    def __init__(self, lecture: Lecture, terms: Terms) -> None:
        self.lecture = lecture
        self.monitor = Monitor()
        self.reading: Reading | None = None  # the latest, while it is true
        self._feed = Feed(self.monitor)
        self._summariser = Summariser(lecture)
        self._coach = Coach(Settings())
        self._verifier: Verifier | None = None
        self._nudged_at = 0
        self.set_terms(terms)

    @property
    def due(self) -> float:
        return self._feed.due

    @property
    def verdict(self) -> Verdict | None:
        """None while no template is in use."""
        return self._verifier.verdict if self._verifier else None

    def set_terms(self, terms: Terms) -> None:
        self._terms = terms
        if terms.signals != self.monitor.signals:
            self.monitor.signals = terms.signals
            self.reading = None
        if terms.template is not (self._verifier.template if self._verifier else None):
            self._verifier = Verifier(terms.template) if terms.template else None
        self.monitor.second_screens = terms.choices.second_screens
        self._feed.identity_check = self._verifier
        self._feed.shown = terms.self_view

    def next_request(self, now: float) -> BatchRequest | None:
        return self._feed.next_request(now)

    def take(self, request: BatchRequest, batch: Batch) -> Iterator[Summary | Reminder | SelfView]:
        choices = self._terms.choices
        for seconds, reading in self._feed.read(request, batch):
            self.reading = reading
            lecture_time = seconds + self._terms.clock_offset
            ended = self._summariser.add(lecture_time, reading.state, reading.score, reading.fatigue_alert)
            self._summariser.mark_identity(self.verdict or "unknown")
            if summary := self._as_agreed(ended):
                yield summary
            if advice := self._coach.step(
                seconds, reading.state, choices.nudges, choices.break_minutes, reading.fatigue
            ):
                yield Reminder(advice)
            if self._needs_teachers_nudge(reading):
                yield Reminder("teacher")
        if self._terms.self_view and (view := self._self_view()):
            yield view

    def mark_lost(self) -> None:
        self._summariser.mark_lost()

    def ended_window(self, now: float) -> Summary | None:
        """The summary of a window whose time is up though no view has come to close it."""
        return self._as_agreed(self._summariser.due(now + self._terms.clock_offset - READING_DELAY))

    def open_window(self) -> Summary | None:
        """What the window under way has shown so far."""
        return self._as_agreed(self._summariser.so_far())

    def _as_agreed(self, summary: Summary | None) -> Summary | None:
        """A signal that is declined in mid-window is taken out of all of it."""
        return summary and within(("identity", *self._terms.signals.names()), summary)

    def _needs_teachers_nudge(self, reading: Reading) -> bool:
        """One for the whole class is shown only to a student who seems to need it. The site never learns which."""
        nudge = self._terms.teachers_nudge
        if not nudge or nudge.at <= self._nudged_at:
            return False
        self._nudged_at = nudge.at
        adrift = reading.state in ("distracted", "drowsy", "nobody")
        return self._terms.choices.nudges and (nudge.personal or adrift)

    def _self_view(self) -> SelfView | None:
        scene = self._feed.scene
        frame = self._feed.frame
        if scene is None or frame is None:
            return None
        room = SelfView(scene.tobytes(), scene.shape[1], None, [], [], self._feed.light())
        view = frame.face
        face = self.reading.face if self.reading else None
        if not (view and face):
            return room
        outlines = [view.to_pixels(outline).round(1).tolist() for outline in face.outlines()]
        gaze = [view.to_pixels(line).round(1).tolist() for line in face.lines_of_sight()]
        return room._replace(face=frame.pixels[view].tobytes(), outlines=outlines, gaze=gaze)
