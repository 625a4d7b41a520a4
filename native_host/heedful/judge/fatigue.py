"""Fatigue, before sleep: eyes that are shut for more of the time, and for longer at a time, than when they came."""

from .eyes import Lids
from .settings import Settings
from .timing import RecentSum

LENGTH_WEIGHT = (0.25, 1.5)  # what a rise in the share counts for, with blinks no longer than usual and far longer


class Fatigue:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed = RecentSum(settings.alert_window)  # seconds, and the closures that they came in
        self._closures = RecentSum(settings.alert_window)
        self._seen = 0.0
        self._rested_closed = 0.0
        self._rested_closures = 0.0
        self._down_for = 0.0  # in a dip that may yet turn out to be lowered lids
        self._counted = False  # the closure under way has been
        self._level: float | None = None
        self._changed_at = 0.0

    def step(self, now: float, duration: float, lids: Lids) -> float | None:
        """From 0 to 100, or None until the eyes have been seen."""
        if lids is Lids.BLINKING:
            self._down_for += duration
        elif lids is Lids.SHUT:
            self._count(now, self._down_for + duration, duration)
        else:
            if lids is Lids.OPEN and self._down_for:
                self._count(now, self._down_for, duration)
            self._down_for = 0
            self._counted = False
        if lids in (Lids.OPEN, Lids.BLINKING, Lids.SHUT):
            self._seen += duration
        elif self._level is None:
            return None
        if self._level is None or now - self._changed_at >= 1:  # it moves slowly
            self._level = self._measure(now)
            self._changed_at = now
        return self._level

    def _count(self, now: float, seconds: float, duration: float) -> None:
        # At a low frame rate, a shut frame stands for several blinks, not for a long one.
        new = 0 if self._counted else max(1, duration / self._settings.longest_frame)
        self._closed.add(now, seconds)
        self._closures.add(now, new)
        if self._seen < self._settings.rested_seconds:
            self._rested_closed += seconds
            self._rested_closures += new
        self._down_for = 0
        self._counted = True

    def _measure(self, now: float) -> float:
        settings = self._settings
        shortest, longest = settings.rested_blink
        rested_share = settings.rested_share
        rested_blink = longest
        if self._seen >= settings.rested_seconds:
            rested_share = min(self._rested_closed / settings.rested_seconds, rested_share)
            rested_blink = min(max(self._rested_closed / max(self._rested_closures, 1), shortest), longest)

        closed = self._closed.total(now)
        share_rise = closed / settings.alert_window - rested_share
        blink_rise = closed / max(self._closures.total(now), settings.fewest_blinks) - rested_blink
        tired_share_rise = max(settings.tired_share_rise, settings.relative_share_rise * rested_share)
        tired_blink_rise = max(settings.tired_blink_rise, settings.relative_blink_rise * rested_blink)
        weight = min(max(blink_rise / tired_blink_rise, LENGTH_WEIGHT[0]), LENGTH_WEIGHT[1])
        return min(max(settings.tired_from * weight * share_rise / tired_share_rise, 0.0), 100.0)
