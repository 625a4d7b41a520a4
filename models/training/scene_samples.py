"""Endless augmented pictures for the scene networks: photographs, and portraits pasted into them."""

import math
import random
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful.geometry import Box, euler_degrees

from . import paint
from .camera import chance, log_uniform, relit, similarity, through_webcam, turned_with, warp
from .face_samples import MIDDLE, SHARES, PortraitPicker, Sample
from .false_faces import false_faces
from .scene_cells import ANGLES, BOX, CENTRE, EXTENT, LARGEST_FACE, LOGIT, MASKED, PIXELS, ROWS, SMALLEST_FACE, Faces
from .store import PORTRAIT_FACE_PIXELS, PORTRAIT_PIXELS, Scene, load_scenes

SCENE_SHARES = {"wider": 64, "mask-boxes": 16, "mask-scenes": 3, "news-photos": 5, "rooms": 12, "scenes": 5}
SCENE_SHARES |= {"objects": 8}
PORTRAIT_SHARES = SHARES | {"aflw": 45, "vlog-faces": 18, "mask-crops": 6, "mask-faces": 5, "yawn-stills": 0}
MISTAKES_SHARE = 0.16
MAX_ANGLE = 99  # past it, near a profile, the Euler angles jump about


def head_and_shoulders() -> MatLike:
    alpha = np.zeros((PORTRAIT_PIXELS, PORTRAIT_PIXELS), np.uint8)
    middle = round(MIDDLE)
    cv2.ellipse(alpha, (middle, middle - 8), (random.randint(46, 80), random.randint(62, 84)), 0, 0, 360, (255,), -1)
    cv2.ellipse(alpha, (middle, PORTRAIT_PIXELS), (random.randint(40, 90), 45), 0, 0, 360, (255,), -1)
    softness = random.randint(3, 15)
    return cv2.blur(alpha, (softness, softness))


