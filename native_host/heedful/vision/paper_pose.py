"""The papers' two ways to a head pose, which can stand in for the face network's own."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import DB_NET_PIXELS, POSE_METHODS, euler_degrees
from heedful.measurements import Face

from .runtime import load_network
from .views import View

# Brow ends, eye corners, nose wings, mouth corners, lower lip and chin: the fatigue paper's fourteen.
PNP_POINTS = [20, 21, 22, 23, 0, 3, 9, 6, 24, 25, 26, 27, 28, 29]
# Their places on a mean head, in face sizes: the least-squares fit to our training faces' points and rotations.
MEAN_HEAD = np.array(
    [
        [-0.314, -0.249, 0.114],
        [-0.082, -0.292, -0.045],
        [0.082, -0.292, -0.045],
        [0.314, -0.249, 0.114],
        [-0.247, -0.163, 0.076],
        [-0.097, -0.157, 0.024],
        [0.097, -0.157, 0.024],
        [0.247, -0.163, 0.076],
        [-0.096, 0.071, -0.065],
        [0.096, 0.071, -0.065],
        [-0.141, 0.209, 0.013],
        [0.141, 0.209, 0.013],
        [0.0, 0.289, -0.065],
        [0.0, 0.458, 0.003],
    ]
)
DISTANCE = 6.0  # in face sizes, with the camera aimed at the face


def pose_from_points(face: Face) -> tuple[float, float, float]:
    assert face.points is not None
    seen = (face.points[PNP_POINTS] - face.box.centre) / (DISTANCE * face.box.size)
    frontal = np.zeros((3, 1)), np.array([[0], [0], [DISTANCE]])
    _, turn, _ = cv2.solvePnP(MEAN_HEAD, seen, np.eye(3), np.zeros(4), *frontal, useExtrinsicGuess=True)
    return euler_degrees(cv2.Rodrigues(turn)[0].tolist())


class DbNet:
    def __init__(self, models: Path | None) -> None:
        self._session = load_network("db_net", models, "crop")

    def pose(self, image: MatLike, face: Face) -> tuple[float, float, float]:
        x, y, side = View.of_face(face.box)[:3]
        scale = 2 * DB_NET_PIXELS / side
        doubled = cv2.warpAffine(
            image, np.array([[scale, 0, -scale * x], [0, scale, -scale * y]]), (2 * DB_NET_PIXELS,) * 2
        )
        crop = cv2.resize(doubled, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        colour = cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR) if crop.ndim == 2 else np.ascontiguousarray(crop[..., :3])
        yaw, pitch, roll = self._session.run(None, {"crop": colour})[0].tolist()
        return yaw, pitch, roll


def pose_method(name: str, models: Path | None) -> Callable[[MatLike, Face], tuple[float, float, float]]:
    if name not in POSE_METHODS:
        raise ValueError(f"pose must be one of {', '.join(POSE_METHODS)}, not {name!r}")
    return DbNet(models).pose if name == "db_net" else lambda _, face: pose_from_points(face)
