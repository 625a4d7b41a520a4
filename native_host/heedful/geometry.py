"""Conventions that the networks, their training and their users share.

Image axes are x to the right, y down and z away from the camera.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

MAX_IMAGE_PIXELS = 200_000_000
FACE_VIEW_PIXELS = 128
FACE_VIEW_MARGIN = 1.3  # a face view's side, over the longer side of the face's box
EYE_PIXELS = 32
EYE_SIDE = 0.27  # of the face view's side
DB_NET_PIXELS = 64
IDENTITY_PIXELS = 112
POSE_METHODS = ("network", "db_net", "pnp")

# The face network's points. "Left" is the image's left.
LEFT_EYE = slice(0, 6)  # outer corner, upper lid twice, inner corner, lower lid twice
RIGHT_EYE = slice(6, 12)
INNER_LIPS = slice(12, 20)  # left corner, upper lip three times, right corner, lower lip three times
BROWS = slice(20, 24)  # left to right
NOSE_WINGS = slice(24, 26)
MOUTH_CORNERS = slice(26, 28)
LOWER_LIP, CHIN, NOSE_TIP = 28, 29, 30
POINT_COUNT = 31


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre_x: float, centre_y: float, width: float, height: float) -> "Box":
        return cls(centre_x - width / 2, centre_y - height / 2, width, height)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    def scaled(self, factor: float) -> "Box":
        return Box(self.x * factor, self.y * factor, self.width * factor, self.height * factor)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies inside the other."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0) / min(self.width * self.height, other.width * other.height)


def aspect_ratio(outline: Sequence[Sequence[float]]) -> float:
    half = len(outline) // 2
    heights = math.dist(outline[1], outline[-1]) + math.dist(outline[half - 1], outline[half + 1])
    return heights / (2 * math.dist(outline[0], outline[half]) + 1e-9)


def euler_degrees(rotation: Sequence[Sequence[float]]) -> tuple[float, float, float]:
    """Yaw, pitch and roll of Rx(-pitch) Ry(-yaw) Rz(roll), which is the order of AFLW2000."""
    yaw = -math.asin(max(-1.0, min(1.0, rotation[0][2])))
    pitch = math.atan2(rotation[1][2], rotation[2][2])
    roll = math.atan2(-rotation[0][1], rotation[0][0])
    return math.degrees(yaw), math.degrees(pitch), math.degrees(roll)


def gaze_degrees(direction: complex) -> tuple[float, float]:
    """Yaw and pitch of a unit vector that leaves the face, given by its parts to the image's right and upwards."""
    towards_camera = math.sqrt(max(0, 1 - abs(direction) ** 2))
    yaw = math.atan2(direction.real, towards_camera)
    pitch = math.asin(max(-1.0, min(1.0, direction.imag)))
    return math.degrees(yaw), math.degrees(pitch)


def gaze_direction(yaw: float, pitch: float) -> complex:
    """The reverse of `gaze_degrees`."""
    return complex(math.cos(math.radians(pitch)) * math.sin(math.radians(yaw)), math.sin(math.radians(pitch)))
