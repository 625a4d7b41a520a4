"""Curves as SVG paths, in a box of 100 by 100."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from heedful_contract import WINDOW_SECONDS
from heedful_site import moments
from heedful_site.storage.dashboard import Dashboard

TICKS = 4
BRIDGED = 2  # so that a point which anonymity skipped does not break the line


class Band(NamedTuple):
    kind: str
    left: float
    width: float


class Chart(NamedTuple):
    lines: dict[str, str]
    ticks: list[str]
    bands: Sequence[Band] = ()
    marks: Sequence[float] = ()


def line(values: Iterable[tuple[int, int | None]], places: int) -> str:
    """A gap in the data is a gap in the line. Round caps make a lone point visible."""
    steps, previous = [], -math.inf
    for place, value in values:
        if value is not None:
            point = f"{100 * (place + 0.5) / places:.2f} {100 - value}"
            steps.append(f"L{point}" if place - previous <= BRIDGED + 1 else f"M{point}h0")
            previous = place
    return "".join(steps)


def time_axis(sequence: int) -> tuple[int, list[str]]:
    """How many windows are drawn for a lecture that has reached that one, and the ticks' labels."""
    minutes = math.ceil((sequence + 1) * WINDOW_SECONDS / 60 / TICKS)
    labels = [f"{tick * minutes}{' min' * (tick == TICKS)}" for tick in range(TICKS + 1)]
    return TICKS * minutes * 60 // WINDOW_SECONDS, labels


def of_lecture(board: Dashboard) -> Chart:
    lecture, curve = board.lecture, board.curve
    windows, ticks = time_axis(lecture.sequence)
    breaks = [("break", *run) for run in moments.runs(lecture.breaks & moments.between(0, lecture.sequence + 1))]
    lost = (
        f"M{100 * (each.sequence + 0.5) / windows:.2f} 100v-{min(4 * each.lost, 40)}" for each in curve if each.lost
    )
    lines = {
        "lost": "".join(lost),
        "tired": line(((each.sequence, each.tired_percent) for each in curve if "fatigue" in board.signals), windows),
        "attention": line(((each.sequence, each.score) for each in curve), windows),
    }
    if "attention" not in board.signals:
        shares = (
            (each.sequence, round(100 * (each.present or 0) / each.seen))
            for each in curve
            if each.seen and not each.scored
        )
        lines["present"] = line(shares, windows)
    return Chart(
        lines,
        ticks,
        [
            Band(kind, 100 * first / windows, 100 * (end - first) / windows)
            for kind, first, end in (*board.stretches, *breaks)
        ],
        [100 * (mark.at - lecture.started) / WINDOW_SECONDS / windows for mark in board.marks],
    )
