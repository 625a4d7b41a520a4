"""A blink that no photograph gives: open, shut and open again within a moment, while the head keeps still."""

import math
from collections import deque

from heedful.measurements import Face

BLINK_SECONDS = 0.9  # from open to open
OPEN_CLOSURE, SHUT_CLOSURE = 0.25, 0.6
SHUT_SHARE = 0.5  # of the eye's height before and after
STILL_SHIFT, STILL_DEGREES = 0.05, 7  # moving a picture blurs its eyes, and tilting it narrows them


def _still(face: Face, other: Face) -> bool:
    shift = math.dist(face.box, other.box) / face.box.size
    return shift < STILL_SHIFT and math.dist((face.yaw, face.pitch), (other.yaw, other.pitch)) < STILL_DEGREES


class Blinks:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, Face]] = deque()

    def step(self, now: float, face: Face) -> bool:
        """Whether a blink has just ended."""
        self._recent.append((now, face))
        while now - self._recent[0][0] > BLINK_SECONDS:
            self._recent.popleft()
        if face.ear is None or face.closure is None or face.closure > OPEN_CLOSURE:
            return False
        lowest = math.inf
        for _, earlier in reversed(self._recent):
            if earlier.ear is None or earlier.closure is None or not _still(face, earlier):
                return False
            if earlier.closure >= SHUT_CLOSURE:
                lowest = min(lowest, earlier.ear)
            elif earlier.closure <= OPEN_CLOSURE and lowest < SHUT_SHARE * min(face.ear, earlier.ear):
                self._recent.clear()
                return True
        return False
