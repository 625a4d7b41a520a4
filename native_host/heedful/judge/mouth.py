"""Talk, yawns and deep yawns."""

import math

from heedful.measurements import Event, Face

from .settings import Settings
from .timing import Spell


class Mouth:
    """A mouth held tall for long is a yawn. Any other opening is talk."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open, self._tall = Spell(settings.talk_pause), Spell(settings.yawn_dropout)
        self._peak, self._yawned = 0.0, False
        self._was_tall = self._speaking = False

    def step(self, now: float, face: Face) -> list[Event]:
        ratio = face.mar or 0
        if not self._settings.published_rules:
            ratio *= math.cos(math.radians(face.yaw))  # from the side a mouth looks narrower, not lower
        if tall := ratio > self._settings.yawn_mar:
            self._peak, self._was_tall = max(self._peak, ratio), True
        elif (
            self._was_tall
            and self._tall.start is None
            and ratio < (self._settings.talk_mar + self._settings.yawn_mar) / 2
        ):
            self._speaking = True  # a syllable has ended, which is more than a waver at the threshold
        return self._events(self._tall.step(now, tall), self._open.step(now, ratio > self._settings.talk_mar))

    def gaping(self, now: float) -> bool:
        return self._tall.length(now) > self._settings.longest_blink

    def interrupt(self, now: float) -> list[Event]:
        return self._events(self._tall.stop(now), self._open.stop(now))

    def _events(self, tall: tuple[float, float] | None, opening: tuple[float, float] | None) -> list[Event]:
        settings, events = self._settings, []
        if tall:
            length = tall[1] - tall[0]
            needed = settings.talking_yawn_peak_mar if self._speaking else settings.yawn_peak_mar
            if length >= settings.yawn_seconds and self._peak >= needed:
                events.append(Event("deep_yawn" if length > settings.deep_yawn_seconds else "yawn", *tall))
                self._yawned = True
            self._peak = 0
        if opening:
            if not self._yawned:
                events.append(Event("talk", *opening))
            self._yawned = self._was_tall = self._speaking = False
        return events
