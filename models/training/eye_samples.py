"""Endless augmented eyes. Real shut eyes are few, so lids are also drawn down over open ones."""

import math
import random
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful.geometry import EYE_PIXELS, EYE_SIDE, FACE_VIEW_MARGIN, LEFT_EYE, RIGHT_EYE, Box
from heedful.vision.face_network import FaceNetwork
from heedful.vision.views import View, cut

from . import paint
from .camera import chance, similarity, through_webcam, warp
from .face_samples import MIDDLE, Sample, aspect_ratio
from .mesh import MESH_POINTS
from .store import PORTRAIT_FACE_PIXELS, load_portraits

CANVAS = 2 * EYE_PIXELS
FACE_ON_CANVAS = CANVAS / (EYE_SIDE * FACE_VIEW_MARGIN)
COLUMNS, ROWS = np.meshgrid(np.arange(CANVAS, dtype=np.float32), np.arange(CANVAS, dtype=np.float32))
# Face Mesh's numbers for each eye's upper and lower lid, from the outer corner.
LIDS = (
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([263, 466, 388, 387, 386, 385, 384, 398, 362], [263, 249, 390, 373, 374, 380, 381, 382, 362]),
)
# By Face Mesh's aspect ratio. For narrow eyes it is often wrong, so the shipped network has a say too.
SHUT_BELOW, OPEN_ABOVE, NARROW_BELOW = 0.08, 0.145, 0.21
DARK_FACE = 115  # dark skin or dim light, where open eyes were most often misread
KINDS = {"labelled_shut": 17, "shut": 13, "painted": 13, "narrow": 12, "open": 19, "open_dark": 20, "hidden": 6}


