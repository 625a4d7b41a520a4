"""One camera on a classroom: faces under anonymous numbers, the front of the room, and who faces it."""

import math
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heedful.geometry import Box
from heedful.measurements import Face
from heedful.vision.pairing import pair_up

LOOKS_A_SECOND = 2
KEEP_NUMBER_SECONDS = 120  # a face that returns to its seat within this keeps its number
MIN_LOOKS = 3  # a face seen less often was a false one, or went by
FOCAL_LENGTH = 0.87  # of the frame's longer side, as for a lens of 60 degrees
FACE_METRES = 0.2
FACING_DEGREES = 30
AGREEMENT_DEGREES = 15  # the width of each look's vote for a place
MAX_VOTES = 1500

Vectors = NDArray[np.float64]


class Sighting(NamedTuple):
    seconds: float
    number: int
    box: Box
    yaw: float
    pitch: float
    masked: bool
    facing: bool


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


def lines_of_sight(boxes: Vectors, angles: Vectors, size: tuple[int, int]) -> tuple[Vectors, Vectors]:
    """Each face's place in metres, with its distance judged by its size, and the way that its nose points."""
    focal = FOCAL_LENGTH * max(size)
    rays = np.column_stack([boxes[:, :2] + boxes[:, 2:] / 2 - np.divide(size, 2), np.full(len(boxes), focal)])
    # A pose is measured against the line to the camera, which differs from seat to seat.
    away = unit(rays)
    right = unit(np.cross((0, 1, 0), away))
    yaw, pitch = np.radians(angles).T[..., None]
    noses = np.sin(yaw) * right - np.cos(yaw) * (np.sin(pitch) * np.cross(away, right) + np.cos(pitch) * away)
    return rays * FACE_METRES / boxes[:, 3:], noses


def degrees_off(places: Vectors, noses: Vectors, target: Vectors) -> Vectors:
    return np.asarray(np.degrees(np.arccos((unit(target - places) * noses).sum(axis=-1).clip(-1, 1))))


def find_front(places: Vectors, noses: Vectors) -> Vectors:
    """The point that most looks pass near. It is sought outside the class, so that one neighbour is not it."""
    places, noses = (rows[:: math.ceil(len(rows) / MAX_VOTES)] for rows in (places, noses))
    middle = np.median(places, axis=0)
    reach = max(2, np.percentile(np.linalg.norm(places - middle, axis=1), 80))
    across, up = (grid.ravel() for grid in np.radians(np.mgrid[-180:180:5, -40:41:5]))
    ways = np.column_stack([np.sin(across) * np.cos(up), -np.sin(up), -np.cos(across) * np.cos(up)])
    points = np.vstack([middle + ways * reach * times for times in (1.3, 2, 3, 8)])
    votes = [np.exp(-0.5 * (degrees_off(places, noses, point) / AGREEMENT_DEGREES) ** 2).sum() for point in points]
    return np.asarray(points[np.argmax(votes)])


class Room:
    """Faces are told apart by place and size alone. Nothing here knows what anybody looks like."""

    def __init__(self) -> None:
        self._seats: dict[int, tuple[float, Box]] = {}
        self._rows = array("d")
        self._seats_taken = 0
        self._size = (1, 1)

    def add(self, seconds: float, faces: Sequence[Face], size: tuple[int, int]) -> None:
        self._size = size
        self._seats = {key: seat for key, seat in self._seats.items() if seconds - seat[0] < KEEP_NUMBER_SECONDS}
        keys = list(self._seats)
        pairs = pair_up([box for _, box in self._seats.values()], [face.box for face in faces])
        for index, face in enumerate(faces):
            self._seats_taken += index not in pairs
            key = keys[pairs[index]] if index in pairs else self._seats_taken
            self._seats[key] = seconds, face.box
            self._rows.extend((seconds, key, *face.box, face.yaw, face.pitch, face.masked))

    def conclude(self, seconds: float) -> "Findings":
        rows = np.array(self._rows).reshape(-1, 9)
        _, seat, looks = np.unique(rows[:, 1], return_inverse=True, return_counts=True)
        rows = rows[looks[seat] >= min(MIN_LOOKS, seconds * LOOKS_A_SECOND / 2)]
        if not len(rows):
            return Findings(seconds, rows, np.zeros(0, bool), None)
        rows[:, 1] = np.unique(rows[:, 1], return_inverse=True)[1] + 1
        places, noses = lines_of_sight(rows[:, 2:6], rows[:, 6:8], self._size)
        front = find_front(places, noses)
        x, y, z = unit(front - np.median(places, axis=0)).tolist()
        way = math.degrees(math.atan2(x, -z)), -math.degrees(math.asin(y))
        return Findings(seconds, rows, degrees_off(places, noses, front) <= FACING_DEGREES, way)


class Findings(NamedTuple):
    seconds: float
    rows: Vectors  # in order of time
    facing: NDArray[np.bool_]
    front: tuple[float, float] | None  # its yaw and pitch from the middle of the class

    def sightings(self, start: float, end: float) -> list[Sighting]:
        span = slice(*self.rows[:, 0].searchsorted((start, end)))
        return [
            Sighting(row[0], int(row[1]), Box(*row[2:6]), row[6], row[7], bool(row[8]), facing)
            for row, facing in zip(self.rows[span].tolist(), self.facing[span].tolist(), strict=True)
        ]

    def _second(self, second: int) -> dict[str, Any]:
        latest = {each.number: each.facing for each in self.sightings(second, second + 1)}
        faces = len(latest)
        facing = sum(latest.values())
        state = ("nobody", "present", "several")[min(faces, 2)]
        score = round(100 * facing / faces, 1) if faces else None
        return {"second": second, "state": state, "score": score, "faces": faces, "facing": facing}

    def _person(self, number: int) -> dict[str, Any]:
        own = self.rows[:, 1] == number
        times = self.rows[own, 0].round(1).tolist()
        share = round(float(self.facing[own].mean()), 3)
        return {"number": number, "first": times[0], "last": times[-1], "looks": len(times), "facing": share}

    def result(self) -> dict[str, Any]:
        return {
            "seconds": round(self.seconds, 3),
            "timeline": [self._second(second) for second in range(math.ceil(round(self.seconds, 3)))],
            "events": [],
            "minutes": [],
            "front": self.front and {"yaw": round(self.front[0]), "pitch": round(self.front[1])},
            "people": [self._person(number + 1) for number in range(int(self.rows[:, 1].max(initial=0)))],
        }
