"""A classroom of known geometry, told to `Room` as measurements."""

import math

import numpy as np
import pytest

from heedful.analysis.room import FACE_METRES, FOCAL_LENGTH, Room
from heedful.geometry import Box
from heedful.measurements import Face

SIZE = (1920, 1080)
SEATS = [(x, z) for x in (-1.5, -0.5, 0.5, 1.5) for z in (3.5, 4.7, 6.3)]


def looking(seat, target, error=0):
    """The face that a camera at the origin sees. Its yaw is against the line to the camera."""
    (x, z), pixels = seat, FOCAL_LENGTH * SIZE[0] / seat[1]
    yaw = math.degrees(math.atan2(target[0] - x, z - target[1]) - math.atan2(-x, z))
    box = Box.around(SIZE[0] / 2 + x * pixels, SIZE[1] / 2, 0.8 * FACE_METRES * pixels, FACE_METRES * pixels)
    return Face(box, 1, yaw + error, 0, 0, 5, 0)


@pytest.mark.parametrize("board", [(0, 0.5), (-3, 1), (4, 2)])
def test_the_front_is_learnt_wherever_the_camera_stands(board):
    room, random = Room(), np.random.default_rng(0)
    for look in range(60):
        door = (-9 if board[0] > 0 else 9, 4)
        targets = [door if 40 <= look < 50 and index < 9 else board for index in range(len(SEATS))]
        faces = [looking(seat, target, random.normal(0, 6)) for seat, target in zip(SEATS, targets, strict=True)]
        room.add(look / 2, [faces[index] for index in random.permutation(len(faces))], SIZE)
    result = room.conclude(30).result()
    assert [row["facing"] for row in result["timeline"]] == [12] * 20 + [3] * 5 + [12] * 5
    assert result["front"]["yaw"] == pytest.approx(math.degrees(math.atan2(board[0], 4.7 - board[1])), abs=8)
    assert [person["looks"] for person in result["people"]] == [60] * 12


def test_a_number_outlasts_a_hidden_face_and_a_glimpse_gets_none():
    room = Room()
    for look in range(100):
        seats = [SEATS[0], *[SEATS[4]] * (not 10 <= look < 90), *[SEATS[11]] * (look == 5)]
        room.add(look / 2, [looking(seat, (0, 0)) for seat in seats], SIZE)
    assert [(each["number"], each["looks"]) for each in room.conclude(50).result()["people"]] == [(1, 100), (2, 20)]
