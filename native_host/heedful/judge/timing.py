"""Ways of counting time that give the same answer at any frame rate."""

import math
from collections import deque

from heedful.measurements import Event, EventKind


class Spell:
    """A stretch in which something holds, with breaks of up to `dropout` seconds ignored.

    It ends at the first frame that does not show it, or `longest_frame` after the last that does.
    """

    def __init__(self, dropout: float = 0, longest_frame: float = math.inf) -> None:
        self._dropout = dropout
        self._longest_frame = longest_frame
        self.start: float | None = None
        self._held_at = 0.0
        self._broken_at: float | None = None

    def step(self, now: float, holds: bool) -> tuple[float, float] | None:
        """Returns the spell's start and end, once it is over."""
        if holds:
            self._held_at = now
            self._broken_at = None
            if self.start is None:
                self.start = now
        elif self.start is not None:
            if self._broken_at is None:
                self._broken_at = min(now, self._held_at + self._longest_frame)
            if now - self._broken_at >= self._dropout:
                return self.stop(now)
        return None

    def stop(self, now: float) -> tuple[float, float] | None:
        ended = None if self.start is None else (self.start, self.start + self.length(now))
        self.start = self._broken_at = None
        return ended

    def length(self, now: float) -> float:
        if self.start is None:
            return 0
        end = min(now, self._held_at + self._longest_frame) if self._broken_at is None else self._broken_at
        return end - self.start


class HeldEvent(Spell):
    """A spell that is an event if it lasts long enough."""

    def __init__(self, kind: EventKind, seconds: float) -> None:
        super().__init__()
        self._kind = kind
        self._seconds = seconds

    def events(self, now: float, holds: bool) -> list[Event]:
        ended = self.step(now, holds)
        return [Event(self._kind, *ended)] if ended and ended[1] - ended[0] >= self._seconds else []


class RecentSum:
    """The sum of what was added in the last `window` seconds."""

    def __init__(self, window: float) -> None:
        self._window = window
        self._total = 0.0
        self._amounts: deque[tuple[float, float]] = deque()

    def add(self, now: float, amount: float) -> None:
        self._amounts.append((now, amount))
        self._total += amount

    def total(self, now: float) -> float:
        while self._amounts and self._amounts[0][0] <= now - self._window:
            self._total -= self._amounts.popleft()[1]
        return self._total if self._amounts else 0


class RecentMean:
    """The mean of the last `window` seconds, weighted linearly to the present."""

    def __init__(self, window: float) -> None:
        self._window = window
        self._samples: deque[tuple[float, float, float]] = deque()
        self._restart(0)

    def _restart(self, origin: float) -> None:
        """Running sums make a frame cost the same at any rate. Redoing them sheds their rounding."""
        self._origin = origin
        self._time = self._time_moment = self._value = self._value_moment = 0.0
        for sample in self._samples:
            self._count(*sample)

    def _count(self, at: float, duration: float, value: float) -> None:
        moment = duration * (at - self._origin)
        self._time += duration
        self._time_moment += moment
        self._value += duration * value
        self._value_moment += moment * value

    def add(self, now: float, duration: float, value: float) -> float:
        """Count a value that held for a duration, and return the new mean."""
        oldest = now - self._window
        while self._samples and self._samples[0][0] <= oldest:
            at, old_duration, old_value = self._samples.popleft()
            self._count(at, -old_duration, old_value)
        if not self._samples or now - self._origin > self._window:
            self._restart(now)
        self._samples.append((now, max(duration, 1e-3), value))
        self._count(*self._samples[-1])
        offset = oldest - self._origin
        return (self._value_moment - offset * self._value) / (self._time_moment - offset * self._time)
