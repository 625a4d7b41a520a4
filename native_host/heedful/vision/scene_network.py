"""The scene network: a whole grey picture to every face's box, pose and mask, in one pass."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heedful.geometry import Box

from . import imaging
from .imaging import Image
from .runtime import load_network

SIDE_MULTIPLE = 32
SAME_FACE_OVERLAP, AGREEING_OVERLAP = 0.35, 0.45
FULL_EVIDENCE_PIXELS = 64

# What the network gives for each cell of the picture. The first and last are logits.
CONFIDENCE = 0
BOX = slice(1, 5)
PLACE = slice(1, 3)  # the box's centre
SIZE = slice(3, 5)
POSE_AND_MASK = slice(5, 9)
CHANCES = slice(0, 9, 8)


def logit(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))


def sigmoid(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


class Candidate(NamedTuple):
    box: Box
    confidence: float
    yaw: float
    pitch: float
    roll: float
    mask_chance: float

    def confirmed(self, face_confidence: float) -> float:
        """The chance of a face, once the face network has looked too. Small faces are more often false."""
        smallness = math.log(FULL_EVIDENCE_PIXELS / min(self.box.size, FULL_EVIDENCE_PIXELS))
        return sigmoid(1.5 * logit(self.confidence) + 0.25 * logit(face_confidence) - 0.6 * smallness - 1.25)


def overlaps(boxes: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """Intersection over union, for rows of x, y, width and height."""
    first = boxes[:, None]
    second = others[None]
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    common = (ends - np.maximum(first[..., :2], second[..., :2])).clip(0).prod(axis=2)
    return np.asarray(common / (first[..., 2:].prod(axis=2) + second[..., 2:].prod(axis=2) - common))


def merged(candidates: list[Candidate]) -> list[Candidate]:
    """The surest candidate for each face, surest first, with the mean of the boxes that agree on it."""
    boxes = np.array([each.box for each in candidates])
    confidences = np.array([each.confidence for each in candidates])
    kept = []
    for index in imaging.suppress_overlaps(boxes, confidences, SAME_FACE_OVERLAP):
        near = np.flatnonzero(abs(boxes[:, 0] - boxes[index, 0]) < boxes[index, 2])
        votes = (overlaps(boxes[index, None], boxes[near])[0] > AGREEING_OVERLAP) * confidences[near] ** 2
        kept.append(candidates[index]._replace(box=Box(*(votes @ boxes[near] / votes.sum()).tolist())))
    return kept


class SceneNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("scene", models, "picture")

    def find(
        self, grey: Image, min_confidence: float, zoom: float = 1, origin: tuple[int, int] = (0, 0)
    ) -> list[Candidate]:
        """Faces of about 8 to 170 pixels, surest first. Boxes are moved by `origin`, then multiplied by `zoom`."""
        rows, columns = grey.shape
        padded = np.zeros((rows + -rows % SIDE_MULTIPLE, columns + -columns % SIDE_MULTIPLE), np.uint8)
        padded[:rows, :columns] = grey
        (cells,) = self._session.run(("cells",), {"picture": padded})
        found = cells.T[cells[CONFIDENCE] >= logit(min_confidence)]
        found[:, PLACE] += origin - found[:, SIZE] / 2
        found[:, BOX] *= zoom
        found[:, CHANCES] = 0.5 + np.tanh(found[:, CHANCES] / 2) / 2
        kept = found[imaging.suppress_overlaps(found[:, BOX], found[:, CONFIDENCE], SAME_FACE_OVERLAP)]
        return [Candidate(Box(*row[BOX]), row[CONFIDENCE], *row[POSE_AND_MASK]) for row in kept.tolist()]
