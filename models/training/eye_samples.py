"""Endless augmented pairs of eyes. Real shut eyes are few, so lids are also drawn down over open ones."""

import cmath
import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.geometry import EYE_PIXELS, EYE_SIDE, FACE_VIEW_MARGIN, LEFT_EYE, RIGHT_EYE, gaze_direction

from . import eye_labels, paint
from .camera import chance, similarity, through_webcam, warp
from .eye_labels import OPEN_ABOVE, Kind
from .face_samples import Sample, aspect_ratio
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
OUTLINES = (MESH_POINTS[LEFT_EYE].tolist(), MESH_POINTS[RIGHT_EYE].tolist())
FAR_EYE_HIDDEN = 0.55  # the sine of the head's yaw
SHARES: dict[Kind, float] = {
    "labelled_shut": 10,
    "shut": 9,
    "lids_down": 4,
    "painted": 7,
    "lowered": 3,
    "bent": 3,
    "narrow": 6,
    "open": 20,
    "dark": 11,
    "aimed": 16,
    "wide": 2.5,
    "hidden": 3.5,
    "sunglasses": 1,
    "animal": 4,
}
WITHOUT_GAZE = ("labelled_shut", "shut", "lids_down", "painted")
LOWERED: dict[Kind, float] = {"labelled_shut": 0, "shut": 0, "lowered": 1, "bent": 1, "narrow": 1}


class Source(NamedTuple):
    portrait: Any
    gaze: list[float]
    gaze_weight: float
    closure: float  # the teacher's, or NaN for eyes that are plainly open


@dataclass(slots=True)
class EyePatch:
    """One eye on its canvas. A label that is not known is NaN."""

    pixels: MatLike
    outline: paint.Points
    upper_lid: paint.Points
    lower_lid: paint.Points
    closed: float = 0
    seen: float = 1

    def hide(self, seen: float) -> None:
        self.outline[:] = math.nan
        self.closed = math.nan
        self.seen = seen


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


def cut_eyes(portrait: Any) -> tuple[list[EyePatch], float]:
    """Both eyes, placed as roughly as the face network places them, and the tilt that was taken out, in radians."""
    slip = np.random.normal(0, 2.5 if chance(0.2) else 0.9, 2)
    centres = portrait["eyes"] + slip + np.random.normal(0, 0.6, (2, 2))
    across, down = centres[1] - centres[0]
    tilt = math.atan2(down, across) + random.gauss(0, 0.03)
    scale = FACE_ON_CANVAS / PORTRAIT_FACE_PIXELS * math.exp(random.gauss(0, 0.09))
    eyes = []
    for side, centre in enumerate(centres.tolist()):
        mapping = similarity(centre, scale, math.degrees(tilt if side else -tilt), CANVAS, mirror=bool(side))
        upper, lower = LIDS[side]
        points = portrait["mesh"][OUTLINES[side] + upper + lower, :2] @ mapping[:, :2].T + mapping[:, 2]
        outline, upper_lid, lower_lid = np.split(points.astype(np.float32), (6, 6 + len(upper)))
        eyes.append(EyePatch(warp(portrait["grey"], mapping, CANVAS), outline, upper_lid, lower_lid))
    return eyes, tilt


def draw_lid_down(eye: EyePatch, share: float) -> None:
    eye.pixels = lower_lid(eye.pixels, eye.upper_lid, eye.lower_lid, share)
    eye.outline[[1, 2]] += share * (eye.outline[[5, 4]] - eye.outline[[1, 2]])
    eye.closed = float(np.interp(aspect_ratio(eye.outline[None])[0], (0.06, OPEN_ABOVE), (1, 0)))


def label_shut(eye: EyePatch) -> None:
    """Face Mesh leaves shut lids a little apart."""
    eye.outline[[1, 2]] = eye.outline[[5, 4]] = 0.3 * eye.outline[[1, 2]] + 0.7 * eye.outline[[5, 4]]
    eye.closed = 1


def cover(eyes: list[EyePatch], skin: float) -> None:
    middle = np.full(2, CANVAS / 2, np.float32)
    if chance(0.5):
        radius = random.uniform(0.13, 0.2) * FACE_ON_CANVAS
        for eye in eyes:
            paint.lens(eye.pixels, middle, radius, dark=True)
            eye.hide(seen=0)
        return
    for eye in random.sample(eyes, random.choice((1, 2))):
        covered = paint.hand(eye.pixels, np.random.normal(middle, 6).astype(np.float32), FACE_ON_CANVAS, skin)
        eye.hide(seen=0 if cv2.mean(covered[26:38, 20:44])[0] > 190 else math.nan)


