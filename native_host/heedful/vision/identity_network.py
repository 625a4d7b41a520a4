"""The identity network: a face in colour to 128 numbers of length one, which lie close together for one person."""

from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from .alignment import aligned, five_points
from .runtime import load_network

Embedding = NDArray[np.float32]


class IdentityNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("identity", models, "crop")

    def embed(self, image: MatLike, points: NDArray[np.float32]) -> Embedding:
        """`points` are the face network's, in this image's pixels."""
        crop = aligned(image, five_points(points))
        colour = cv2.cvtColor(crop, cv2.COLOR_GRAY2BGR) if crop.ndim == 2 else crop[..., :3]
        return np.asarray(self._session.run(("embedding",), {"crop": colour})[0])