def zoom(grey: MatLike, mapping: NDArray[np.float64], pixels: int, outside: int | None = None) -> MatLike:
    """`warp`, with the averaging that a large reduction needs."""
    scale = math.hypot(mapping[0, 0], mapping[0, 1])
    if scale > 0.6 or min(grey.shape) < 4 or chance(0.1):
        return warp(grey, mapping, pixels, outside)
    centre = cv2.invertAffineTransform(mapping) @ (pixels / 2, pixels / 2, 1)
    left, top = (centre - 0.72 * pixels / scale).clip(0, np.array(grey.shape[::-1]) - 2).astype(int).tolist()
    part = grey[top:, left:][: round(1.44 * pixels / scale), : round(1.44 * pixels / scale)]
    halved = cv2.resize(part[: len(part) // 2 * 2, : part.shape[1] // 2 * 2], None, fx=0.5, fy=0.5)
    return zoom(halved, mapping @ ((2, 0, left), (0, 2, top), (0, 0, 1)), pixels, outside)


def angles(rotation: NDArray[np.float32], mapping: NDArray[np.float64]) -> tuple[float, float, float]:
    if not math.isnan(rotation[0, 0]):
        turned = euler_degrees(turned_with(rotation, mapping).tolist())
        if max(map(abs, turned)) <= MAX_ANGLE:
            return turned
    return math.nan, math.nan, math.nan


def faces_in_view(scene: Scene, mapping: NDArray[np.float64]) -> Faces:
    corners = np.vstack([scene.faces, scene.doubtful])
    faces = np.full((len(corners), ROWS), np.nan, np.float32)
    faces[:, CENTRE] = (corners[:, :2] + corners[:, 2:]) / 2 @ mapping[:, :2].T + mapping[:, 2]
    faces[:, EXTENT] = ((corners[:, 2:] - corners[:, :2]) * math.hypot(mapping[0, 0], mapping[0, 1])).clip(1)
    outside, size = abs(faces[:, CENTRE] - PIXELS / 2).max(axis=1) - PIXELS / 2, faces[:, EXTENT].max(axis=1)
    faces[:, LOGIT] = (outside < 0) & (size >= SMALLEST_FACE) & (size <= LARGEST_FACE)
    faces[len(scene.faces) :, LOGIT] = 0
    faces[: len(scene.faces), MASKED] = scene.masked
    for row in np.flatnonzero(faces[:, LOGIT] * (size >= 14)):
        faces[row, ANGLES] = angles(scene.rotations[row], mapping)
    return np.asarray(faces[(outside < size / 3) & (size < 1.3 * LARGEST_FACE)])


class SceneSamples:
    def __init__(self, prepared: Path, targets: Callable[[Faces], Sample]) -> None:
        self._portraits = PortraitPicker(prepared, PORTRAIT_SHARES)
        self._scenes, self._targets = load_scenes(prepared), targets
        searches = (("rooms", 256), ("rooms", 512), ("rooms", 768), ("scenes", 320), ("objects", 384))
        self._mistakes = [each for name, side in searches for each in false_faces(self._scenes[name], side, 0.33)]
        self._outlines = [head_and_shoulders() for _ in range(200)]
        # A crowd is drawn more often than a portrait, but less than its number of faces would have it.
        self._odds = {
            name: np.cumsum([min(len(scene.faces) + 1, 60) ** 0.55 for scene in scenes]).tolist()
            for name, scenes in self._scenes.items()
        }

    def __call__(self) -> Sample:
        if chance(MISTAKES_SHARE):
            scene, mistake = random.choice(self._mistakes)
            mapping = self._around(mistake)
        else:
            name = random.choices(list(SCENE_SHARES), list(SCENE_SHARES.values()))[0]
            scene = random.choices(self._scenes[name], cum_weights=self._odds[name])[0]
            mapping = self._framing(scene)
        picture, faces = zoom(scene.grey, mapping, PIXELS, random.choice((None, 0))), faces_in_view(scene, mapping)
        for _ in range(random.choice((0, 0, 1) if len(faces) else (0, 1, 2, 2, 3))):
            faces = self._paste(picture, faces)
        for box in faces[faces[:, LOGIT] > 0][:, BOX].tolist():
            if box[3] > 20 and chance(0.1):
                self._hide_part(picture, *box)
        at_webcam_range = not len(faces) or faces[:, EXTENT].max() > 30  # a crowd's faces would drown
        degraded = chance(0.42 if at_webcam_range else 0.08)
        return {"pixels": through_webcam(picture, 2) if degraded else relit(picture)} | self._targets(faces)

    @staticmethod
    def _around(mistake: Box) -> NDArray[np.float64]:
        scale = min(log_uniform(0.6, 1.8), 130 / mistake.size)
        x, y = (mistake.centre + np.random.uniform(-0.25, 0.25, 2) * PIXELS / scale).tolist()
        return similarity((x, y), scale, random.gauss(0, 4), PIXELS, mirror=chance(0.5))

    @staticmethod
    def _framing(scene: Scene) -> NDArray[np.float64]:
        height, width = scene.grey.shape
        whole = PIXELS / min(height, width)
        if len(scene.faces) and chance(0.72):
            left, top, right, bottom = max(
                random.choices(scene.faces, k=random.choice((1, 2))), key=lambda face: face[3] - face[1]
            )
            size = max(right - left, bottom - top, 8)
            scale = max(log_uniform(max(min(10, size), size / 6), min(LARGEST_FACE, 1.7 * size)) / size, 0.7 * whole)
            x, y = (
                np.array([left + right, top + bottom]) / 2 + np.random.uniform(-0.4, 0.4, 2) * PIXELS / scale
            ).tolist()
        else:
            scale = log_uniform(whole, max(1.4, 2 * whole))
            x, y = (random.uniform(PIXELS / scale / 2, extent - PIXELS / scale / 2) for extent in (width, height))
        return similarity((x, y), scale, random.gauss(0, 14 if chance(0.2) else 5), PIXELS, mirror=chance(0.5))

    def _clutter(self, side: int) -> MatLike:
        grey = random.choice(self._scenes["objects"]).grey
        taken = min(random.randint(40, 200), *grey.shape)
        top, left = (random.randint(0, extent - taken) for extent in grey.shape)
        return cv2.resize(grey[top : top + taken, left : left + taken], (side, side))

    def _hide_part(self, picture: MatLike, x: float, y: float, width: float, height: float) -> None:
        side, direction = round(height * random.uniform(0.3, 0.7)), random.uniform(0, math.tau)
        left = max(0, round(x + 0.5 * width * math.cos(direction) - side / 2))
        top = max(0, round(y + 0.55 * height * math.sin(direction) - side / 2))
        part = picture[top : top + side, left : left + side]
        part[:] = self._clutter(side)[: len(part), : part.shape[1]]

    def _paste(self, picture: MatLike, faces: Faces) -> Faces:
        size = log_uniform(11, 60) if chance(0.5) else random.uniform(40, 150)
        place = np.random.uniform(0.05 * PIXELS + 0.2 * size, 0.95 * PIXELS - 0.2 * size, 2)
        if (abs(faces[:, CENTRE] - place).max(axis=1) < 0.85 * size + 0.4 * faces[:, EXTENT].max(axis=1)).any():
            return faces
        portrait, scale, is_face = self._portraits.pick(), size / PORTRAIT_FACE_PIXELS, chance(0.9)
        # So that a pasted edge is no sign of a face, some are pasted with none.
        grey, masked = portrait["grey"] if is_face else self._clutter(PORTRAIT_PIXELS), portrait["masked"]
        if is_face and chance(0.05):
            grey, place_of_hand = grey.copy(), np.random.normal((MIDDLE, MIDDLE + 20), 22).astype(np.float32)
            paint.hand(grey, place_of_hand, 100, float(grey[96].mean()))
        elif is_face and chance(0.08) and not np.isnan(portrait["mesh"][0, 0]):
            grey, masked = grey.copy(), 1
            paint.mask(grey, portrait["mesh"][:, :2].astype(np.float32))
        side = min(PIXELS, round(2.2 * size))
        left, top = (place - side / 2).clip(0, PIXELS - side).astype(int).tolist()
        turn = random.uniform(-60, 60) if chance(0.08) else random.gauss(0, 9)
        mapping = similarity((MIDDLE, MIDDLE), scale, turn, side, mirror=chance(0.5))
        mapping[:, 2] += place - (left, top) - side / 2
        alpha = warp(random.choice(self._outlines), mapping, side, outside=0).astype(np.float32) / 255
        exposure = log_uniform(0.2, 1) if chance(0.25) else 1  # before a window
        person = cv2.convertScaleAbs(zoom(grey, mapping, side), alpha=exposure)
        behind = picture[top : top + side, left : left + side]
        behind[:] = cv2.blendLinear(person, behind, alpha, 1 - alpha)
        face = [1, *place, *portrait["box_wh"] * scale, *angles(portrait["rotation"], mapping), masked]
        return np.vstack([faces, face], dtype=np.float32) if is_face else faces
