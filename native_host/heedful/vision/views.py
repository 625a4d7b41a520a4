"""A view is a rectangle of the camera's frame, at the size that a network wants."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heedful.geometry import FACE_VIEW_MARGIN, FACE_VIEW_PIXELS, Box

from . import imaging
from .imaging import Image

SCENE_VIEW_PIXELS = 256  # on the longer side
GREY_FIRST = 6.5  # up to this many pixels for each of the view's, making all grey costs less than resizing in colour
UNTHREADED_PIXELS = 90_000  # to make more than this grey, OpenCV wakes threads that cost more than the work


class View(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    columns: int
    rows: int

    @classmethod
    def of_face(cls, box: Box) -> "View":
        side = max(2, round(box.size * FACE_VIEW_MARGIN))
        centre_x, centre_y = box.centre
        return cls(
            round(centre_x - side / 2), round(centre_y - side / 2), side, side, FACE_VIEW_PIXELS, FACE_VIEW_PIXELS
        )

    @classmethod
    def of_scene(cls, width: int, height: int) -> "View":
        scale = SCENE_VIEW_PIXELS / max(width, height)
        return cls(0, 0, width, height, max(1, round(width * scale)), max(1, round(height * scale)))

    def place_of(self, inner: "View") -> tuple[int, int, int, int]:
        """Left, top, columns and rows, in this view's pixels, of another at the same scale."""
        scale = self.columns / self.width
        return round((inner.x - self.x) * scale), round((inner.y - self.y) * scale), inner.columns, inner.rows

    def to_pixels(self, points: NDArray[np.float32]) -> NDArray[np.float32]:
        """Rows of x and y in the frame, as places in this view's pixels."""
        return (points - (self.x, self.y)) * (self.columns / self.width)

    def shift_to(self, other: "View") -> float:
        """As a share of this view's side."""
        return max(abs(other.x - self.x), abs(other.y - self.y), abs(other.width - self.width)) / self.width


def check_image(image: Any, depths: tuple[str, ...] = ("uint8",)) -> None:
    if not isinstance(image, np.ndarray):
        raise TypeError(f"an image must be a NumPy array, not {type(image).__name__}")
    if image.dtype != np.uint8 and image.dtype not in depths:
        raise ValueError(f"an image must hold {' or '.join(depths)}, not {image.dtype}")
    if image.size == 0 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError(f"an image must be height x width x 3 (BGR), or grey, not {image.shape}")


def _inside(image: Image, x: int, y: int, width: int, height: int) -> Image | None:
    part = image[y : y + height, x : x + width]
    return part if x >= 0 <= y and part.shape[:2] == (height, width) else None


def cut(image: Image, view: View) -> Image:
    x, y, width, height, columns, rows = view
    part = _inside(image, x, y, width, height)
    if part is None or width * height > GREY_FIRST * columns * rows:
        return imaging.to_grey(cut_in_colour(image, view))
    if width * height >= UNTHREADED_PIXELS:
        strip = max(1, UNTHREADED_PIXELS // width - 1)
        part = np.concatenate([imaging.to_grey(part[top : top + strip]) for top in range(0, height, strip)])
    return imaging.resize(imaging.to_grey(part), columns, rows)


def cut_in_colour(image: Image, view: View) -> Image:
    """The view's pixels; black where it reaches past the image, as on a browser's canvas."""
    x, y, width, height, columns, rows = view
    if (part := _inside(image, x, y, width, height)) is not None:
        return imaging.resize(part, columns, rows)
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, image.shape[1]), min(y + height, image.shape[0])
    part = image[top : max(top, bottom), left : max(left, right)]
    across, down = columns / width, rows / height
    first_column, last_column = round((left - x) * across), round((right - x) * across)
    first_row, last_row = round((top - y) * down), round((bottom - y) * down)
    pixels = np.zeros((rows, columns, *image.shape[2:]), np.uint8)
    if last_column > first_column and last_row > first_row:
        shrunk = imaging.resize(part, last_column - first_column, last_row - first_row)
        pixels[first_row:last_row, first_column:last_column] = shrunk.reshape(shrunk.shape[:2] + image.shape[2:])
    return pixels
