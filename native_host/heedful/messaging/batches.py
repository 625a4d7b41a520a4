"""A batch of a steady face's views. Two frames in three carry only the eyes, since nothing else moves as quickly."""

import numpy as np
from cv2.typing import MatLike

from heedful.measurements import Face
from heedful.vision.eye_network import eye_band
from heedful.vision.views import View

from .messages import Look, Part

WHOLE_ONE_IN = 3  # the follower reads no more of them whole
EYE_MARGIN = 6  # of the view's pixels, for where the eyes may go during the batch


def eye_parts(view: View, face: Face, frames: int) -> dict[int, Part]:
    """By the frame's number. The last is always whole."""
    left, top, columns, rows = view.place_of(eye_band(face, view))
    left, right = max(left - EYE_MARGIN, 0), min(left + columns + EYE_MARGIN, view.columns)
    top, bottom = max(top - EYE_MARGIN, 0), min(top + rows + EYE_MARGIN, view.rows)
    if frames < WHOLE_ONE_IN or left >= right or top >= bottom:
        return {}
    return {
        index: (left, top, right - left, bottom - top) for index in range(frames) if (frames - 1 - index) % WHOLE_ONE_IN
    }


def parts_of(look: Look) -> list[Part]:
    return [look.parts.get(index, (0, 0, *look.face[4:])) for index in range(look.frames)] if look.face else []


def face_pictures(look: Look, contents: list[bytes]) -> list[MatLike]:
    """Each part is laid over the nearest whole frame."""
    parts = parts_of(look)
    given = [np.frombuffer(each, np.uint8).reshape(part[:1:-1]) for each, part in zip(contents, parts, strict=True)]
    whole, pictures = [index for index in range(len(parts)) if index not in look.parts], list[MatLike](given)
    for index, (left, top, columns, rows) in look.parts.items():
        pictures[index] = given[min(whole, key=lambda other: abs(other - index))].copy()
        pictures[index][top : top + rows, left : left + columns] = given[index]
    return pictures
