"""Where the shipped scene network sees a face that is not there. Both networks learn to turn those down."""

from collections.abc import Iterable, Iterator

import cv2

from heedful.geometry import Box
from heedful.vision.scene_network import SceneNetwork

from .scene_labels import as_box
from .store import Scene


def false_faces(scenes: Iterable[Scene], longest_side: int, min_confidence: float) -> Iterator[tuple[Scene, Box]]:
    network = SceneNetwork()
    for scene in scenes:
        real, zoom = (
            [*map(as_box, scene.faces.tolist() + scene.doubtful.tolist())],
            max(scene.grey.shape) / longest_side,
        )
        resized = cv2.resize(
            scene.grey, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA if zoom > 1 else cv2.INTER_CUBIC
        )
        for box, *_ in network.find(resized, min_confidence, zoom):
            if all(box.overlap(face) < 0.15 for face in real):
                yield scene, box
