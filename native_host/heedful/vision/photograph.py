"""Every face in a still picture."""

import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

import cv2
from cv2.typing import MatLike

from heedful.geometry import FACE_VIEW_PIXELS, MAX_IMAGE_PIXELS, Box
from heedful.measurements import Face

from .face_network import FaceNetwork
from .scene_network import Candidate, SceneNetwork, without_repeats
from .views import View, check_image, cut, to_grey

TILE, TILE_OVERLAP = 1280, 160  # the scene network's memory grows with its input
SMALLEST_LEVEL = 64
CANDIDATE_CONFIDENCE = 0.08
CHECKED_FROM_PIXELS = 24  # the face network never saw smaller faces


@functools.cache
def networks(models: Path | None) -> tuple[SceneNetwork, FaceNetwork]:
    return SceneNetwork(models), FaceNetwork(models)


def _pyramid(grey: MatLike) -> list[MatLike]:
    levels = [grey]
    while min(levels[-1].shape) >= 2 * SMALLEST_LEVEL:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels


def _candidates(scene: SceneNetwork, levels: list[MatLike], min_confidence: float) -> Iterator[Candidate]:
    for level, grey in enumerate(levels):
        zoom = 2**level
        for top in range(0, max(1, grey.shape[0] - TILE_OVERLAP), TILE - TILE_OVERLAP):
            for left in range(0, max(1, grey.shape[1] - TILE_OVERLAP), TILE - TILE_OVERLAP):
                for box, confidence in scene.find(grey[top : top + TILE, left : left + TILE], min_confidence, zoom):
                    yield Candidate(box._replace(x=box.x + left * zoom, y=box.y + top * zoom), confidence)


def _read(network: FaceNetwork, levels: list[MatLike], box: Box, *, mirrored: bool = False) -> Face:
    view = View.of_face(box)
    level = min(len(levels) - 1, max(0, int(math.log2(view.width / FACE_VIEW_PIXELS))))
    x, y, side = (round(length / 2**level) for length in view[:3])
    pixels = cut(levels[level], view._replace(x=x, y=y, width=side, height=side))
    view = view._replace(x=x << level, y=y << level, width=side << level, height=side << level)
    return network.read(view, cv2.flip(pixels, 1) if mirrored else pixels)


def _mean_angle(first: float, second: float) -> float:
    return first + math.remainder(second - first, 360) / 2


def _examine(network: FaceNetwork, levels: list[MatLike], candidate: Candidate) -> Face:
    """Centre the face with a first look, then average it with its mirror image."""
    first = _read(network, levels, candidate.box)
    if candidate.box.size < CHECKED_FROM_PIXELS:
        first.confidence = 0.6
    if candidate.box.size < CHECKED_FROM_PIXELS or first.confidence < 0.1:
        first.box, first.confidence = candidate.box, candidate.confirmed(first.confidence)
        return first
    face, mirror = (_read(network, levels, first.box, mirrored=mirrored) for mirrored in (False, True))
    face.yaw = (face.yaw - mirror.yaw) / 2
    face.pitch, face.roll = _mean_angle(face.pitch, mirror.pitch), _mean_angle(face.roll, -mirror.roll)
    if face.closure is not None and mirror.closure is not None:
        face.closure = (face.closure + mirror.closure) / 2
    face.confidence = candidate.confirmed((face.confidence + mirror.confidence) / 2)
    return face


def find_faces(
    image: MatLike, min_confidence: float = 0.5, *, models: str | os.PathLike[str] | None = None
) -> list[Face]:
    """Every face in a BGR uint8 picture, surest first.

    >>> for face in find_faces(cv2.imread("class.jpg")):
    ...     print(face.box, face.yaw, face.eyes_closed)
    """
    check_image(image)
    if not 0 <= min_confidence <= 1:
        raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence}")
    if image.shape[0] * image.shape[1] > MAX_IMAGE_PIXELS:
        raise ValueError(f"the image has more than the limit of {MAX_IMAGE_PIXELS // 10**6} megapixels")
    scene, network = networks(Path(models) if models else None)
    levels = _pyramid(to_grey(image))
    candidates = without_repeats(list(_candidates(scene, levels, min(max(min_confidence, 0.01), CANDIDATE_CONFIDENCE))))
    hopeful = (each for each in candidates if each.box.size >= CHECKED_FROM_PIXELS or each.confidence >= min_confidence)
    faces = [face for each in hopeful if (face := _examine(network, levels, each)).confidence >= min_confidence]
    kept: list[Face] = []
    # Two candidates can settle on one face, and a nose and mouth can pass for a small one.
    for face in sorted(faces, key=lambda face: (face.confidence >= 0.5, face.confidence * face.box.size), reverse=True):
        if all(face.box.overlap(other.box) < 0.6 for other in kept):
            kept.append(face)
    return sorted(kept, key=lambda face: -face.confidence)
