"""The face network: one small view of a face to its box, pose, mouth and points."""

import math
from pathlib import Path

from cv2.typing import MatLike

from heedful.geometry import INNER_LIPS, Box, aspect_ratio, euler_degrees
from heedful.measurements import Face

from .eye_network import EyeNetwork
from .runtime import load_network
from .views import View

PROFILE_YAW = 60  # the teacher gave no outlines past this
MIN_FACE_PIXELS = 36  # below this, the gap between the lids is under a pixel


def pose_from_axes(axes: list[float]) -> tuple[float, float, float]:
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

    def read(self, view: View, pixels: MatLike, detail: float = 1, *, eyes: bool = True) -> Face:
        """`detail` is the share of the frame's resolution that the pixels were cut from."""
        outputs, points = self._session.run(("numbers", "points"), {"view": pixels})
        numbers = outputs.tolist()
        across, down, log_width, log_height = numbers[:4]
        log_pose_error, confidence, masked, mouth_seen = numbers[10:14]
        half = view.width / 2
        box = Box.around(
            view.x + half * (1 + across),
            view.y + half * (1 + down),
            view.width * math.exp(log_width),
            view.width * math.exp(log_height),
        )
        yaw, pitch, roll = pose_from_axes(numbers[4:10])
        clear = abs(yaw) < PROFILE_YAW and box.size * detail >= MIN_FACE_PIXELS
        mar = aspect_ratio(points[INNER_LIPS].tolist()) if clear and mouth_seen >= 0.5 > masked else None
        points *= half
        points += (view.x + half, view.y + half)
        pose_error = min(math.degrees(math.exp(log_pose_error)), 180)
        face = Face(box, confidence, yaw, pitch, roll, pose_error, masked, mar=mar, points=points)
        if clear and eyes:
            self.eyes.read(face, view, pixels)
        return face
