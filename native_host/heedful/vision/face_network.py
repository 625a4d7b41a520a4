"""The face network: one small view of a face to its box, pose, mouth and points."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from heedful.geometry import INNER_LIPS, LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE, Box, aspect_ratio, euler_degrees
from heedful.measurements import Face

from .eye_network import EyeNetwork
from .imaging import Image
from .runtime import load_network
from .views import View

PROFILE_YAW = 60  # the teacher gave no outlines past this
MIN_FACE_PIXELS = 36  # below this, the gap between the lids is under a pixel


class Numbers(NamedTuple):
    """The network's `numbers`, in their order. Places are from the view's centre, in halves of its side."""

    across: float
    down: float
    log_width: float
    log_height: float
    nose_x: float  # the head's z axis and then its y axis, as steps from a frontal head's
    nose_y: float
    nose_z: float
    chin_x: float
    chin_y: float
    chin_z: float
    log_pose_error: float  # in radians
    face_chance: float
    mask_chance: float
    mouth_seen_chance: float

    @property
    def axes(self) -> tuple[float, ...]:
        return self.nose_x, self.nose_y, self.nose_z, self.chin_x, self.chin_y, self.chin_z

    def turned(self, turns: int) -> "Numbers":
        """As they are once the view has been turned clockwise by that many quarters."""
        spin = 1j**turns
        centre = spin * complex(self.across, self.down)
        nose = spin * complex(self.nose_x, self.nose_y)
        chin = spin * complex(self.chin_x, self.chin_y + 1)
        log_width, log_height = (self.log_height, self.log_width) if turns % 2 else (self.log_width, self.log_height)
        return self._replace(
            across=centre.real,
            down=centre.imag,
            log_width=log_width,
            log_height=log_height,
            nose_x=nose.real,
            nose_y=nose.imag,
            chin_x=chin.real,
            chin_y=chin.imag - 1,
        )


def pose_from_axes(axes: Sequence[float]) -> tuple[float, float, float]:
    """Yaw, pitch and roll from the head's rough z and y axes, given as steps from a frontal head's."""
    zx, zy, zz, yx, yy, yz = axes
    zz, yy = zz + 1, yy + 1
    length = math.hypot(zx, zy, zz)
    zx, zy, zz = zx / length, zy / length, zz / length
    xx, xy, xz = yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx
    return euler_degrees(((xx, zy * xz - zz * xy, zx), (xy, 0, zy), (xz, 0, zz)))


def _measure_mouth(face: Face, points: list[list[float]]) -> None:
    left_outer, _, _, left_inner, _, _ = points[LEFT_EYE]
    right_outer, _, _, right_inner, _, _ = points[RIGHT_EYE]
    between_eyes = (math.dist(left_outer, right_outer) + math.dist(left_inner, right_inner)) / 2
    face.mar = aspect_ratio(points[INNER_LIPS])
    face.mouth_width = math.dist(*points[MOUTH_CORNERS]) / (between_eyes + 1e-9)


class FaceNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("face", models, "view")
        self.eyes = EyeNetwork(models)

    def read(self, view: View, pixels: Image, detail: float = 1, *, eyes: bool = True, turns: int = 0) -> Face:
        """`detail` is the share of the frame's resolution that the pixels were cut from.

        `turns` is how many quarter turns clockwise the head is expected to lie at; the network knows upright best.
        """
        upright = np.ascontiguousarray(np.rot90(pixels, turns)) if turns else pixels
        outputs, points = self._session.run(("numbers", "points"), {"view": upright})
        numbers = Numbers._make(outputs.tolist())
        places = points.view(np.complex64)[:, 0]
        if turns:
            numbers = numbers.turned(turns)
            places *= 1j**turns
        half = view.width / 2
        box = Box.around(
            view.x + half * (1 + numbers.across),
            view.y + half * (1 + numbers.down),
            view.width * math.exp(numbers.log_width),
            view.width * math.exp(numbers.log_height),
        )
        yaw, pitch, roll = pose_from_axes(numbers.axes)
        pose_error = min(math.degrees(math.exp(numbers.log_pose_error)), 180)
        places *= half
        places += complex(view.x + half, view.y + half)
        face = Face(box, numbers.face_chance, yaw, pitch, roll, pose_error, numbers.mask_chance, points=points)
        if abs(yaw) >= PROFILE_YAW or box.size * detail < MIN_FACE_PIXELS:
            return face
        if numbers.mouth_seen_chance >= 0.5 and not face.masked:
            _measure_mouth(face, points.tolist())
        if eyes:
            self.eyes.read(face, view, pixels)
        return face
