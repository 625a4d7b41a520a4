"""Endless augmented views for the face network's trunk."""

import math
import random
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful import geometry
from heedful.geometry import FACE_VIEW_MARGIN, FACE_VIEW_PIXELS, POINT_COUNT

from . import paint
from .camera import chance, log_uniform, similarity, through_webcam, turned_with, warp
from .false_faces import false_faces
from .mesh import MESH_POINTS, MIRRORED
from .store import PORTRAIT_FACE_PIXELS, PORTRAIT_PIXELS, load_portraits, load_scenes

Sample = dict[str, NDArray[Any]]

MOUTH = [*range(12, 20), 26, 27, geometry.LOWER_LIP]
SHARES = {"aflw": 33, "300w-lp": 10, "vlog-faces": 24, "utkface": 7, "genki": 6, "scut": 5, "closed-eyes": 2}
SHARES |= {"mask-crops": 2, "mask-faces": 2, "yawn-stills": 2}
NOT_A_FACE = 0.12
MIDDLE = PORTRAIT_PIXELS / 2


def aspect_ratio(contours: NDArray[Any]) -> NDArray[np.float32]:
    """Height over width, for rows of eye or inner lip outlines."""
    half = contours.shape[1] // 2
    apart = contours.astype(np.float32)[:, [1, half - 1, 0], :2] - contours[:, [-1, half + 1, half], :2]
    first, second, width = np.linalg.norm(apart, axis=2).T
    return np.asarray((first + second) / (2 * width))


def rarity(portraits: NDArray[np.void]) -> NDArray[np.float64]:
    """How often to draw each face: more for bent heads, profiles and wide mouths."""
    nose = np.nan_to_num(portraits["rotation"][:, :, 2])
    mouth = np.nan_to_num(aspect_ratio(portraits["mesh"][:, MESH_POINTS[geometry.INNER_LIPS]]))
    return np.asarray(1.0 + 1.5 * (abs(nose[:, 1]) > 0.35) + 0.5 * (abs(nose[:, 0]) > 0.7) + 3 * (mouth > 0.45))


class PortraitPicker:
    def __init__(self, prepared: Path, shares: dict[str, int]) -> None:
        self._sets = [(name, portraits) for name, portraits in load_portraits(prepared).items() if name in shares]
        self._shares = [shares[name] for name, _ in self._sets]
        self._rarity = {name: rarity(portraits).cumsum() for name, portraits in self._sets}

    def pick(self) -> Any:
        name, portraits = random.choices(self._sets, self._shares)[0]
        return portraits[self._rarity[name].searchsorted(random.random() * self._rarity[name][-1])]


def cut_by_frame_edge(view: MatLike) -> None:
    np.rot90(view, random.randrange(4))[: random.randint(4, 36)] = random.choice((0, 0, 128))


