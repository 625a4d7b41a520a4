"""A student's own record of a sitting, and the stretches that they may want to go back to."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from heedful_contract import WINDOW_SECONDS, Summary

BREAK = "on_break"  # in place of a state, for a window in which the teacher had paused Heedful
LAPSES = ("distracted", "drowsy", "nobody")
JOIN_SECONDS = 20  # two lapses this close are one stretch to watch again
SHORTEST_GAP_SECONDS = 30  # hearing of a lecture, or a camera's restart, takes less


class Moment(NamedTuple):
    """One window."""

    sequence: int
    state: str
    score: int | None = None
    lost: bool = False

    @classmethod
    def of(cls, summary: Summary) -> "Moment":
        return cls(summary.sequence, summary.seconds.longest(), summary.score, summary.lost)


class PastSitting(NamedTuple):
    id: str
    course: str | None  # its name, or None for a study session
    started: int
    seconds: int


class Stretch(NamedTuple):
    start: int  # seconds since the lecture began
    end: int
    reasons: list[str]


def _lapses(moments: Iterable[Moment]) -> Iterator[Stretch]:
    seen_until = 0
    for moment in moments:
        start = moment.sequence * WINDOW_SECONDS
        if start - seen_until >= SHORTEST_GAP_SECONDS:
            yield Stretch(seen_until, start, ["not_watched" if seen_until else "late"])
        seen_until = start + WINDOW_SECONDS
        if moment.state in LAPSES:
            yield Stretch(start, seen_until, [moment.state])
        if moment.lost:
            yield Stretch(start, seen_until, ["lost"])


def missed_stretches(moments: Iterable[Moment]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for lapse in _lapses(moments):
        if stretches and lapse.start - stretches[-1].end <= JOIN_SECONDS:
            earlier = stretches.pop()
            lapse = Stretch(earlier.start, lapse.end, list(dict.fromkeys(earlier.reasons + lapse.reasons)))
        stretches.append(lapse)
    return stretches
