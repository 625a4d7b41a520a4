"""The identity network: a face in colour to 128 numbers of length one, which lie close together for one person."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .alignment import aligned, five_points
from .imaging import Image
from .runtime import load_network

Embedding = NDArray[np.float32]


class IdentityNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("identity", models, "crop")

    def embed(self, image: Image, points: NDArray[np.float32]) -> Embedding:
        """`points` are the face network's, in this image's pixels."""
        crop = aligned(image, five_points(points))
        colour = np.dstack([crop] * 3) if crop.ndim == 2 else crop[..., :3]
        return np.asarray(self._session.run(("embedding",), {"crop": colour})[0])
