"""Blinks so quick that no frame shows the lids near shut: a brief, shallow dip from where they have just been."""

from heedful.measurements import Event

from .settings import Settings


class Flickers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.interrupt()

    def interrupt(self) -> None:
        self._level = 0.0  # the eyes' aspect ratio, of late
        self._now = 0.0
        self._start: float | None = None

    def step(self, now: float, ear: float, dipped: bool) -> list[Event]:
        """A dip that is deep enough to be `dipped` is an ordinary blink, and is left alone."""
        settings = self._settings
        duration = now - self._now
        self._now = now
        start = self._start
        if dipped or not self._level or (start is not None and now - start > settings.longest_flicker):
            self._start = None
            self._level = 0 if dipped else ear
        elif start is not None:
            if ear >= settings.flicker_over_share * self._level:
                self._start = None
                return [Event("blink", start, now)]
        elif ear < settings.flicker_share * self._level:
            self._start = now
        else:
            # It follows a rise at once, and a fall slowly, or the lids' way down would lower it.
            self._level = max(ear, self._level + (ear - self._level) * min(1, duration / settings.lid_level_seconds))
        return []
