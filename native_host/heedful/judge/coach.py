"""When to nudge the student, and when to suggest a break."""

import math

from heedful.measurements import State
from heedful.results import Advice

from .settings import Settings
from .timing import Spell


class Coach:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lapses: dict[Advice, tuple[Spell, float]] = {
            "drowsy": (Spell(), settings.nudge_drowsy_after),
            "distracted": (Spell(), settings.nudge_distracted_after),
        }
        self._tired = Spell()
        self._seated_at = self._working_since = self._advised_at = -math.inf

    def step(
        self, now: float, state: State, nudges: bool, break_minutes: int, fatigue: float | None = None
    ) -> Advice | None:
        """With `break_minutes` of 0 there are no break reminders."""
        paused = now - self._seated_at > self._settings.max_gap
        if state not in ("nobody", "unknown"):
            if now - self._seated_at >= self._settings.break_length:
                self._working_since = now
            self._seated_at = now
        self._tired.step(now, (fatigue or 0) >= self._settings.tired_from)
        due: Advice | None = None
        for lapse, (spell, patience) in self._lapses.items():
            spell.step(now, state == lapse and not paused)
            if nudges and spell.length(now) >= patience:
                due = lapse
        if now != self._seated_at or now - self._advised_at < self._settings.nudge_interval:
            return None
        tired = self._tired.length(now) >= self._settings.break_tired_after
        longest_work = min(60 * break_minutes, self._settings.shortest_work) if tired else 60 * break_minutes
        if break_minutes and now - self._working_since >= longest_work:
            due = "break"
            self._working_since = now
        if due:
            self._advised_at = now
        return due
