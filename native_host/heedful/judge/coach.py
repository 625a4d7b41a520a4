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
        self._seated_at = self._working_since = self._advised_at = -math.inf

    def step(self, now: float, state: State, nudges: bool, break_minutes: int) -> Advice | None:
        """With `break_minutes` of 0 there are no break reminders."""
        paused = now - self._seated_at > self._settings.max_gap
        if state not in ("nobody", "unknown"):
            if now - self._seated_at >= self._settings.break_length:
                self._working_since = now
            self._seated_at = now
        due: Advice | None = None
        for lapse, (spell, patience) in self._lapses.items():
            spell.step(now, state == lapse and not paused)
            if nudges and spell.length(now) >= patience:
                due = lapse
        if now != self._seated_at or now - self._advised_at < self._settings.nudge_interval:
            return None
        if break_minutes and now - self._working_since >= 60 * break_minutes:
            due, self._working_since = "break", now
        if due:
            self._advised_at = now
        return due