def lower_lid(eye: MatLike, upper: paint.Points, lower: paint.Points, share: float) -> MatLike:
    """Stretch the skin above the eye so that the lashes come down over a share of it."""
    top, bottom = (
        np.interp(COLUMNS[0] + 0.5, *lid[lid[:, 0].argsort()].T).astype(np.float32) - 0.5 for lid in (upper, lower)
    )
    drop = share * np.maximum(bottom - top, 0) * (1.15 if share == 1 else 1)
    lashes, skin = random.uniform(1.5, 3.5), random.uniform(4, 10)
    anchor, edge = top - lashes - skin, top + drop
    stretched = np.clip((ROWS - anchor) / (skin + drop), 0, 1)
    covered = np.clip((edge + 0.5 - ROWS), 0, 1)
    lid = cv2.remap(eye, COLUMNS, ROWS - drop * stretched, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # A lowered lid is smooth and catches the light, unlike the crease that was stretched.
    cheek = cv2.mean(eye[46:56, 20:44])[0] * random.uniform(0.7, 1.1)
    bulge = np.sin(np.pi * stretched**1.3).clip(0) * np.minimum(drop / 6, 1) * random.uniform(0.1, 0.8)
    lit = lid + (cheek - lid.astype(np.float32)) * cv2.blur(bulge.astype(np.float32), (5, 1))
    return np.asarray((eye + (lit - eye) * covered).clip(0, 255).astype(np.uint8))


def shipped_closure(portraits: NDArray[np.void], wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The shipped network's chance that the wanted faces' eyes are shut, and NaN for the rest."""
    network, closure = FaceNetwork(), np.full(len(portraits), np.nan)
    view = View.of_face(Box.around(MIDDLE, MIDDLE, PORTRAIT_FACE_PIXELS, PORTRAIT_FACE_PIXELS))
    for row in np.flatnonzero(wanted):
        closure[row] = network.read(view, cut(portraits[row]["grey"], view)).closure
    return closure


class EyeSamples:
    def __init__(self, prepared: Path) -> None:
        self._faces: dict[str, list[Any]] = {kind: [] for kind in KINDS}
        for portraits in load_portraits(prepared).values():
            points = portraits["mesh"][:, MESH_POINTS]
            ratio = (aspect_ratio(points[:, LEFT_EYE]) + aspect_ratio(points[:, RIGHT_EYE])) / 2
            shut, clear = portraits["closed"] == 1, portraits["source_pixels"] > 55
            closure = shipped_closure(portraits, ratio < NARROW_BELOW)
            level = portraits["rotation"][:, 1, 2] > -0.25  # seen from above, lowered lids would pass for shut
            dark = portraits["grey"][:, 90:120:3, 70:122:3].mean(axis=(1, 2)) < DARK_FACE
            chosen = {
                "labelled_shut": shut & (ratio < 0.25),
                "shut": ~shut & clear & (((ratio < SHUT_BELOW) & (closure > 0.3)) | (level & (closure > 0.8))),
                "painted": ~shut & clear & (ratio >= NARROW_BELOW),
                "narrow": ~shut & (((ratio > OPEN_ABOVE) & (closure < 0.4)) | (closure < 0.1)),
                "open": ~shut & (ratio >= NARROW_BELOW),
                "open_dark": ~shut & dark & (ratio > OPEN_ABOVE) & ~(closure > 0.7),
                "hidden": ratio > 0,
            }
            for kind, rows in chosen.items():
                self._faces[kind] += [portraits[row] for row in np.flatnonzero(rows)]

    def __call__(self) -> Sample:
        kind = random.choices(list(KINDS), list(KINDS.values()))[0]
        portrait = random.choice(self._faces[kind])
        nose_x = -portrait["rotation"][0, 2]
        side = int(nose_x < 0) if abs(nose_x) > 0.55 else random.randrange(2)  # a turned head shows the near eye
        mesh = portrait["mesh"][:, :2].astype(np.float32)
        left, right = (mesh[[upper[0], upper[-1]]].mean(axis=0) for upper, _ in LIDS)
        tilt = math.degrees(math.atan2(right[1] - left[1], right[0] - left[0]))
        mapping = similarity(
            tuple((left, right)[side] + np.random.normal(0, 3 if chance(0.2) else 1.4, 2)),
            FACE_ON_CANVAS / PORTRAIT_FACE_PIXELS * math.exp(random.gauss(0, 0.1)),
            (tilt if side else -tilt) + random.gauss(0, 4),
            CANVAS,
            mirror=bool(side),
        )
        eye = warp(portrait["grey"], mapping, CANVAS)
        mesh = (mesh @ mapping[:, :2].T + mapping[:, 2]).astype(np.float32)
        outline, closed, seen = mesh[MESH_POINTS[(LEFT_EYE, RIGHT_EYE)[side]]], 0.0, 1.0
        centre, skin = outline.mean(axis=0), cv2.mean(portrait["grey"][96:116, 76:116])[0]

        if cv2.mean(eye[38:46, 18:46])[0] < 0.35 * skin:  # most likely real sunglasses
            outline[:] = closed = seen = math.nan
        elif kind == "painted":
            share = 1 if chance(0.6) else random.uniform(0.1, 0.9)
            eye = lower_lid(eye, mesh[LIDS[side][0]], mesh[LIDS[side][1]], share)
            outline[[1, 2]] += share * (outline[[5, 4]] - outline[[1, 2]])
            closed = float(np.interp(aspect_ratio(outline[None])[0], (0.06, OPEN_ABOVE), (1, 0)))
        elif kind.endswith("shut"):
            outline[[1, 2]] = outline[[5, 4]] = 0.3 * outline[[1, 2]] + 0.7 * outline[[5, 4]]
            closed = 1

        if kind == "hidden":
            if chance(0.5):
                paint.lens(eye, centre, random.uniform(0.13, 0.2) * FACE_ON_CANVAS, dark=True)
                seen = 0
            else:
                cover = paint.hand(eye, centre + np.random.normal(0, 6, 2), FACE_ON_CANVAS, skin)
                seen = 0 if cv2.mean(cover[26:38, 20:44])[0] > 190 else math.nan
            outline[:] = closed = math.nan
        elif chance(0.3 if closed else 0.2):  # more of the open eyes wear real glasses
            paint.lens(eye, centre, random.uniform(0.12, 0.19) * FACE_ON_CANVAS, dark=False)
        clean = cv2.resize(eye, (EYE_PIXELS, EYE_PIXELS), interpolation=cv2.INTER_AREA)
        eye = through_webcam(clean, 2.6 if chance(0.7) else 3.5)
        likeness = cv2.matchTemplate(eye[8:24, 4:28], clean[8:24, 4:28], cv2.TM_CCOEFF_NORMED)[0, 0]
        if likeness < 0.45:  # drowned in noise
            outline[:], closed, seen = math.nan, math.nan, 0
        elif likeness < 0.7 and seen:
            seen = math.nan
        return {"pixels": eye, "flags": np.array([closed, seen]), "outline": outline / (CANVAS / 2) - 1}
