"""Signs of sleep in the last minute: long closures, yawns and nods."""

from collections.abc import Iterable

from heedful.measurements import Event

from .settings import Settings
from .timing import RecentSum


class Drowsiness:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed = RecentSum(settings.alert_window)
        self._yawns = RecentSum(settings.alert_window)
        self._nods = RecentSum(settings.alert_window)

    def count(self, events: Iterable[Event]) -> None:
        for event in events:
            if closed := self._settings.closed_seconds(event):
                self._closed.add(event.end, closed)
            elif event.kind in ("yawn", "deep_yawn"):
                self._yawns.add(event.end, 1 if event.kind == "yawn" else self._settings.alert_yawns)
            elif event.kind == "nod":
                self._nods.add(event.end, 1)

    def lately(self, now: float, closed_for: float) -> bool:
        """Time in which the eyes were not seen counts as open."""
        settings = self._settings
        return (
            self._closed.total(now) + closed_for > settings.alert_perclos * settings.alert_window
            or self._yawns.total(now) >= settings.alert_yawns
            or self._nods.total(now) >= settings.alert_nods
        )