def film(eyes: list[EyePatch]) -> MatLike:
    """The pair as a webcam gives it. An eye that noise has drowned cannot be seen."""
    side_by_side = np.hstack([eye.pixels for eye in eyes])
    clean = cv2.resize(side_by_side, (2 * EYE_PIXELS, EYE_PIXELS), interpolation=cv2.INTER_AREA)
    filmed = through_webcam(clean, 2.6 if chance(0.7) else 3.5)
    for left, eye in zip((0, EYE_PIXELS), eyes, strict=True):
        middle = np.s_[8:24, left + 4 : left + 28]
        likeness = cv2.matchTemplate(filmed[middle], clean[middle], cv2.TM_CCOEFF_NORMED)[0, 0]
        if likeness < 0.45:
            eye.hide(seen=0)
        elif likeness < 0.7 and eye.seen:
            eye.seen = math.nan
    return np.array(np.hsplit(filmed, 2))


class EyeSamples:
    def __init__(self, prepared: Path) -> None:
        self._sources: dict[Kind, list[Source]] = {kind: [] for kind in SHARES}
        for name, portraits in load_portraits(prepared).items():
            closure = eye_labels.teacher_closure(prepared, name, portraits)
            gaze, weight = eye_labels.gaze_labels(name, portraits)
            for_training = ~eye_labels.for_development(name, portraits)
            for kind, rows in eye_labels.kinds(name, portraits, closure).items():
                chosen = np.flatnonzero(rows & for_training)
                self._sources[kind] += [
                    Source(portraits[row], gaze[row].tolist(), weight, closure[row]) for row in chosen
                ]

    def __call__(self) -> Sample:
        kind = random.choices(list(SHARES), list(SHARES.values()))[0]
        portrait, (yaw, pitch), gaze_weight, closure = random.choice(self._sources[kind])
        eyes, tilt = cut_eyes(portrait)
        self._dress(kind, portrait, closure, eyes)
        pixels = film(eyes)

        hidden = all(math.isnan(eye.closed) for eye in eyes)
        upright = cmath.rect(1, tilt)
        gaze = gaze_direction(yaw, pitch) * upright
        if cmath.isnan(gaze) or kind in WITHOUT_GAZE or hidden:
            gaze, gaze_weight = 0j, 0
        if chance(0.5):  # the mirrored face has the same two patches, the other way round
            pixels = pixels[::-1]
            eyes.reverse()
            gaze = -gaze.conjugate()
        return {
            "pixels": pixels,
            "flags": np.array([(eye.closed, eye.seen) for eye in eyes]),
            "outlines": np.array([eye.outline for eye in eyes]) / (CANVAS / 2) - 1,
            "lowered": np.array(math.nan if hidden else LOWERED.get(kind, math.nan)),
            "animal": np.array(kind == "animal"),
            "gaze": np.array([gaze.real, gaze.imag]),
            "gaze_weight": np.array(gaze_weight),
        }

    @staticmethod
    def _dress(kind: Kind, portrait: Any, closure: float, eyes: list[EyePatch]) -> None:
        """Paints and labels the eyes as their kind says."""
        skin = cv2.mean(portrait["grey"][96:116, 76:116])[0]
        lid_share = 1 if chance(0.6) else random.uniform(0.1, 0.9)
        for eye in eyes:
            if kind in ("sunglasses", "animal"):
                eye.hide(seen=0 if kind == "sunglasses" else math.nan)
            elif cv2.mean(eye.pixels[38:46, 18:46])[0] < 0.35 * skin:  # most likely real sunglasses
                eye.hide(seen=math.nan)
            elif kind == "painted":
                draw_lid_down(eye, lid_share)
            elif kind in ("labelled_shut", "shut"):
                label_shut(eye)
            elif kind == "lids_down":
                eye.outline[:] = math.nan
                eye.closed = closure
            elif kind in ("lowered", "bent"):
                eye.closed = 0 if math.isnan(closure) else closure
        nose_across = -portrait["rotation"][0, 2]
        if abs(nose_across) > FAR_EYE_HIDDEN:
            eyes[int(nose_across > 0)].hide(seen=math.nan)
        if kind == "hidden":
            cover(eyes, skin)
        elif chance(0.3 if eyes[0].closed == 1 else 0.15):  # more of the open eyes wear real glasses
            radius = random.uniform(0.12, 0.19) * FACE_ON_CANVAS
            for eye in eyes:
                paint.lens(eye.pixels, np.full(2, CANVAS / 2, np.float32), radius, dark=False)
