"""The face network: one small view of a face to its pose, eyes and mouth."""

import math
from pathlib import Path

from cv2.typing import MatLike

from heedful.geometry import INNER_LIPS, LEFT_EYE, RIGHT_EYE, Box, euler_degrees
from heedful.measurements import Face

from .runtime import load_network
from .views import View

FAR_EYE_HIDDEN_YAW = 35  # the nose is in its way
PROFILE_YAW = 60  # the teacher gave no outlines past this
MIN_FACE_PIXELS = 36  # below this, the gap between the lids is under a pixel


def aspect_ratio(outline: list[list[float]]) -> float:
    half = len(outline) // 2
    heights = math.dist(outline[1], outline[-1]) + math.dist(outline[half - 1], outline[half + 1])
    return heights / (2 * math.dist(outline[0], outline[half]) + 1e-9)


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
        self._session = load_network("face", models, "view")

    def read(self, view: View, pixels: MatLike, detail: float = 1) -> Face:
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
        closure = ear = mar = None
        if abs(yaw) < PROFILE_YAW and box.size * detail >= MIN_FACE_PIXELS:
            outlines = points.tolist()
            left_closed, left_seen, right_closed, right_seen = numbers[14:18]
            eyes = []
            if left_seen >= 0.5 and -yaw < FAR_EYE_HIDDEN_YAW:
                eyes.append((left_closed, aspect_ratio(outlines[LEFT_EYE])))
            if right_seen >= 0.5 and yaw < FAR_EYE_HIDDEN_YAW:
                eyes.append((right_closed, aspect_ratio(outlines[RIGHT_EYE])))
            if eyes:
                closure, ear = (eyes[0][0] + eyes[-1][0]) / 2, (eyes[0][1] + eyes[-1][1]) / 2
            if mouth_seen >= 0.5 > masked:
                mar = aspect_ratio(outlines[INNER_LIPS])
        points *= half
        points += (view.x + half, view.y + half)
        pose_error = min(math.degrees(math.exp(log_pose_error)), 180)
        return Face(box, confidence, yaw, pitch, roll, pose_error, masked, closure, ear, mar, points)
