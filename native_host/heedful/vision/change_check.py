"""Comparing the eyes and mouth with how they looked, for far less than a reading, tells whether that still holds."""

import math
from typing import NamedTuple

from heedful.geometry import FACE_VIEW_PIXELS, INNER_LIPS, LEFT_EYE, RIGHT_EYE
from heedful.measurements import Face

from . import imaging
from .frames import Frame
from .imaging import Image
from .views import View


class Kind(NamedTuple):
    columns: int  # of the face's view
    rows: int
    allowed: float  # change, as a share of its contrast


EYE = Kind(18, 10, 0.25)  # on training portraits, a lid that falls a quarter of the way changes it by that much
MOUTH = Kind(24, 14, 0.45)


def _smooth(frame: Frame, patch: View) -> Image:
    return imaging.blur(frame.patch(patch))


class Part:
    def __init__(self, frame: Frame, scale: float, outline: list[list[float]], kind: Kind) -> None:
        x0, y0 = outline[0]
        x1, y1 = outline[len(outline) // 2]
        columns, rows, allowed = kind
        width, height = math.ceil(columns * scale), math.ceil(rows * scale)
        self._patch = View(round((x0 + x1 - width) / 2), round((y0 + y1 - height) / 2), width, height, columns, rows)
        self._pixels = _smooth(frame, self._patch)
        self._allowed = allowed * math.sqrt(columns * rows) * imaging.contrast(self._pixels)

    def same(self, frame: Frame) -> bool:
        return imaging.distance(_smooth(frame, self._patch), self._pixels) <= self._allowed


class ChangeCheck:
    """How one face looked when it was read."""

    def __init__(self, frame: Frame, view: View, face: Face) -> None:
        assert face.points is not None
        self.view = view
        self._scale = view.width / FACE_VIEW_PIXELS
        self._mouth = Part(frame, self._scale, face.points[INNER_LIPS].tolist(), MOUTH)
        self.renew_eyes(frame, face)

    def renew_eyes(self, frame: Frame, face: Face) -> None:
        assert face.points is not None
        self.face = face
        self._left = Part(frame, self._scale, face.points[LEFT_EYE].tolist(), EYE)
        self._right = Part(frame, self._scale, face.points[RIGHT_EYE].tolist(), EYE)

    def same_eyes(self, frame: Frame) -> bool:
        return self._left.same(frame) and self._right.same(frame)

    def same_mouth(self, frame: Frame) -> bool:
        return self._mouth.same(frame)
