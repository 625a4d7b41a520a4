"""The fatigue alert, over the last minute."""

from collections.abc import Iterable

from heedful.measurements import Event

from .settings import Settings
from .timing import RecentSum


def closed_seconds(event: Event, settings: Settings) -> float:
    """What an event adds to PERCLOS. By default blinks add nothing, so that dry eyes are not sleep."""
    length = event.end - event.start
    counts = event.kind == "long_closure" or (settings.published_rules and event.kind == "blink")
    return length if counts and length >= settings.perclos_closure else 0


class Fatigue:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed, self._yawns, self._nods, self._turns = (RecentSum(settings.alert_window) for _ in range(4))
        # The paper counts a nod's seconds, and we count nods.
        self._nod_limit = settings.published_alert_head_seconds if settings.published_rules else settings.alert_nods

    def count(self, events: Iterable[Event]) -> None:
        for event in events:
            kind, start, end = event
            if closed := closed_seconds(event, self._settings):
                self._closed.add(end, closed)
            elif kind in ("yawn", "deep_yawn"):
                self._yawns.add(end, 1 if kind == "yawn" else self._settings.alert_yawns)
            elif kind == "nod":
                self._nods.add(end, end - start if self._settings.published_rules else 1)
            elif kind == "look_away" and self._settings.published_rules:
                self._turns.add(end, end - start)

    def tired(self, now: float, closed_for: float, tilted_for: float) -> bool:
        """Time in which the eyes were not seen counts as open."""
        settings = self._settings
        return (
            self._closed.total(now) + closed_for > settings.alert_perclos * settings.alert_window
            or self._yawns.total(now) >= settings.alert_yawns
            or self._nods.total(now) + tilted_for >= self._nod_limit
        )

    def sight_strayed(self, now: float, turned_for: float) -> bool:
        """The paper also raises its alert for this, though it does not call it sleepiness."""
        return self._turns.total(now) + turned_for >= self._settings.published_alert_head_seconds
