"""Blinks, long closures and nods."""

from heedful.measurements import Event, Face

from .baseline import Baseline
from .settings import Settings
from .timing import Spell


class Eyes:
    """A dip of the lids that is soon over is a blink. Eyes that are surely shut for longer are a closure."""

    def __init__(self, settings: Settings, baseline: Baseline) -> None:
        self._settings, self._baseline = settings, baseline
        self._dip = Spell()
        self._closure = Spell(0 if settings.published_rules else settings.eye_dropout)
        self._ear_sum = self._closure_frames = self._shut_while_upright = 0.0
        self._nodded = self._dip_shut = self._seen_open = False
        self.shut: bool | None = None

    def step(self, now: float, face: Face, head_down: bool) -> list[Event]:
        settings = self._settings
        if face.ear is None or face.closure is None:
            self.shut, dipped = None, False
        elif settings.published_rules:
            self.shut = dipped = face.ear < settings.published_shut_ear
        elif head_down and self._shut_while_upright < settings.eyes_lead_head:
            self.shut, dipped = None, False  # from above, eyes on a notebook look shut
        else:
            openness = face.ear / self._baseline.open_ear.value
            self.shut = self._baseline.shut(face)
            dipped = self.shut or openness < (
                settings.blink_share if self._dip.start is None else settings.reopened_share
            )

        events = [] if self.shut is None else self._blink(now, dipped)
        if events:
            self._end_closure(self._closure.stop(now))  # or quick blinks would add up to one closure
        events += self._end_closure(self._closure.step(now, bool(self.shut)))
        if self.shut and face.ear is not None:
            self._ear_sum += face.ear
            self._closure_frames += 1
            self._watch_head(now, face)
        return events

    def closed_for(self, now: float) -> float:
        """The length of the closure under way, if it is a sure one."""
        return self._closure.length(now) if self._sure() else 0

    def interrupt(self, now: float) -> list[Event]:
        self.shut, self._seen_open = None, False
        self._dip.stop(now)
        return self._end_closure(self._closure.stop(now))

    def _sure(self) -> bool:
        return (
            self._settings.published_rules
            or self._ear_sum <= self._settings.sure_share * self._baseline.open_ear.value * self._closure_frames
        )

    def _watch_head(self, now: float, face: Face) -> None:
        settings, usual = self._settings, self._baseline
        if max(usual.pitch.value - face.pitch, abs(face.roll - usual.roll.value)) < settings.nod_degrees:
            self._shut_while_upright = self._closure.length(now)
        elif self._shut_while_upright >= settings.eyes_lead_head:
            self._nodded = not settings.published_rules

    def _blink(self, now: float, dipped: bool) -> list[Event]:
        """Open, down and open again: a dip whose start or end was not seen could be part of anything."""
        self._seen_open |= not dipped
        dip = self._dip.step(now, dipped and self._seen_open)
        longest = self._settings.longest_blink
        longest_dip = 2 * longest if self._dip_shut else longest  # lids open more slowly than they shut
        self._dip_shut = dipped and (self._dip_shut or bool(self.shut))
        if not dip or self._closure.length(now) > longest or dip[1] - dip[0] > longest_dip:
            return []
        return [Event("blink", *dip)]

    def _end_closure(self, closure: tuple[float, float] | None) -> list[Event]:
        if closure is None:
            return []
        events = []
        if closure[1] - closure[0] > self._settings.longest_blink and self._sure():
            events = [Event("long_closure", *closure), *([Event("nod", *closure)] if self._nodded else [])]
        self._ear_sum = self._closure_frames = self._shut_while_upright = 0
        self._nodded = False
        return events
