"""A head that stays out of range: looks away, and nods as the fatigue paper defines them."""

from heedful.measurements import Event, EventKind, Face

from .settings import Settings
from .timing import Spell


class Head:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.turned, self.tilted = Spell(), Spell()

    def step(self, now: float, face: Face, turned: float) -> list[Event]:
        settings = self._settings
        events = self._event("look_away", self.turned.step(now, turned > settings.away_degrees))
        if settings.published_rules:
            tilted = max(abs(face.pitch), abs(face.roll)) > settings.nod_degrees
            events += self._event("nod", self.tilted.step(now, tilted))
        return events

    def interrupt(self, now: float) -> list[Event]:
        return self._event("look_away", self.turned.stop(now)) + self._event("nod", self.tilted.stop(now))

    def _event(self, kind: EventKind, spell: tuple[float, float] | None) -> list[Event]:
        return [Event(kind, *spell)] if spell and spell[1] - spell[0] >= self._settings.away_seconds else []
