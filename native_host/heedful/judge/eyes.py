"""Blinks, long closures and nods, and telling lids that are shut from lids that are lowered."""

from dataclasses import dataclass
from enum import Enum, auto

from heedful.measurements import Event, Face

from .baseline import Baseline
from .flickers import Flickers
from .settings import Settings
from .timing import Spell


class Lids(Enum):
    UNSEEN = auto()
    OPEN = auto()
    BLINKING = auto()  # down, for no longer yet than a blink
    SHUT = auto()
    LOWERED = auto()  # down for longer, as over notes
    SQUEEZED = auto()  # by a laugh


@dataclass(slots=True)
class Evidence:
    """What the frames of one closure have shown."""

    looked_down_first: bool = False
    frames: int = 0
    ear_sum: float = 0
    shut_chance_sum: float = 0
    smiling_frames: int = 0
    laughing_frames: int = 0
    upright_for: float = 0  # seconds from its start, before the head sank or tilted
    sunk: float = 0  # degrees below the usual pitch, now
    nodded: bool = False


def _share(value: float, span: tuple[float, float]) -> float:
    """How far through the span it is. Past its end, that is over 1."""
    return (value - span[0]) / (span[1] - span[0])


class Eyes:
    """A dip of the lids that is soon over is a blink. Eyes that are surely shut for longer are a closure."""

    def __init__(self, settings: Settings, baseline: Baseline) -> None:
        self.lids = Lids.UNSEEN
        self._settings = settings
        self._baseline = baseline
        self._dip = Spell(0, settings.longest_frame)
        self._closure = Spell(settings.eye_dropout, settings.longest_frame)
        self._flickers = Flickers(settings)
        self._evidence = Evidence()
        self._dip_shut = False
        self._seen_open = False
        self._look_shut = False

    @property
    def shut(self) -> bool | None:
        if self.lids is Lids.UNSEEN:
            return None
        return self._look_shut and self.lids in (Lids.BLINKING, Lids.SHUT)

    def step(self, now: float, face: Face, looked_down_for: float) -> list[Event]:
        settings = self._settings
        if face.ear is None or face.closure is None:
            self.lids = Lids.UNSEEN
            return self._end_closure(self._closure.step(now, False))
        self._look_shut = self._baseline.shut(face)
        dip_share = settings.blink_share if self._dip.start is None else settings.reopened_share
        dipped = self._look_shut or face.ear < dip_share * self._baseline.open_ear.value

        events = self._blink(now, dipped) + self._flickers.step(now, face.ear, dipped)
        if events:
            self._end_closure(self._closure.stop(now))  # or quick blinks would add up to one closure
        if self._look_shut and self._closure.start is None:
            self._evidence = Evidence(looked_down_first=looked_down_for >= settings.eyes_lead_head)
        events += self._end_closure(self._closure.step(now, self._look_shut))
        if self._look_shut:
            self._gather(now, face)
        self.lids = self._lids(now)
        return events

    def closed_for(self, now: float) -> float:
        """The length of the closure under way, if it is a sure one."""
        length = self._closure.length(now)
        return length if length and self._long_closure(length) is Lids.SHUT else 0

    def interrupt(self, now: float) -> list[Event]:
        self.lids = Lids.UNSEEN
        self._seen_open = False
        self._dip.stop(now)
        self._flickers.interrupt()
        return self._end_closure(self._closure.stop(now))

    def _lids(self, now: float) -> Lids:
        longest_blink = self._settings.longest_blink
        if (closed_for := self._closure.length(now)) > longest_blink:
            return self._long_closure(closed_for)
        if self._look_shut or (self._dip.start is not None and self._dip.length(now) <= longest_blink):
            return Lids.BLINKING
        return Lids.OPEN

    def _long_closure(self, length: float) -> Lids:
        settings = self._settings
        seen = self._evidence
        frames_are_sparse = length > 1.5 * settings.longest_frame * seen.frames
        if frames_are_sparse and seen.frames < settings.closure_frames:  # each may have caught another blink
            return Lids.BLINKING if seen.frames < settings.closure_frames / 2 else Lids.LOWERED
        if seen.laughing_frames > seen.frames / 2:
            return Lids.SQUEEZED
        smiling = seen.smiling_frames > seen.frames / 2
        # From above, eyes on a notebook look shut. Sleep shuts them before the head sinks, or keeps them quite still.
        doubt = _share(seen.sunk, settings.bowed_degrees) if seen.upright_for < settings.eyes_lead_head else 0
        doubt = max(doubt, smiling, seen.looked_down_first)
        if length >= settings.still_lids:
            doubt = min(doubt, settings.still_lids_doubt)
        height = seen.ear_sum / seen.frames / self._baseline.open_ear.value
        doubt = max(doubt, _share(height, settings.sure_share))
        needed = settings.sure_chance + doubt * (settings.doubted_sure_chance - settings.sure_chance)
        if seen.shut_chance_sum >= needed * seen.frames:
            return Lids.SHUT
        return Lids.SQUEEZED if smiling else Lids.LOWERED

    def _gather(self, now: float, face: Face) -> None:
        settings = self._settings
        usual = self._baseline
        seen = self._evidence
        seen.frames += 1
        seen.ear_sum += face.ear or 0
        seen.shut_chance_sum += 1 - face.lowered_chance
        smile_mar = (face.mar or 0) if (face.mouth_width or 0) >= settings.smile_width else 0
        seen.smiling_frames += smile_mar >= settings.smile_mar
        seen.laughing_frames += smile_mar >= settings.laugh_mar
        seen.sunk = usual.head.pitch.value - face.pitch
        if max(seen.sunk, abs(face.roll - usual.roll.value)) >= settings.nod_degrees:
            seen.nodded |= seen.upright_for >= settings.eyes_lead_head
        elif seen.sunk < settings.bowed_degrees[0]:
            seen.upright_for = self._closure.length(now)

    def _blink(self, now: float, dipped: bool) -> list[Event]:
        """Open, down and open again: a dip whose start or end was not seen could be part of anything."""
        self._seen_open |= not dipped
        dip = self._dip.step(now, dipped and self._seen_open)
        longest = self._settings.longest_blink
        longest_dip = 2 * longest if self._dip_shut else longest  # lids open more slowly than they shut
        self._dip_shut = dipped and (self._dip_shut or self._look_shut)
        if not dip or self._closure.length(now) > longest or dip[1] - dip[0] > longest_dip:
            return []
        return [Event("blink", *dip)]

    def _end_closure(self, closure: tuple[float, float] | None) -> list[Event]:
        length = closure[1] - closure[0] if closure else 0
        if not closure or length <= self._settings.longest_blink or self._long_closure(length) is not Lids.SHUT:
            return []
        return [Event("long_closure", *closure), *([Event("nod", *closure)] if self._evidence.nodded else [])]
