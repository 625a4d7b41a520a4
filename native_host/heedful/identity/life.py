"""What no photograph does: a blink, or lips that part, within a moment in which the head keeps still."""

import math
from collections import deque
from itertools import takewhile
from typing import Literal

from heedful.measurements import Face

MOMENT_SECONDS = 0.9
SURELY_OPEN, LIKELY_OPEN, LIKELY_SHUT, SURELY_SHUT = 0.05, 0.25, 0.3, 0.6  # closures
WIDE_EAR = 0.2
SHUT_SHARE = 0.5  # of the open eye's aspect ratio
CLOSED_MAR = 0.1
PARTED_BY = 0.18
LIPS_READINGS = 3  # closed and parted lips must each be seen in so many
STILL_SHIFT, STILL_DEGREES = 0.05, 7  # moving a picture blurs its eyes, and tilting it narrows them


def _still(face: Face, other: Face) -> bool:
    shift = math.dist(face.box, other.box) / face.box.size
    return shift < STILL_SHIFT and math.dist((face.yaw, face.pitch), (other.yaw, other.pitch)) < STILL_DEGREES


def _blink(eyes: list[tuple[float, float]]) -> bool:
    """From rows of closure and aspect ratio, the newest first. Narrow eyes waver by themselves, so must shut surely."""
    closure, ear = eyes[0]
    most_closed, lowest = eyes[0]
    for earlier_closure, earlier_ear in eyes[1:]:
        open_closure = max(closure, earlier_closure)
        open_ear = min(ear, earlier_ear)
        needed = LIKELY_SHUT if open_closure <= SURELY_OPEN and open_ear >= WIDE_EAR else SURELY_SHUT
        if open_closure <= LIKELY_OPEN and most_closed >= needed and lowest < SHUT_SHARE * open_ear:
            return True
        most_closed = max(most_closed, earlier_closure)
        lowest = min(lowest, earlier_ear)
    return False


def _lips_part(ratios: list[float]) -> bool:
    if len(ratios) < 2 * LIPS_READINGS:
        return False
    closed = sorted(ratios)[LIPS_READINGS - 1]
    parted = sorted(ratios)[-LIPS_READINGS]
    return closed <= CLOSED_MAR and parted - closed >= PARTED_BY


class Life:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Face]] = deque()

    def step(self, now: float, face: Face) -> Literal["blink", "lips"] | None:
        """The sign that has just been given."""
        if self._recent and self._recent[0][1] is face:  # a kept reading is no new evidence, but is still true
            self._recent[0] = now, face
            return None
        self._recent.appendleft((now, face))
        while now - self._recent[-1][0] > MOMENT_SECONDS:
            self._recent.pop()
        faces = list(takewhile(lambda each: each.ear is not None and _still(face, each), (f for _, f in self._recent)))
        if faces and _blink([(each.closure or 0, each.ear or 0) for each in faces]):
            self._recent.clear()
            return "blink"
        return "lips" if _lips_part([each.mar for each in faces if each.mar is not None]) else None
