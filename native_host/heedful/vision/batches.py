"""A batch of views, as it is asked of a browser and as it comes back.

Of a steady face, two frames in three carry only the eyes, since nothing else moves as quickly.
"""

from typing import NamedTuple

import numpy as np

from heedful.errors import HeedfulError
from heedful.measurements import Face

from .eye_network import eye_band
from .frames import DeliveredViews
from .imaging import Image
from .views import View

WHOLE_ONE_IN = 3  # the follower reads no more of them whole
EYE_MARGIN = 6  # of the view's pixels, for where the eyes may go during the batch


class Part(NamedTuple):
    """Of a view's pixels."""

    left: int
    top: int
    columns: int
    rows: int


class BatchRequest(NamedTuple):
    start: float
    frames: int
    interval: float  # seconds between them
    face: View | None
    scene: View | None  # of the last frame
    portrait: bool  # the last frame's face in colour too
    parts: dict[int, Part]  # by a frame's number: all that is wanted of its face

    def face_parts(self) -> list[Part]:
        if not self.face:
            return []
        whole = Part(0, 0, self.face.columns, self.face.rows)
        return [self.parts.get(index, whole) for index in range(self.frames)]


class Batch(NamedTuple):
    size: tuple[int, int]  # of the camera's frame; (0, 0) if there was no picture
    faces: list[bytes]
    scene: bytes | None = None
    portrait: bytes | None = None


def eye_parts(view: View, face: Face, frames: int) -> dict[int, Part]:
    """By the frame's number. The last is always whole."""
    left, top, columns, rows = view.place_of(eye_band(face, view))
    left, right = max(left - EYE_MARGIN, 0), min(left + columns + EYE_MARGIN, view.columns)
    top, bottom = max(top - EYE_MARGIN, 0), min(top + rows + EYE_MARGIN, view.rows)
    if frames < WHOLE_ONE_IN or left >= right or top >= bottom:
        return {}
    eyes = Part(left, top, right - left, bottom - top)
    return {index: eyes for index in range(frames) if (frames - 1 - index) % WHOLE_ONE_IN}


def unpack(request: BatchRequest, batch: Batch) -> list[DeliveredViews]:
    """A frame for each that was asked for. The last has the scene and the portrait."""
    face = request.face
    pixels = [{face: picture} for picture in _face_pictures(request, batch.faces)] if face else [{}]
    if scene := request.scene:
        pixels[-1][scene] = _picture(batch.scene, scene.rows, scene.columns)
    frames = [DeliveredViews(batch.size, face, each) for each in pixels]
    if face and request.portrait:
        frames[-1] = frames[-1]._replace(colour=_picture(batch.portrait, face.rows, face.columns, 3))
    return frames


def _wrong_size() -> HeedfulError:
    return HeedfulError("The views are not of the sizes that were asked for.", "malformed")


def _picture(content: bytes | None, *shape: int) -> Image:
    try:
        return np.frombuffer(content or b"", np.uint8).reshape(shape)
    except ValueError:
        raise _wrong_size() from None


def _face_pictures(request: BatchRequest, contents: list[bytes]) -> list[Image]:
    """Each part is laid over the nearest whole frame."""
    parts = request.face_parts()
    if len(contents) != len(parts):
        raise _wrong_size()
    given = [_picture(content, part.rows, part.columns) for content, part in zip(contents, parts, strict=True)]
    whole = [index for index in range(len(parts)) if index not in request.parts]
    pictures = list(given)
    for index, (left, top, columns, rows) in request.parts.items():
        pictures[index] = given[min(whole, key=lambda other: abs(other - index))].copy()
        pictures[index][top : top + rows, left : left + columns] = given[index]
    return pictures
