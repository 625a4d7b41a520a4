"""The class's curve, as SVG paths in a box of 100 by 100."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from heedful.contract import WINDOW_SECONDS
from heedful_site.storage.dashboard import Point

TICKS = 4


class Chart(NamedTuple):
    attention: str
    tired: str
    minutes: list[str]


def _path(values: Iterable[tuple[int, int | None]], windows: int) -> str:
    """A gap in the data is a gap in the line. Round caps make a lone point visible."""
    steps, previous = [], None
    for sequence, value in values:
        if value is not None:
            place = f"{100 * (sequence + 1) / windows:.2f} {100 - value}"
            steps.append(f"L{place}" if previous == sequence - 1 else f"M{place}h0")
            previous = sequence
    return "".join(steps)


def draw(curve: list[Point]) -> Chart:
    seconds = (curve[-1].sequence + 1) * WINDOW_SECONDS if curve else 0
    tick_minutes = math.ceil(seconds / 60 / TICKS) if seconds > 120 else 0.5
    windows = round(TICKS * tick_minutes * 60 / WINDOW_SECONDS)
    return Chart(
        _path(((point.sequence, point.score) for point in curve), windows),
        _path(((point.sequence, point.tired) for point in curve), windows),
        [f"{tick * tick_minutes:g}" for tick in range(TICKS + 1)],
    )
