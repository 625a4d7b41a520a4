"""Which face is which, from one look to the next, by place and size alone."""

import math
from collections.abc import Sequence

from heedful.geometry import Box

MAX_STEP = 1.5  # in face sizes
RESIZE_COST = 2.5  # a face 1.8 times as large is another face


def step(before: Box, after: Box) -> float:
    resized = abs(math.log(after.size / before.size))
    return math.dist(before.centre, after.centre) / min(before.size, after.size) + RESIZE_COST * resized


def pair_up(known: Sequence[Box], seen: Sequence[Box]) -> dict[int, int]:
    """From the index of a face just seen to the index of the known face that it is, nearest pairs first."""
    steps = sorted(
        (cost, new, old)
        for new, after in enumerate(seen)
        for old, before in enumerate(known)
        if abs(before.x - after.x) < 2 * after.size and (cost := step(before, after)) < MAX_STEP
    )
    pairs: dict[int, int] = {}
    for _, new, old in steps:
        if new not in pairs and old not in pairs.values():
            pairs[new] = old
    return pairs
