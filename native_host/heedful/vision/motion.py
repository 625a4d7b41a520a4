"""What has moved between two scene views. A change of exposure is no movement."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import Box

FACE_WINDOW, ROOM_WINDOW, EDGE = 9, 17, 4  # pixels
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


def _exposed_alike(before: MatLike, after: MatLike, where: tuple[slice, slice]) -> MatLike:
    gains = (before[where] + 1.0) / (after[where] + 1.0)
    return cv2.convertScaleAbs(after, alpha=float(np.median(gains)) if gains.size else 1)


def _shift(before: MatLike, after: MatLike, points: MatLike, window: int) -> float:
    """The median, so that a hand across part of a face moves nothing."""
    moved, followed, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(window, window), maxLevel=1
    )
    steps = (moved - points).reshape(-1, 2)[followed.ravel() > 0]
    return math.hypot(*np.median(steps, axis=0)) if len(steps) else 0


def face_shift(before: MatLike, after: MatLike, box: Box) -> float:
    """In pixels."""
    points = (FACE_POINTS * box[2:] + box[:2]).astype(np.float32)
    return _shift(before, _exposed_alike(before, after, region(box)), points, FACE_WINDOW)


def room_shift(before: MatLike, after: MatLike, faces: Iterable[Box]) -> float:
    """The same for what lies around the people, which moves when the camera does."""
    room = np.zeros_like(before)
    room[EDGE:-EDGE, EDGE:-EDGE] = 255
    for face in faces:
        room[region(body(face))] = 0
    corners = cv2.goodFeaturesToTrack(cv2.blur(before, (3, 3)), 30, 0.1, 8, mask=room, blockSize=7)
    return (
        0 if corners is None else _shift(before, _exposed_alike(before, after, np.s_[::8, ::8]), corners, ROOM_WINDOW)
    )


def looks_alike(before: MatLike, after: MatLike, box: Box) -> bool:
    old, new = before[region(box)], after[region(box)]
    return not old.size or bool(cv2.matchTemplate(old, new, cv2.TM_CCOEFF_NORMED)[0, 0] > SAME_LOOK)


def changed_share(before: MatLike, after: MatLike, box: Box) -> float:
    old, new = before[region(box)], _exposed_alike(before, after, np.s_[::8, ::8])[region(box)]
    if not old.size:
        return 1
    change = cv2.absdiff(cv2.blur(old, (3, 3)), cv2.blur(new, (3, 3)))
    return float((change > max(MIN_CHANGE, CHANGE_SHARE * old.mean())).mean())
