""" "What did I miss": the stretches of a lecture that a student may want to go back to."""

from collections.abc import Iterable
from typing import NamedTuple

from heedful.contract import WINDOW_SECONDS

from .store import Moment

MISSING = ("distracted", "drowsy", "nobody")
JOIN_SECONDS = 20  # two lapses this close are one stretch to watch again


class Stretch(NamedTuple):
    start: int  # seconds since the lecture began
    end: int
    reasons: list[str]


def missed_stretches(moments: Iterable[Moment]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for sequence, state, _, lost in moments:
        if reasons := [*([state] if state in MISSING else []), *(["lost"] if lost else [])]:
            start = sequence * WINDOW_SECONDS
            if stretches and start - stretches[-1].end <= JOIN_SECONDS:
                earlier = stretches.pop()
                start, reasons = earlier.start, list(dict.fromkeys(earlier.reasons + reasons))
            stretches.append(Stretch(start, (sequence + 1) * WINDOW_SECONDS, reasons))
    return stretches
