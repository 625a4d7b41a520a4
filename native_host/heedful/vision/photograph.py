"""Every face in a still picture."""

import dataclasses
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import FACE_VIEW_PIXELS, MAX_IMAGE_PIXELS, Box
from heedful.measurements import Face

from .face_network import FaceNetwork
from .imaging import halve, to_grey
from .scene_network import Candidate, SceneNetwork, logit, merged, sigmoid
from .views import View, check_image, cut

TILE, TILE_OVERLAP = 1280, 192  # the scene network's memory grows with its input
SMALLEST_LEVEL = 64
LARGEST_FACE = 190  # that the scene network reads whole; larger ones are found in a halved copy
LARGE_FACE = 16  # a halved copy answers only for faces from this size, in its own pixels
CANDIDATE_CONFIDENCE = 0.2
CHECKED_FROM_PIXELS = 28  # the face network never saw smaller faces
LIKE_SIZE = 2.5  # a ratio
FULL_COMPANY = 2  # sure faces
COMPANY_LOGITS = ((24, 64), (2.3, 1))  # sizes in pixels, and what company adds at each
UNCHECKED_POSE_ERROR = 20
DOUBTFUL_CLOSURES, OTHER_FRAMINGS = (0.15, 0.85), (0.92, 1.08)
BACKDROP = 200  # the grey behind what is transparent


@functools.cache
def networks(models: Path | None) -> tuple[SceneNetwork, FaceNetwork]:
    return SceneNetwork(models), FaceNetwork(models)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_IMAGE_PIXELS:
        raise ValueError(f"{width}x{height} is over the limit of {MAX_IMAGE_PIXELS // 10**6} megapixels")


def as_shown(image: MatLike) -> MatLike:
    """Eight bits, and nothing transparent. Cameras often fill only 10 to 14 of a file's 16 bits."""
    if image.shape[2:] == (4,) and image[..., 3].any():  # an alpha of all zeros is padding
        cover = image[..., 3] * np.float32(1 / np.iinfo(image.dtype.str).max)
        colour = as_shown(image[..., :3])
        return cv2.blendLinear(colour, np.full_like(colour, BACKDROP), cover, 1 - cover)
    if image.dtype == np.uint16:
        return cv2.convertScaleAbs(image, alpha=255 / max(255, 2 ** int(image.max()).bit_length() - 1))
    return image


def pyramid(grey: MatLike) -> list[MatLike]:
    levels = [grey]
    while min(levels[-1].shape) >= 2 * SMALLEST_LEVEL:
        levels.append(halve(levels[-1]))
    return levels


def _tiles(grey: MatLike) -> Iterator[tuple[MatLike, tuple[int, int]]]:
    for top in range(0, max(1, grey.shape[0] - TILE_OVERLAP), TILE - TILE_OVERLAP):
        for left in range(0, max(1, grey.shape[1] - TILE_OVERLAP), TILE - TILE_OVERLAP):
            yield grey[top : top + TILE, left : left + TILE], (left, top)


def candidates(scene: SceneNetwork, levels: list[MatLike], min_confidence: float) -> list[Candidate]:
    return merged(
        [
            found
            for level, grey in enumerate(levels)
            for tile, origin in _tiles(grey)
            for found in scene.find(tile, min_confidence, 2**level, origin)
            if (level == 0 or found.box.size >= LARGE_FACE << level)
            and (level == len(levels) - 1 or found.box.size <= LARGEST_FACE << level)
        ]
    )


def read_face(
    network: FaceNetwork, levels: list[MatLike], box: Box, *, mirrored: bool = False, eyes: bool = True
) -> Face:
    view = View.of_face(box)
    level = min(len(levels) - 1, max(0, int(math.log2(view.width / FACE_VIEW_PIXELS))))
    x, y, side = (round(length / 2**level) for length in view[:3])
    pixels = cut(levels[level], view._replace(x=x, y=y, width=side, height=side))
    view = view._replace(x=x << level, y=y << level, width=side << level, height=side << level)
    return network.read(view, cv2.flip(pixels, 1) if mirrored else pixels, eyes=eyes)


def _mean_angle(first: float, second: float) -> float:
    return first + math.remainder(second - first, 360) / 2


def _from_the_scene(candidate: Candidate, face_confidence: float) -> Face:
    box, _, yaw, pitch, roll, mask_chance = candidate
    return Face(box, candidate.confirmed(face_confidence), yaw, pitch, roll, UNCHECKED_POSE_ERROR, mask_chance)


def _closure(network: FaceNetwork, levels: list[MatLike], face: Face, mirror: Face) -> float | None:
    """Nearly shut eyes read differently with a fraction of a pixel's shift, so they get more looks."""
    if face.closure is None or mirror.closure is None:
        return face.closure
    closures = [face.closure, mirror.closure]
    if DOUBTFUL_CLOSURES[0] < fmean(closures) < DOUBTFUL_CLOSURES[1]:
        boxes = (Box.around(*face.box.centre, *face.box.scaled(zoom)[2:]) for zoom in OTHER_FRAMINGS)
        looks = (read_face(network, levels, box, mirrored=mirrored) for box in boxes for mirrored in (False, True))
        closures += [look.closure for look in looks if look.closure is not None]
    return fmean(closures)


