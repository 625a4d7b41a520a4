"""The scene network: a whole grey picture to every face's box, pose and mask, in one pass."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful.geometry import Box

from .runtime import load_network

SIDE_MULTIPLE = 32
SAME_FACE_OVERLAP, AGREEING_OVERLAP = 0.35, 0.45
FULL_EVIDENCE_PIXELS = 64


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
    first, second = boxes[:, None], others[None]
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    common = (ends - np.maximum(first[..., :2], second[..., :2])).clip(0).prod(axis=2)
    return np.asarray(common / (first[..., 2:].prod(axis=2) + second[..., 2:].prod(axis=2) - common))


def merged(candidates: list[Candidate]) -> list[Candidate]:
    """The surest candidate for each face, surest first, with the mean of the boxes that agree on it."""
    boxes, confidences = np.array([each.box for each in candidates]), np.array([each.confidence for each in candidates])
    kept = []
    for index in cv2.dnn.NMSBoxes(boxes.tolist(), confidences.tolist(), 0, SAME_FACE_OVERLAP):
        near = np.flatnonzero(abs(boxes[:, 0] - boxes[index, 0]) < boxes[index, 2])
        votes = (overlaps(boxes[index, None], boxes[near])[0] > AGREEING_OVERLAP) * confidences[near] ** 2
        kept.append(candidates[index]._replace(box=Box(*(votes @ boxes[near] / votes.sum()).tolist())))
    return kept


class SceneNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("scene", models, "picture")

    def find(
        self, grey: MatLike, min_confidence: float, zoom: float = 1, origin: tuple[int, int] = (0, 0)
    ) -> list[Candidate]:
        """Faces of about 8 to 170 pixels, surest first. Boxes are moved by `origin`, then multiplied by `zoom`."""
        rows, columns = grey.shape
        padded = cv2.copyMakeBorder(grey, 0, -rows % SIDE_MULTIPLE, 0, -columns % SIDE_MULTIPLE, cv2.BORDER_CONSTANT)
        (cells,) = self._session.run(("cells",), {"picture": padded})
        found = cells.T[cells[0] >= logit(min_confidence)]
        found[:, 1:3] += origin - found[:, 3:5] / 2
        found[:, 1:5] *= zoom
        found[:, ::8] = 0.5 + np.tanh(found[:, ::8] / 2) / 2
        kept = found[list(cv2.dnn.NMSBoxes(found[:, 1:5], found[:, 0], 0, SAME_FACE_OVERLAP))]
        return [Candidate(Box(*row[1:5]), row[0], *row[5:]) for row in kept.tolist()]
