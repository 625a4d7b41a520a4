"""Endless augmented pictures for the scene network: photographs, and portraits pasted into rooms."""

import math
import random
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful.geometry import SCENE_BOX_UNIT, SCENE_STRIDE

from . import paint
from .camera import chance, log_uniform, similarity, through_webcam, warp
from .face_samples import MIDDLE, PortraitPicker, Sample
from .store import PORTRAIT_FACE_PIXELS, PORTRAIT_PIXELS, Scene, load_scenes

PIXELS = 160
CELLS = PIXELS // SCENE_STRIDE
CELL_CENTRES = (np.arange(CELLS, dtype=np.float32) + 0.5) * SCENE_STRIDE
SMALLEST_FACE, LARGEST_FACE = 7, 150
SHARES = {"wider": 42, "mask-boxes": 6, "news-photos": 8, "rooms": 26, "scenes": 8, "objects": 10}


def head_and_shoulders() -> MatLike:
    alpha = np.zeros((PORTRAIT_PIXELS, PORTRAIT_PIXELS), np.uint8)
    middle = round(MIDDLE)
    cv2.ellipse(alpha, (middle, middle - 8), (random.randint(50, 80), random.randint(68, 84)), 0, 0, 360, (255,), -1)
    cv2.ellipse(alpha, (middle, PORTRAIT_PIXELS), (random.randint(40, 90), 45), 0, 0, 360, (255,), -1)
    softness = random.randint(3, 15)
    return cv2.blur(alpha, (softness, softness))


def zoom(grey: MatLike, mapping: NDArray[np.float64], outside: int | None) -> MatLike:
    """`warp`, with the averaging that a large reduction needs."""
    scale = math.hypot(mapping[0, 0], mapping[0, 1])
    if scale < 0.6 and chance(0.8):
        halved = cv2.resize(grey[: len(grey) // 2 * 2, : grey.shape[1] // 2 * 2], None, fx=0.5, fy=0.5)
        return zoom(halved, mapping * (2, 2, 1), outside)
    return warp(grey, mapping, PIXELS, outside)


def moved(corners: NDArray[np.float32], mapping: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of centre x, centre y, width and height, after the mapping."""
    centres = (corners[:, :2] + corners[:, 2:]) / 2 @ mapping[:, :2].T + mapping[:, 2]
    return np.hstack([centres, (corners[:, 2:] - corners[:, :2]) * math.hypot(mapping[0, 0], mapping[0, 1])])


def targets(faces: NDArray[np.float64], doubtful: NDArray[np.float64]) -> Sample:
    """Cells near a face's centre are positive, a band around them is ignored, and the rest are negative."""
    heat, weight = np.zeros((CELLS, CELLS), np.float32), np.ones((CELLS, CELLS), np.float32)
    box = np.zeros((4, CELLS, CELLS), np.float32)
    for sure, rows in ((False, doubtful), (True, faces)):
        for x, y, width, height in rows[
            (abs(rows[:, :2] - PIXELS / 2) < PIXELS / 2 + rows[:, 2:] / 3).all(axis=1)
        ].tolist():
            size = max(width, height)
            across, down = x - CELL_CENTRES[None], y - CELL_CENTRES[:, None]
            distance = np.maximum(abs(across), abs(down))
            weight[(distance < max(0.75 * SCENE_STRIDE, 0.3 * size)) & (heat == 0)] = 0
            inside = 0 < x < PIXELS and 0 < y < PIXELS
            if sure and inside and SMALLEST_FACE <= size <= LARGEST_FACE and min(width, height) > 2:
                positive = distance <= max(SCENE_STRIDE / 2, min(0.16 * size, 14))
                heat[positive], weight[positive] = 1, positive.sum() ** -0.5
                answers = (across / size, down / size, np.log(width / SCENE_BOX_UNIT), np.log(height / SCENE_BOX_UNIT))
                for plane, answer in zip(box, answers, strict=True):
                    np.copyto(plane, answer, where=positive, casting="unsafe")
    return {"heat": heat, "weight": weight, "box": box}


class SceneSamples:
    def __init__(self, prepared: Path) -> None:
        self._portraits = PortraitPicker(prepared)
        self._scenes = load_scenes(prepared)

    def __call__(self) -> Sample:
        name = random.choices(list(SHARES), list(SHARES.values()))[0]
        scene = random.choice(self._scenes[name])
        mapping = self._framing(scene)
        picture = zoom(scene.grey, mapping, random.choice((None, 0)))
        faces, doubtful = moved(scene.faces, mapping), moved(scene.doubtful, mapping)
        if not len(scene.faces):
            for _ in range(random.choice((0, 1, 1, 2, 3))):
                faces = self._paste(picture, faces)
        return {"pixels": through_webcam(picture, 2)} | targets(faces, doubtful)

    @staticmethod
    def _framing(scene: Scene) -> NDArray[np.float64]:
        height, width = scene.grey.shape
        whole = PIXELS / min(height, width)
        if len(scene.faces) and chance(0.85):
            left, top, right, bottom = max(random.choices(scene.faces, k=2), key=lambda face: face[3] - face[1])
            size = max(right - left, bottom - top, 8)
            scale = max(log_uniform(min(11, size), min(LARGEST_FACE, 1.6 * size)) / size, 0.7 * whole)
            x, y = (
                np.array([left + right, top + bottom]) / 2 + np.random.uniform(-0.4, 0.4, 2) * PIXELS / scale
            ).tolist()
        else:
            scale = whole * log_uniform(1, 3)
            x, y = (random.uniform(PIXELS / scale / 2, extent - PIXELS / scale / 2) for extent in (width, height))
        return similarity((x, y), scale, random.gauss(0, 6), PIXELS, mirror=chance(0.5))

    def _paste(self, picture: MatLike, faces: NDArray[np.float64]) -> NDArray[np.float64]:
        size, place = log_uniform(13, LARGEST_FACE), np.random.uniform(0.08, 0.92, 2) * PIXELS
        if (abs(faces[:, :2] - place).max(axis=1) < 0.85 * size + 0.5 * faces[:, 3]).any():
            return faces
        portrait, scale = self._portraits.pick(), size / PORTRAIT_FACE_PIXELS
        grey, mesh = portrait["grey"].copy(), portrait["mesh"][:, :2].astype(np.float32)
        is_face = chance(0.88)
        if not is_face:  # so that a pasted edge is no sign of a face
            grey = cv2.resize(random.choice(self._scenes["objects"]).grey[-200:, :200], grey.shape)
        elif chance(0.15):
            paint.hand(
                grey, np.random.normal((MIDDLE, MIDDLE + 20), 22).astype(np.float32), 100, float(grey[96].mean())
            )
        elif chance(0.08) and not np.isnan(mesh[0, 0]):
            paint.mask(grey, mesh)
        turn = random.uniform(-60, 60) if chance(0.08) else random.gauss(0, 10)
        mapping = similarity((MIDDLE, MIDDLE), scale, turn, PIXELS, mirror=chance(0.5))
        mapping[:, 2] += place - PIXELS / 2
        alpha = warp(head_and_shoulders(), mapping, PIXELS, outside=0).astype(np.float32) / 255
        exposure = log_uniform(0.25, 1) if chance(0.25) else 1  # before a window
        person = cv2.convertScaleAbs(zoom(grey, mapping, None), alpha=exposure)
        picture[:] = cv2.blendLinear(person, picture, alpha, 1 - alpha)
        return np.vstack([faces, [*place, *portrait["box_wh"] * scale]]) if is_face else faces
