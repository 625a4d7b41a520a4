"""Summaries for the student's own history. On its own this is a study session, which sends nothing."""

import time

from heedful.contract import Lecture, Summary
from heedful.measurements import Signals, State, Verdict

from .store import Store
from .summariser import Summariser


class Recorder:
    def __init__(self, store: Store, course_name: str | None = None) -> None:
        self.course_name, self._store = course_name, store
        self.signals = Signals()
        self._summariser: Summariser | None = None
        self._clock_error = 0.0

    @classmethod
    def study_session(cls, store: Store) -> "Recorder":
        recorder, now = cls(store), int(time.time())
        recorder._summariser = Summariser(Lecture(f"study-{now}", now, ""))
        return recorder

    def record(self, age: float, state: State, score: float | None, fatigue_alert: bool) -> None:
        """Count a reading that was taken `age` seconds ago."""
        if self._summariser:
            self._keep(self._summariser.add(self._now() - age, state, score, fatigue_alert))

    def mark_identity(self, verdict: Verdict) -> None:
        if self._summariser:
            self._summariser.mark_identity(verdict)

    def mark_lost(self) -> None:
        if self._summariser:
            self._summariser.mark_lost()

    def end(self) -> None:
        if self._summariser:
            self._keep(self._summariser.so_far())
        self._summariser = None

    def _now(self) -> float:
        return time.time() + self._clock_error

    def _keep(self, summary: Summary | None) -> None:
        if summary:
            self._store.remember(self.course_name, summary)
