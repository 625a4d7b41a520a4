"""What the networks saw, drawn on the picture."""

import itertools
import math

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.measurements import Face, Reading

from .room import Sighting

GREEN, YELLOW, BLUE, WHITE, BLACK = (80, 220, 80), (60, 220, 255), (255, 170, 60), (255, 255, 255), (0, 0, 0)
PINK = (200, 80, 255)
SUBPIXEL_BITS = 4
CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
EDGES = [pair for pair in itertools.combinations(range(8), 2) if abs(CORNERS[pair[0]] - CORNERS[pair[1]]).sum() == 2]


def _outline(image: MatLike, points: MatLike, colour: tuple[int, int, int], thickness: int) -> None:
    fixed = np.round((points - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(image, [fixed], True, colour, thickness, cv2.LINE_AA, SUBPIXEL_BITS)


def draw_face(image: MatLike, face: Face) -> None:
    """A cube that turns with the head, the outlines of the eyes and lips, and where the eyes point."""
    thickness = math.ceil(face.box.size / 250)
    x, y, z = (cv2.Rodrigues(np.radians(turn))[0] for turn in np.diag([-face.pitch, -face.yaw, float(face.roll)]))
    cube = (CORNERS * face.box.size * 0.45 @ (x @ y @ z).T)[:, :2] + face.box.centre
    for first, second in EDGES:
        in_front = CORNERS[first, 2] == CORNERS[second, 2] == -1
        _outline(image, cube[[first, second]], GREEN if in_front else BLUE, thickness)
    for outline in face.outlines():
        _outline(image, outline, YELLOW, thickness)
    for line in face.lines_of_sight():
        _outline(image, line, PINK, thickness)


def _caption(image: MatLike, label: str) -> None:
    scale = max(0.4, image.shape[1] / 900)
    width, height = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)[0]
    margin = round(10 * scale)
    cv2.rectangle(image, (0, 0), (width + 2 * margin, height + 2 * margin), BLACK, -1)
    cv2.putText(image, label, (margin, height + margin), cv2.FONT_HERSHEY_SIMPLEX, scale, WHITE, 1, cv2.LINE_AA)


def draw_reading(image: MatLike, reading: Reading) -> None:
    if reading.face:
        draw_face(image, reading.face)
    _caption(image, reading.state if reading.score is None else f"{reading.state} {reading.score:.0f}")


def draw_sightings(image: MatLike, sightings: list[Sighting]) -> None:
    """Each face's box and number, and a line the way that it points."""
    scale = max(0.4, image.shape[1] / 1600)
    thickness = math.ceil(scale * 1.5)
    for each in sightings:
        colour = GREEN if each.facing else YELLOW
        x, y, width, height = map(round, each.box)
        cv2.rectangle(image, (x, y, width, height), colour, thickness)
        cv2.putText(
            image, str(each.number), (x, y - 4), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, thickness, cv2.LINE_AA
        )
        nose = np.sin(np.radians(np.array([[0, 0], [each.yaw, -each.pitch]]))) * each.box.size
        _outline(image, nose + each.box.centre, BLUE, thickness)
    _caption(image, f"{sum(each.facing for each in sightings)} of {len(sightings)} face the front")
