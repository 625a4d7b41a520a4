"""A face, upright and at one size, with its eyes, nose and mouth where the identity network expects them."""

import math

import numpy as np
from numpy.typing import NDArray

from heedful.geometry import IDENTITY_PIXELS, LEFT_EYE, MOUTH_CORNERS, NOSE_TIP, RIGHT_EYE

from . import imaging
from .imaging import Image

# Eyes, nose and mouth corners in the crop: the layout that face embeddings commonly use.
TEMPLATE = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])


def five_points(points: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.vstack(
        [points[LEFT_EYE].mean(axis=0), points[RIGHT_EYE].mean(axis=0), points[NOSE_TIP], points[MOUTH_CORNERS]]
    )


def onto_template(five: NDArray[np.float32]) -> NDArray[np.float64]:
    """The 2x3 turn, zoom and shift of least squared error. As complex numbers, it is a straight-line fit."""
    turn, shift = np.polyfit(five @ (1, 1j), TEMPLATE @ (1, 1j), 1)
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def aligned(image: Image, five: NDArray[np.float32], margin: int = 0) -> Image:
    mapping = onto_template(five)
    mapping[:, 2] += margin
    # A warp only samples, so a large face is cut at a multiple of the size and then averaged down.
    multiple = max(1, min(8, round(1 / math.hypot(*mapping[0, :2]))))
    mapping *= multiple
    mapping[:, 2] += (mapping[:, 0] + mapping[:, 1] - 1) / 2  # we count from a pixel's corner, OpenCV from its centre
    side = IDENTITY_PIXELS + 2 * margin
    to_source = np.linalg.inv(np.vstack([mapping, (0, 0, 1)]))[:2]
    return imaging.shrink(imaging.warp(image, to_source, side * multiple), side, side)
