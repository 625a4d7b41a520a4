"""What has moved between two scene views. A change of exposure is no movement."""

import math
from collections.abc import Iterable

import numpy as np

from heedful.geometry import Box

from . import imaging
from .imaging import Image

FACE_WINDOW = 9  # pixels
ROOM_WINDOW = 17
EDGE = 4
FACE_POINTS = np.array([(x, y) for x in (0.3, 0.5, 0.7) for y in (0.3, 0.5, 0.7)], np.float32)
MIN_CHANGE = 5  # grey levels, above what is left of sensor noise after a blur
CHANGE_SHARE = 0.12  # of the region's brightness
SAME_LOOK = 0.5  # a correlation


def region(box: Box) -> tuple[slice, slice]:
    left, top = max(0, round(box.x)), max(0, round(box.y))
    return slice(top, max(top, round(box.y + box.height))), slice(left, max(left, round(box.x + box.width)))


def body(face: Box) -> Box:
    """Where the head and shoulders of a face's owner are."""
    return Box(face.centre[0] - 1.2 * face.size, face.y - 0.3 * face.size, 2.4 * face.size, 4 * face.size)


def _exposed_alike(before: Image, after: Image, where: tuple[slice, slice]) -> Image:
    gains = (before[where] + 1.0) / (after[where] + 1.0)
    return imaging.brighten(after, float(np.median(gains)) if gains.size else 1)


def _shift(before: Image, after: Image, points: Image, window: int) -> float:
    """The median, so that a hand across part of a face moves nothing."""
    steps = imaging.optical_flow(before, after, points, window)
    return math.hypot(*np.median(steps, axis=0)) if len(steps) else 0


def face_shift(before: Image, after: Image, box: Box) -> float:
    """In pixels."""
    points = (FACE_POINTS * box[2:] + box[:2]).astype(np.float32)
    return _shift(before, _exposed_alike(before, after, region(box)), points, FACE_WINDOW)


def room_shift(before: Image, after: Image, faces: Iterable[Box]) -> float:
    """The same for what lies around the people, which moves when the camera does."""
    room = np.zeros_like(before)
    room[EDGE:-EDGE, EDGE:-EDGE] = 255
    for face in faces:
        room[region(body(face))] = 0
    corners = imaging.corners(imaging.blur(before), room)
    return (
        0 if corners is None else _shift(before, _exposed_alike(before, after, np.s_[::8, ::8]), corners, ROOM_WINDOW)
    )


def correlation(first: Image, second: Image) -> float:
    """Pearson's, and 0 if either is flat."""
    spread = imaging.contrast(first) * imaging.contrast(second)
    return float(((first - first.mean()) * second).mean()) / spread if spread else 0


def looks_alike(before: Image, after: Image, box: Box) -> bool:
    old, new = before[region(box)], after[region(box)]
    return not old.size or correlation(old, new) > SAME_LOOK


def changed_share(before: Image, after: Image, box: Box) -> float:
    old = before[region(box)]
    new = _exposed_alike(before, after, np.s_[::8, ::8])[region(box)]
    if not old.size:
        return 1
    change = imaging.difference(imaging.blur(old), imaging.blur(new))
    return float((change > max(MIN_CHANGE, CHANGE_SHARE * old.mean())).mean())
