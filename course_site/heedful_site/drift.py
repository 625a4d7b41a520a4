"""The stretches of a lecture in which the class drifted or tired. The live alert is the one still going on."""

import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .tally import Point

LOW_SCORE = 60
DROP = 15  # below the median of the lecture's first minutes
USUAL_WINDOWS = 30
TIRED_PERCENT = 25
MIN_WINDOWS = 6  # a minute
MAX_PAUSE = 3  # a stretch outlasts this many better or missing windows, so that one lapse gives one alert


class Stretch(NamedTuple):
    kind: Literal["drifted", "tired"]
    first: int
    end: int


def _joined(sequences: list[int]) -> list[tuple[int, int]]:
    runs: list[list[int]] = []
    for sequence in sequences:
        if not runs or sequence - runs[-1][-1] > MAX_PAUSE + 1:
            runs.append([])
        runs[-1].append(sequence)
    return [(run[0], run[-1] + 1) for run in runs if len(run) >= MIN_WINDOWS]


def stretches(curve: Sequence[Point]) -> list[Stretch]:
    scores = {point.sequence: point.score for point in curve if point.score is not None}
    limit = max(LOW_SCORE, statistics.median(list(scores.values())[:USUAL_WINDOWS] or [0]) - DROP)
    drifted = _joined([sequence for sequence, score in scores.items() if score <= limit])
    tired = _joined([point.sequence for point in curve if (point.tired_percent or 0) >= TIRED_PERCENT])
    found = [Stretch("drifted", *run) for run in drifted] + [Stretch("tired", *run) for run in tired]
    return sorted(found, key=lambda stretch: stretch.first)


def alert(found: Sequence[Stretch], sequence: int) -> Stretch | None:
    return next((each for each in found if sequence - each.end <= MAX_PAUSE + 1), None)
