"""A glance at the eyes and mouth, which costs far less than a reading, tells whether the last reading still holds."""

import math

import cv2
from cv2.typing import MatLike

from heedful.geometry import FACE_VIEW_PIXELS, INNER_LIPS, LEFT_EYE, RIGHT_EYE
from heedful.measurements import Face

from .frames import Frame
from .views import View

# Each part's points, its width and height in the view's pixels, and the change that it is allowed, as a share of its
# contrast. On training portraits, a lid that falls a quarter of the way changes an eye by that much.
PARTS = ((LEFT_EYE, 18, 10, 0.25), (RIGHT_EYE, 18, 10, 0.25), (INNER_LIPS, 24, 14, 0.45))


def _smooth(pixels: MatLike) -> MatLike:
    return cv2.blur(pixels, (3, 3))


class Glance:
    """How one face looked when it was read."""

    def __init__(self, frame: Frame, view: View, face: Face) -> None:
        assert face.points is not None
        self.view, self.face = view, face
        self.stirred = False  # whether any pixel has differed since, if only by noise
        self._parts: list[tuple[View, MatLike, float]] = []
        points, scale = face.points.tolist(), view.width / FACE_VIEW_PIXELS
        for part, columns, rows, allowed in PARTS:
            (x0, y0), (x1, y1) = points[part.start], points[(part.start + part.stop) // 2]  # its corners
            width, height = math.ceil(columns * scale), math.ceil(rows * scale)
            patch = View(round((x0 + x1 - width) / 2), round((y0 + y1 - height) / 2), width, height, columns, rows)
            pixels = _smooth(frame.patch(patch))
            self._parts.append((patch, pixels, allowed * math.sqrt(columns * rows) * cv2.meanStdDev(pixels)[1].item()))

    def matches(self, frame: Frame) -> bool:
        for patch, before, allowed in self._parts:
            change = cv2.norm(_smooth(frame.patch(patch)), before)
            self.stirred |= change > 0
            if change > allowed:
                return False
        return True
