"""Adding up one window of a lecture, and settling what the teacher is shown of it."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, field

from heedful_contract import Summary

from . import anonymity

# Attention is known for fewer students than presence is, so each is a group of its own.
Topic = Literal["scored", "seen"]
COUNTS: dict[Topic, tuple[str, ...]] = {
    "scored": ("attentive", "distracted"),
    "seen": ("present", "drowsy", "away", "unknown"),
}


class Point(Struct, gc=False):
    """What the teacher is shown. With class totals a count is the low end of its `count_range`."""

    sequence: int
    reporting: int = 0
    lost: int = 0
    scored: int | None = None  # how many students are behind the next three
    score: int | None = None
    attentive: int | None = None
    distracted: int | None = None
    seen: int | None = None  # and behind the next four
    present: int | None = None
    drowsy: int | None = None
    away: int | None = None
    unknown: int | None = None

    @property
    def tired_percent(self) -> int | None:
        return round(100 * (self.drowsy or 0) / self.seen) if self.seen else None


class Sums(Struct, array_like=True):
    members: int = 0
    totals: dict[str, int] = {}

    def add(self, seat: int, amounts: Mapping[str, int]) -> None:
        self.members |= seat
        for name, amount in amounts.items():
            self.totals[name] = self.totals.get(name, 0) + amount


class Pool(Struct, array_like=True):
    offered: int = 0  # everybody who reported on the topic, summed or not
    core: Sums = field(default_factory=Sums)
    spare: Sums = field(default_factory=Sums)


class Tally(Struct, array_like=True):
    reporters: int = 0
    lost: int = 0
    scored: Pool = field(default_factory=Pool)
    seen: Pool = field(default_factory=Pool)


class History(Struct, array_like=True):
    shown: list[tuple[int, int]] = []  # each recent group, and the last window that it was shown for
    spare: int = 0


class Groups(Struct, array_like=True):
    """What a lecture remembers from one window to the next. It holds no score."""

    expected: int = 0  # once these have reported, a window need wait no longer
    expected_from: int = -1
    scored: History = field(default_factory=History)
    seen: History = field(default_factory=History)


def category(summary: Summary) -> str:
    if summary.fatigue_alert or summary.seconds.drowsy:
        return "drowsy"
    state = summary.seconds.longest()
    return {"nobody": "away", "several": "unknown"}.get(state, state)


def shown_state(summary: Summary) -> str:
    """Of one student. An alert with no drowsy time is fatigue before sleep."""
    return "tired" if summary.fatigue_alert and not summary.seconds.drowsy else category(summary)


def amounts_of(summary: Summary) -> dict[Topic, dict[str, int]]:
    kind = category(summary)
    amounts = {topic: {kind: 1} if kind in names else {} for topic, names in COUNTS.items()}
    if summary.score is None:
        return {"seen": amounts["seen"]}
    amounts["scored"]["score"] = summary.score
    return amounts


def add_openly(tally: Tally, point: Point, seat: int, summary: Summary) -> None:
    """For a course that shares by student: exact, and at once."""
    for topic, amounts in amounts_of(summary).items():
        sums: Sums = getattr(tally, topic).core
        sums.add(seat, amounts)
        size = sums.members.bit_count()
        setattr(point, topic, size)
        for name in COUNTS[topic]:
            setattr(point, name, sums.totals.get(name, 0))
        if topic == "scored":
            point.score = round(sums.totals["score"] / size)


def add_secretly(tally: Tally, point: Point, groups: Groups, seat: int, summary: Summary) -> None:
    for topic, amounts in amounts_of(summary).items():
        pool, spare = getattr(tally, topic), getattr(groups, topic).spare
        pool.offered |= seat
        # What has been shown never moves, and a sum of one student would be that student's score.
        if getattr(point, topic) is None and spare != seat:
            (pool.spare if spare & seat else pool.core).add(seat, amounts)


def settle(tally: Tally, point: Point, groups: Groups) -> None:
    """Show what the rules allow. The tally is then to be thrown away."""
    point.reporting += tally.reporters.bit_count()
    if point.sequence > groups.expected_from:
        groups.expected, groups.expected_from = 0, point.sequence
    if point.sequence == groups.expected_from:
        groups.expected |= tally.reporters
    for topic in COUNTS:
        if getattr(tally, topic).offered and getattr(point, topic) is None:
            _show(topic, getattr(tally, topic), point, getattr(groups, topic))


def _show(topic: Topic, pool: Pool, point: Point, history: History) -> None:
    def recent() -> list[int]:
        return [group for group, at in history.shown if abs(at - point.sequence) <= anonymity.MEMORY_WINDOWS]

    for parts in ((pool.core, pool.spare), (pool.core,)):
        group = sum(part.members for part in parts)
        if anonymity.may_show(group, recent()):
            totals, size = sum((Counter(part.totals) for part in parts), Counter[str]()), group.bit_count()
            setattr(point, topic, size)
            for name in COUNTS[topic]:
                setattr(point, name, anonymity.count_range(totals[name], size)[0])
            if topic == "scored":
                point.score = anonymity.coarse_score(totals["score"], size)
            others = [each for each in history.shown if each[0] != group]
            history.shown = [*others[-anonymity.MEMORY_WINDOWS :], (group, point.sequence)]
            break
    history.spare = anonymity.choose_spare(pool.offered, recent(), history.spare)
