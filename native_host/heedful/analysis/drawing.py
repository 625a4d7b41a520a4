"""What the networks saw, drawn on the picture."""

import itertools
import math

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import INNER_LIPS, LEFT_EYE, RIGHT_EYE
from heedful.measurements import Face, Reading

GREEN, YELLOW, BLUE, WHITE, BLACK = (80, 220, 80), (60, 220, 255), (255, 170, 60), (255, 255, 255), (0, 0, 0)
SUBPIXEL_BITS = 4
CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
EDGES = [pair for pair in itertools.combinations(range(8), 2) if abs(CORNERS[pair[0]] - CORNERS[pair[1]]).sum() == 2]


def _outline(image: MatLike, points: MatLike, colour: tuple[int, int, int], thickness: int) -> None:
    fixed = np.round((points - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(image, [fixed], True, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)


def draw_face(image: MatLike, face: Face) -> None:
    """A cube that turns with the head, and the outlines of the eyes and lips where they can be seen."""
    thickness = math.ceil(face.box.size / 250)
    x, y, z = (cv2.Rodrigues(np.radians(turn))[0] for turn in np.diag([-face.pitch, -face.yaw, float(face.roll)]))
    cube = (CORNERS * face.box.size * 0.45 @ (x @ y @ z).T)[:, :2] + face.box.centre
    for first, second in EDGES:
        in_front = CORNERS[first, 2] == CORNERS[second, 2] == -1
        _outline(image, cube[[first, second]], GREEN if in_front else BLUE, thickness)
    for part, measure in ((LEFT_EYE, face.ear), (RIGHT_EYE, face.ear), (INNER_LIPS, face.mar)):
        if face.points is not None and measure is not None:
            _outline(image, face.points[part], YELLOW, thickness)


def draw_reading(image: MatLike, reading: Reading) -> None:
    if reading.face:
        draw_face(image, reading.face)
    label = reading.state if reading.score is None else f"{reading.state} {reading.score:.0f}"
    scale = max(0.4, image.shape[1] / 900)
    (width, height), margin = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)[0], round(10 * scale)
    cv2.rectangle(image, (0, 0), (width + 2 * margin, height + 2 * margin), BLACK, -1)
    cv2.putText(image, label, (margin, height + margin), cv2.FONT_HERSHEY_SIMPLEX, scale, WHITE, 1, cv2.LINE_AA)
