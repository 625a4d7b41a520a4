"""Gives each frame to a set of rules, and deals with the time in which there is no face to judge."""

import math

from heedful.measurements import Direction, Event, Observation, Reading, Signals

from .personal import PersonalRules
from .published import PublishedRules, PublishedSettings
from .rules import Rules
from .settings import Settings

MAX_SECOND_SCREENS = 2  # marking more would leave nowhere that is away

Preset = Settings | PublishedSettings
PRESETS: dict[str, Preset] = {"default": Settings(), "paper": PublishedSettings()}


class Judge:
    def __init__(self, settings: Preset) -> None:
        self.second_screens: tuple[Direction, ...] = ()
        self._signals = Signals()
        self._settings = settings
        self._rules: Rules = PersonalRules(settings) if isinstance(settings, Settings) else PublishedRules(settings)
        self._now = -math.inf
        self._face_at = -math.inf
        self._last = Reading("unknown", None)

    @property
    def signals(self) -> Signals:
        return self._signals

    @signals.setter
    def signals(self, signals: Signals) -> None:
        """Nothing that was under way, or last said, outlasts a change."""
        self._signals = signals
        self._rules.interrupt(self._now)
        self._last = Reading("unknown", None)

    def step(self, now: float, seen: Observation) -> Reading:
        settings = self._settings
        duration = now - self._now
        interrupted = []
        if duration > settings.max_gap:
            duration = 0
            interrupted += self._rules.interrupt(self._now)
        if seen.camera_moved:
            self._rules.forget_baseline()
        if seen.blind or seen.face is None:
            interrupted += self._rules.interrupt(self._now)
            if not seen.blind and now - self._face_at < settings.lost_grace:
                reading = Reading(self._last.state, self._last.score, fatigue=self._last.fatigue)
            else:
                reading = Reading(self._rules.without_face(now, seen), None)
        else:
            if now - self._face_at > settings.forget_after_absence:
                self._rules.forget_baseline()
            self._face_at = now
            reading = self._rules.judge(now, duration, seen.face, seen, self._signals, self.second_screens)
        self._now = now
        self._last = reading._replace(events=(*interrupted, *reading.events)) if interrupted else reading
        return self._last

    def mark_second_screen(self) -> Direction | None:
        if self._last.face is None:
            return None
        self.second_screens = (*self.second_screens, self._rules.direction(self._last.face))[-MAX_SECOND_SCREENS:]
        return self.second_screens[-1]

    def finish(self) -> tuple[Event, ...]:
        return tuple(self._rules.interrupt(self._now))
