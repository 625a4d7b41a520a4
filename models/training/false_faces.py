"""Where the shipped scene network sees a face that is not there. The face network learns to turn those down."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import Box
from heedful.vision.scene_network import SceneNetwork

from .store import Scene

MIN_CONFIDENCE = 0.2
MIN_PIXELS = 18


def false_faces(scenes: Iterable[Scene]) -> Iterator[tuple[MatLike, Box]]:
    network = SceneNetwork()
    for grey, faces, doubtful, *_ in scenes:
        corners = np.vstack([faces, doubtful]).tolist()
        real = [Box(left, top, right - left + 1, bottom - top + 1) for left, top, right, bottom in corners]
        zoom = max(1, max(grey.shape) / 384)
        small = cv2.resize(grey, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA)
        for box, *_ in network.find(small, MIN_CONFIDENCE, zoom):
            if box.size >= MIN_PIXELS and all(box.overlap(face) < 0.15 for face in real):
                yield grey, box
