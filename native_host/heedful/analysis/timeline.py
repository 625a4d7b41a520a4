"""Readings to a row a second, a row a minute and a list of events."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from heedful.judge.judge import Preset
from heedful.measurements import Event, Reading, State


@dataclass(slots=True)
class Second:
    seen: Counter[tuple[State, int]] = field(default_factory=Counter)
    score: float | None = None


class Timeline:
    def __init__(self, settings: Preset) -> None:
        self._settings = settings
        self._seconds: dict[int, Second] = defaultdict(Second)
        self._eyes_seen: dict[int, float] = defaultdict(float)
        self._alerts: set[int] = set()
        self._events: list[Event] = []
        self._last = 0.0

    def add(self, seconds: float, reading: Reading) -> None:
        second = self._seconds[int(seconds)]
        second.seen[reading.state, reading.faces] += 1
        if reading.score is not None:
            second.score = reading.score
        if reading.eyes_shut is not None:
            self._eyes_seen[int(seconds // 60)] += min(seconds - self._last, self._settings.max_gap)
        if reading.fatigue_alert:
            self._alerts.add(int(seconds // 60))
        self._last = seconds
        self.add_events(reading.events)

    def add_events(self, events: Iterable[Event]) -> None:
        self._events += events

    def result(self, frame_seconds: float) -> dict[str, Any]:
        events = sorted(self._events, key=lambda event: event.start)
        return {
            "seconds": round(self._last + frame_seconds, 3),
            "timeline": [self._second(second) for second in range(int(self._last) + 1)],
            "events": [{"kind": kind, "start": round(start, 3), "end": round(end, 3)} for kind, start, end in events],
            "minutes": self._minutes(),
        }

    def _second(self, second: int) -> dict[str, Any]:
        row = self._seconds[second]
        state, faces = row.seen.most_common(1)[0][0] if row.seen else ("unknown", 0)
        score = None if row.score is None or state in ("nobody", "unknown") else round(row.score, 1)
        return {"second": second, "state": state, "score": score, "faces": faces}

    def _minutes(self) -> list[dict[str, Any]]:
        closed: dict[int, float] = defaultdict(float)
        counts = Counter((int(event.start // 60), event.kind) for event in self._events)
        for kind, start, end in self._events:
            for minute in range(int(start // 60), math.ceil(end / 60)):
                closed[minute] += self._settings.closed_seconds(
                    Event(kind, max(start, 60 * minute), min(end, 60 * minute + 60))
                )
        return [
            {
                "minute": minute,
                "perclos": round(min(1, closed[minute] / seen), 3) if (seen := self._eyes_seen[minute]) else None,
                "blinks": counts[minute, "blink"],
                "yawns": counts[minute, "yawn"] + counts[minute, "deep_yawn"],
                "alert": minute in self._alerts,
            }
            for minute in range(int(self._last // 60) + 1)
        ]
