"""Faces that move but are nobody: one on a television, and one printed on the student's shirt."""

import numpy as np

from heedful.geometry import Box

from .imaging import Image

EDGE_STEP = 9  # grey levels, over two pixels
EDGE_SHARE = 0.75  # of a line's length must show that step
NEAREST_EDGE = 0.5  # from the face's centre, in its sizes
FARTHEST_EDGE = 3.2
SIDES_NEEDED = 3  # the student may hide one


def _edge(picture: Image, across: tuple[float, float], centre: float, size: float, way: int) -> float | None:
    """The farthest place, one way from the centre, where a straight edge runs right across. Rows are the way along."""
    near, far = (round(centre + way * size * reach) for reach in (NEAREST_EDGE, FARTHEST_EDGE))
    first = max(min(near, far), 0)
    last = max(near, far, 0)
    band = picture[first:last, max(round(across[0]), 0) : max(round(across[1]), 0)].astype(np.int16)
    if band.shape[0] < 3 or band.shape[1] < 3:
        return None
    straight = np.flatnonzero((abs(band[2:] - band[:-2]) > EDGE_STEP).mean(axis=1) >= EDGE_SHARE)
    return first + 1 + float(straight[-1 if way > 0 else 0]) if len(straight) else None


def screen_around(scene: Image, face: Box) -> Box | None:
    """The straight edges that enclose a face and cut off its body, if they do."""
    x, y = face.centre
    size = face.size
    bottom = _edge(scene, (x - 0.9 * size, x + 0.9 * size), y, size, 1)
    if bottom is None:
        return None
    top = _edge(scene, (x - 0.9 * size, x + 0.9 * size), y, size, -1)
    left, right = (_edge(scene.T, (y - 0.6 * size, y + 0.7 * size), x, size, way) for way in (-1, 1))
    if sum(side is not None for side in (bottom, top, left, right)) < SIDES_NEEDED:
        return None
    left = left or x - size
    right = right or x + size
    top = top or y - size
    return Box(left, top, right - left, bottom - top)


def on_chest(face: Box, wearer: Box) -> bool:
    across, down = (np.subtract(face.centre, wearer.centre) / wearer.size).tolist()
    return bool(abs(across) < 0.75 and down > 0.8 and face.size < 1.1 * wearer.size)
