"""Talk, yawns and deep yawns."""

import math

from heedful.measurements import Event

from .settings import MouthSettings
from .timing import Spell


class Mouth:
    """A mouth held tall for long is a yawn. Any other opening is talk."""

    def __init__(self, settings: MouthSettings, longest_frame: float = math.inf) -> None:
        self._settings = settings
        self._open = Spell(settings.talk_pause, longest_frame)
        self._tall = Spell(settings.yawn_dropout, longest_frame)
        self._peak = 0.0
        self._yawned = False
        self._was_tall = False
        self._speaking = False

    def step(self, now: float, ratio: float, *, laughing: bool = False) -> list[Event]:
        settings = self._settings
        tall = ratio > settings.yawn_mar
        if tall:
            self._peak = max(self._peak, 0 if laughing else ratio)
            self._was_tall = True
        elif self._was_tall and self._tall.start is None and ratio < (settings.talk_mar + settings.yawn_mar) / 2:
            self._speaking = True  # a syllable has ended, which is more than a waver at the threshold
        return self._events(self._tall.step(now, tall), self._open.step(now, ratio > settings.talk_mar))

    def tall_for(self, now: float) -> float:
        return self._tall.length(now)

    def interrupt(self, now: float) -> list[Event]:
        return self._events(self._tall.stop(now), self._open.stop(now))

    def _events(self, tall: tuple[float, float] | None, opening: tuple[float, float] | None) -> list[Event]:
        settings = self._settings
        events = []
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
