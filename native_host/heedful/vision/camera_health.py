"""Signs that the camera, not the student, is the reason for what the networks see."""

from collections.abc import Iterable

import numpy as np

from heedful.geometry import Box
from heedful.measurements import Light

from . import imaging
from .imaging import Image
from .motion import correlation, region

THUMBNAIL = (32, 24)
DARK_BRIGHTEST = 28  # grey levels; a lit room dimmed to a quarter is brighter somewhere
DARK_MEAN = 14
COVERED_DETAIL = 2.5  # mean Laplacian at 16x12; a finger or a shutter leaves a smooth wash
DIM_FACE = 40
BACKLIT_SHARE = 0.3  # the face's brightness over that of the brightest fifth of the room
CHANGED_SHARE = 0.1  # of the room's brightness, in any one cell
MOVED_LIKENESS = 0.5
MOVED_CONTRAST = 6  # a bare wall says nothing about movement


def _mean(small: Image) -> float:
    return float(small.sum()) / small.size  # in a third of the time of NumPy's own


def thumbnail(scene: Image) -> Image:
    return imaging.shrink(scene, *THUMBNAIL)


def dark_or_covered(small: Image) -> bool:
    halved = imaging.halve(small.astype(np.float32))
    neighbours = halved[:-2, 1:-1] + halved[2:, 1:-1] + halved[1:-1, :-2] + halved[1:-1, 2:]
    detail = _mean(abs(neighbours - 4 * halved[1:-1, 1:-1]))
    return bool(small.max() < DARK_BRIGHTEST or _mean(halved) < DARK_MEAN or detail < COVERED_DETAIL)


def light_hint(scene: Image, face: Image | None) -> Light | None:
    """`face` is a face view, whose middle is the face itself."""
    level = scene.mean() if face is None else face[32:96, 40:88].mean()
    if face is not None and level < BACKLIT_SHARE * np.percentile(scene, 80):
        return "backlit"
    return "dim" if level < DIM_FACE else None


def moved(before: Image, after: Image) -> bool:
    """Whether the room changed on both sides of the student."""
    if imaging.difference(before[:16, :6], after[:16, :6]).max() < MOVED_CONTRAST:  # as it nearly always is
        return False
    for side in (np.s_[:16, :6], np.s_[:16, -6:]):
        if correlation(before[side], after[side]) > MOVED_LIKENESS:
            return False
        if max(before[side].std(), after[side].std()) < MOVED_CONTRAST:
            return False
    return True


def changed_outside(before: Image, after: Image, boxes: Iterable[Box], size: tuple[int, int]) -> bool:
    """For thumbnails of frames of that size."""
    change = imaging.difference(before, after)
    across = THUMBNAIL[0] / size[0]
    down = THUMBNAIL[1] / size[1]
    for box in boxes:
        change[region(Box(box.x * across, box.y * down, box.width * across, box.height * down))] = 0
    return bool(change.max() > 3 + CHANGED_SHARE * _mean(before))


class Stillness:
    """How long a view has been the same, bit for bit. A live sensor never repeats itself for long."""

    def __init__(self) -> None:
        self._pixels = b""
        self._since = 0.0

    def seconds(self, now: float, pixels: Image) -> float:
        content = pixels.tobytes()
        if content != self._pixels:
            self._pixels = content
            self._since = now
        return now - self._since