class FaceSamples:
    def __init__(self, prepared: Path) -> None:
        self._portraits = PortraitPicker(prepared, SHARES)
        scenes = load_scenes(prepared)
        self._scenes = [scene for group in scenes.values() for scene in group] + scenes["wider"] + scenes["rooms"]
        mistakes = false_faces((scene for group in scenes.values() for scene in group), 384, 0.2)
        self._false_faces = [(scene.grey, box) for scene, box in mistakes if box.size >= 18]

    def __call__(self) -> Sample:
        return self._not_a_face() if chance(NOT_A_FACE) else self._face(self._portraits.pick())

    def _anywhere_but_a_face(self) -> tuple[MatLike, NDArray[np.float64], float]:
        """A picture, and the centre and side of a square in it."""
        while True:
            grey, faces, doubtful, *_ = random.choice(self._scenes)
            side = log_uniform(40, min(grey.shape))
            centre = np.array([random.uniform(0.3 * side, extent - 0.3 * side) for extent in grey.shape[::-1]])
            if len(faces) and chance(0.6):  # necks, hands and clothes
                left, top, right, bottom = random.choice(faces)
                side = max(30, (bottom - top) * log_uniform(0.9, 2))
                centre = np.array([left + right, top + bottom]) / 2 + side * np.random.uniform((-1.5, -0.5), (1.5, 2))
            boxes = np.vstack([faces, doubtful])
            sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
            distances = abs((boxes[:, :2] + boxes[:, 2:]) / 2 - centre).max(axis=1)
            if not ((distances < 0.5 * np.maximum(side, sizes)) & (sizes > side / 4)).any():
                return grey, centre, side

    def _not_a_face(self) -> Sample:
        if chance(0.6):
            grey, box = random.choice(self._false_faces)
            side = FACE_VIEW_MARGIN * box.size * log_uniform(0.85, 1.18)
            centre = np.random.normal(box.centre, 0.04 * side)
        else:
            grey, centre, side = self._anywhere_but_a_face()
        mapping = similarity(
            tuple(centre), FACE_VIEW_PIXELS / side, random.gauss(0, 8), FACE_VIEW_PIXELS, mirror=chance(0.5)
        )
        view = through_webcam(warp(grey, mapping, FACE_VIEW_PIXELS, outside=0), 3)
        return {
            "pixels": view,
            "box": np.full(4, np.nan),
            "rotation": np.full((3, 3), np.nan),
            "points": np.full((POINT_COUNT, 2), np.nan),
            "flags": np.array([0, np.nan, np.nan]),
        }

    def _face(self, portrait: Any) -> Sample:
        loose = 2.2 if chance(0.25) else 1  # a first look, or a head that moved since the last frame
        turn = random.uniform(-70, 70) if chance(0.06) else random.gauss(0, 11)
        mirror = chance(0.5)
        scale = FACE_VIEW_PIXELS / (FACE_VIEW_MARGIN * PORTRAIT_FACE_PIXELS) * math.exp(random.gauss(0, 0.06 * loose))
        centre = (random.gauss(MIDDLE, 3.5 * loose), random.gauss(MIDDLE, 3.5 * loose))
        mapping = similarity(centre, scale, turn, FACE_VIEW_PIXELS, mirror=mirror)
        view = warp(portrait["grey"], mapping, FACE_VIEW_PIXELS)
        mesh = (portrait["mesh"][:, :2] @ mapping[:, :2].T + mapping[:, 2]).astype(np.float32)
        points = mesh[MESH_POINTS[MIRRORED] if mirror else MESH_POINTS]
        masked, mouth_seen = float(portrait["masked"]), 1 - float(portrait["masked"])
        if not np.isnan(points[0, 0]):
            masked, mouth_seen = self._cover(view, mesh, points, scale * PORTRAIT_FACE_PIXELS)
            if mouth_seen != 1:
                points[MOUTH] = np.nan
        view = through_webcam(view, 4)
        if chance(0.08):
            cut_by_frame_edge(view)

        half = FACE_VIEW_PIXELS / 2
        return {
            "pixels": view,
            "box": np.array(
                [*(mapping @ (MIDDLE, MIDDLE, 1) / half - 1), *np.log(portrait["box_wh"] * scale / (2 * half))]
            ),
            "rotation": turned_with(portrait["rotation"], mapping),
            "points": points / half - 1,
            "flags": np.array([1, masked, mouth_seen]),
        }

    @staticmethod
    def _cover(view: MatLike, mesh: paint.Points, points: paint.Points, size: float) -> tuple[float, float]:
        """Sometimes paints something over the face. Returns the labels "masked" and "mouth seen"."""
        if chance(0.07):
            dark = chance(0.4)
            for eye in (geometry.LEFT_EYE, geometry.RIGHT_EYE):
                paint.lens(view, points[eye].mean(axis=0), 0.13 * size, dark=dark)
        if chance(0.05):
            paint.mask(view, mesh)
            return 1, 0
        if chance(0.16):
            lips = points[geometry.INNER_LIPS]
            place = (lips[2] if chance(0.55) else random.choice(mesh)) + np.random.normal(0, 0.08 * size, 2)
            cover = paint.hand(view, place, size, cv2.mean(view[44:84, 44:84])[0])
            columns, rows = lips.clip(0, FACE_VIEW_PIXELS - 1).astype(int).T
            hidden = cover[rows, columns].mean() / 255
            return 0, 1 if hidden < 0.2 else 0 if hidden > 0.55 else math.nan
        return 0, 1
