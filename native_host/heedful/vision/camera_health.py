"""Signs that the camera, not the student, is the reason for what the networks see."""

from typing import Literal

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import Box

from .motion import region

THUMBNAIL = (32, 24)
DARK_BRIGHTEST = 28  # grey levels; a lit room dimmed to a quarter is brighter somewhere
DARK_MEAN = 14
COVERED_DETAIL = 2.5  # mean Laplacian at 16x12; a finger or a shutter leaves a smooth wash
DIM_FACE = 40
BACKLIT_SHARE = 0.3  # the face's brightness over that of the brightest fifth of the room
CHANGED_SHARE = 0.1  # of the room's brightness, in any one cell
MOVED_LIKENESS = 0.5
MOVED_CONTRAST = 6  # a bare wall says nothing about movement


def thumbnail(scene: MatLike) -> MatLike:
    return cv2.resize(scene, THUMBNAIL, interpolation=cv2.INTER_AREA)


def dark_or_covered(small: MatLike) -> bool:
    halved = cv2.resize(small.astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    detail = cv2.mean(abs(cv2.Laplacian(halved, -1)[1:-1, 1:-1]))[0]
    return cv2.minMaxLoc(small)[1] < DARK_BRIGHTEST or cv2.mean(small)[0] < DARK_MEAN or detail < COVERED_DETAIL


def light_hint(scene: MatLike, face: MatLike | None) -> Literal["dim", "backlit"] | None:
    """`face` is a face view, whose middle is the face itself."""
    level = scene.mean() if face is None else face[32:96, 40:88].mean()
    if face is not None and level < BACKLIT_SHARE * np.percentile(scene, 80):
        return "backlit"
    return "dim" if level < DIM_FACE else None


def moved(before: MatLike, after: MatLike) -> bool:
    """Whether the room changed on both sides of the student."""
    if cv2.norm(before[:16, :6], after[:16, :6], cv2.NORM_INF) < MOVED_CONTRAST:  # as it nearly always is
        return False
    for side in (np.s_[:16, :6], np.s_[:16, -6:]):
        if cv2.matchTemplate(before[side], after[side], cv2.TM_CCOEFF_NORMED)[0, 0] > MOVED_LIKENESS:
            return False
        if max(before[side].std(), after[side].std()) < MOVED_CONTRAST:
            return False
    return True


def changed_outside(before: MatLike, after: MatLike, box: Box, size: tuple[int, int]) -> bool:
    """For thumbnails of frames of that size."""
    change, across, down = cv2.absdiff(before, after), THUMBNAIL[0] / size[0], THUMBNAIL[1] / size[1]
    change[region(Box(box.x * across, box.y * down, box.width * across, box.height * down))] = 0
    return cv2.minMaxLoc(change)[1] > 3 + CHANGED_SHARE * cv2.mean(before)[0]


class Stillness:
    """How long a view has been the same, bit for bit. A live sensor never repeats itself for long."""

    def __init__(self) -> None:
        self._pixels, self._since = b"", 0.0

    def seconds(self, now: float, pixels: MatLike) -> float:
        content = pixels.tobytes()
        if content != self._pixels:
            self._pixels, self._since = content, now
        return now - self._since
