"""The scene network: a whole grey picture to every face's box."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import SCENE_BOX_UNIT, SCENE_STRIDE, Box

from .runtime import load_network

SIDE_MULTIPLE = 32
PRIOR_ODDS_AGAINST = 8  # both networks were shown faces far more often than a room holds them
SAME_FACE_OVERLAP = 0.35  # intersection over union


class Candidate(NamedTuple):
    box: Box
    confidence: float

    def confirmed(self, face_confidence: float) -> float:
        """The chance of a face, once the face network has looked too: the two networks' odds, multiplied."""
        for_it = self.confidence * face_confidence
        return for_it / (for_it + PRIOR_ODDS_AGAINST * (1 - self.confidence) * (1 - face_confidence) + 1e-12)


def without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """The surest candidate for each face, surest first."""
    boxes, confidences = [each.box for each in candidates], [each.confidence for each in candidates]
    return [candidates[index] for index in cv2.dnn.NMSBoxes(boxes, confidences, 0, SAME_FACE_OVERLAP)]


class SceneNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("scene", models, "picture")

    def find(self, grey: MatLike, min_confidence: float, zoom: float = 1) -> list[Candidate]:
        """Faces of about 10 to 150 pixels, with their boxes multiplied by `zoom`."""
        rows, columns = grey.shape
        padded = cv2.copyMakeBorder(grey, 0, -rows % SIDE_MULTIPLE, 0, -columns % SIDE_MULTIPLE, cv2.BORDER_REPLICATE)
        (maps,) = self._session.run(("maps",), {"picture": padded})
        row, column = np.nonzero(maps[0] >= np.log(min_confidence / (1 - min_confidence)))
        cells = maps[:, row, column]
        sizes = np.exp(cells[3:]) * SCENE_BOX_UNIT
        centres = (np.stack([column, row]) + 0.5) * SCENE_STRIDE + cells[1:3] * sizes.max(axis=0)
        boxes = (np.vstack([centres - sizes / 2, sizes]).T * zoom).tolist()
        confidences = (1 / (1 + np.exp(-cells[0]))).tolist()
        return without_repeats([Candidate(Box(*box), sure) for box, sure in zip(boxes, confidences, strict=True)])
