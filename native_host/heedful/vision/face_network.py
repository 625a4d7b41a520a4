"""The face network: one small view of a face to its box, pose, mouth and points."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from heedful.geometry import INNER_LIPS, Box, aspect_ratio, euler_degrees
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


def pose_from_axes(axes: Sequence[float]) -> tuple[float, float, float]:
    """Yaw, pitch and roll from the head's rough z and y axes, given as steps from a frontal head's."""
    zx, zy, zz, yx, yy, yz = axes
    zz, yy = zz + 1, yy + 1
    length = math.hypot(zx, zy, zz)
    zx, zy, zz = zx / length, zy / length, zz / length
    xx, xy, xz = yy * zz - yz * zy, yz * zx - yx * zz, yx * zy - yy * zx
    return euler_degrees(((xx, zy * xz - zz * xy, zx), (xy, 0, zy), (xz, 0, zz)))


class FaceNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session, self.eyes = load_network("face", models, "view"), EyeNetwork(models)

    def read(self, view: View, pixels: Image, detail: float = 1, *, eyes: bool = True) -> Face:
        """`detail` is the share of the frame's resolution that the pixels were cut from."""
        outputs, points = self._session.run(("numbers", "points"), {"view": pixels})
        numbers = Numbers._make(outputs.tolist())
        half = view.width / 2
        box = Box.around(
            view.x + half * (1 + numbers.across),
            view.y + half * (1 + numbers.down),
            view.width * math.exp(numbers.log_width),
            view.width * math.exp(numbers.log_height),
        )
        yaw, pitch, roll = pose_from_axes(numbers.axes)
        clear = abs(yaw) < PROFILE_YAW and box.size * detail >= MIN_FACE_PIXELS
        mouth_seen = clear and numbers.mouth_seen_chance >= 0.5 and numbers.mask_chance < 0.5
        mar = aspect_ratio(points[INNER_LIPS].tolist()) if mouth_seen else None
        points *= half
        points += (view.x + half, view.y + half)
        pose_error = min(math.degrees(math.exp(numbers.log_pose_error)), 180)
        face = Face(box, numbers.face_chance, yaw, pitch, roll, pose_error, numbers.mask_chance, mar=mar, points=points)
        if clear and eyes:
            self.eyes.read(face, view, pixels)
        return face