def _gaze(face: Face, mirror: Face) -> tuple[float | None, float | None]:
    yaws = [sign * each.gaze_yaw for sign, each in ((1, face), (-1, mirror)) if each.gaze_yaw is not None]
    pitches = [each.gaze_pitch for each in (face, mirror) if each.gaze_pitch is not None]
    return (fmean(yaws), fmean(pitches)) if yaws and face.eyes_closed is False else (None, None)


def _examine(network: FaceNetwork, levels: list[MatLike], candidate: Candidate) -> Face:
    """Centre the face with a first look, then average it with its mirror image."""
    if candidate.box.size < CHECKED_FROM_PIXELS:
        return _from_the_scene(candidate, 0.5)
    first = read_face(network, levels, candidate.box, eyes=False)
    if first.confidence < 0.1:
        return _from_the_scene(candidate, first.confidence)
    face, mirror = (read_face(network, levels, first.box, mirrored=mirrored) for mirrored in (False, True))
    face.closure = _closure(network, levels, face, mirror)
    face.lowered_chance = (face.lowered_chance + mirror.lowered_chance) / 2
    face.gaze_yaw, face.gaze_pitch = _gaze(face, mirror)
    mask_chance = sigmoid(logit((face.mask_chance + mirror.mask_chance) / 2) / 2 + logit(candidate.mask_chance) / 2)
    return dataclasses.replace(
        face,
        box=Box(*((ours + theirs) / 2 for ours, theirs in zip(face.box, candidate.box, strict=True))),
        confidence=candidate.confirmed((first.confidence + face.confidence + mirror.confidence) / 3),
        yaw=(face.yaw - mirror.yaw) / 2,
        pitch=_mean_angle(face.pitch, mirror.pitch),
        roll=_mean_angle(face.roll, -mirror.roll),
        mask_chance=mask_chance,
        mar=face.mar if mask_chance < 0.5 else None,
    )


def _trust_company(faces: list[Face]) -> None:
    """A doubtful face, above all a small one, is likelier among sure ones of about its size."""
    faces.sort(key=lambda face: face.box.size)
    sizes = np.array([face.box.size for face in faces])
    odds = np.array([logit(face.confidence) for face in faces])
    sureness = (1 + np.tanh(odds)) / 2
    below = np.append(0, sureness.cumsum())
    company = below[sizes.searchsorted(sizes * LIKE_SIZE)] - below[sizes.searchsorted(sizes / LIKE_SIZE)] - sureness
    raised = odds + np.interp(sizes, *COMPANY_LOGITS) * (company / FULL_COMPANY).clip(0, 1)
    # Company can make a face likely, but ranks it below one that is sure by itself.
    for face, final in zip(faces, np.maximum(odds, np.minimum(raised, 0.4 * raised)), strict=True):
        face.confidence = sigmoid(final)


def _without_parts(faces: list[Face]) -> list[Face]:
    """A nose and mouth can pass for a small face, and a tile's edge can cut one in two."""
    kept: list[Face] = []
    sure: list[Box] = []
    for face in sorted(faces, key=lambda face: (face.confidence >= 0.5, face.confidence * face.box.size), reverse=True):
        if all(face.box.overlap(box) < 0.75 for box in sure):
            kept.append(face)
            if face.confidence >= 0.5 and face.box.size >= CHECKED_FROM_PIXELS:
                sure.append(face.box)
    return sorted(kept, key=lambda face: -face.confidence)


def nearest_the_centre(faces: list[Face], image: MatLike) -> Face | None:
    middle = (image.shape[1] / 2, image.shape[0] / 2)
    return min(faces, key=lambda face: math.dist(face.box.centre, middle), default=None)


def find_faces(
    image: MatLike, min_confidence: float = 0.5, *, models: str | os.PathLike[str] | None = None
) -> list[Face]:
    """Every face in a BGR, BGRA or grey picture of 8 or 16 bits, surest first.

    >>> for face in find_faces(cv2.imread("class.jpg")):
    ...     print(face.box, face.yaw, face.eyes_closed)
    """
    check_image(image, ("uint8", "uint16"))
    check_size(image.shape[1], image.shape[0])
    if not 0 <= min_confidence <= 1:
        raise ValueError(f"min_confidence must be from 0 to 1, not {min_confidence}")
    scene, network = networks(Path(models) if models else None)
    levels = pyramid(to_grey(as_shown(image)))
    found = candidates(scene, levels, min(0.1 + min_confidence / 3, CANDIDATE_CONFIDENCE))
    faces = [_examine(network, levels, each) for each in found]
    _trust_company(faces)
    return _without_parts([face for face in faces if face.confidence >= min_confidence])
