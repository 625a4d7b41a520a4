"""Endless colour crops for DB-Net, with the paper's augmentation and the face network's labels."""

import math
import random
from pathlib import Path

import cv2
import numpy as np

from heedful.geometry import DB_NET_PIXELS, FACE_VIEW_MARGIN, euler_degrees

from .camera import chance, similarity, turned_with, warp
from .db_net import LIMIT_DEGREES
from .face_samples import SHARES, Sample
from .store import COLOUR_PIXELS, PORTRAIT_FACE_PIXELS, PORTRAIT_PIXELS, load_portraits

FACE_PIXELS = PORTRAIT_FACE_PIXELS * COLOUR_PIXELS / PORTRAIT_PIXELS


class DbNetSamples:
    def __init__(self, prepared: Path) -> None:
        sets = load_portraits(prepared / "colour")
        self._sets, self._shares = list(sets.values()), [SHARES[name] for name in sets]

    def __call__(self) -> Sample:
        portrait = random.choice(random.choices(self._sets, self._shares)[0])
        scale = DB_NET_PIXELS / (FACE_VIEW_MARGIN * FACE_PIXELS) * math.exp(random.gauss(0, 0.06))
        centre = (random.gauss(COLOUR_PIXELS / 2, 1.5), random.gauss(COLOUR_PIXELS / 2, 1.5))
        mapping = similarity(centre, scale, random.gauss(0, 8), DB_NET_PIXELS, mirror=chance(0.5))
        crop = warp(portrait["bgr"], mapping, DB_NET_PIXELS)
        if chance(0.3):
            sharpening = random.uniform(-0.7, 0.7)
            crop = cv2.addWeighted(crop, 1 + sharpening, cv2.blur(crop, (3, 3)), -sharpening, 0)
        gains = random.uniform(0.6, 1.3) * np.random.uniform(0.9, 1.1, 3)
        crop = cv2.transform(crop, np.column_stack([np.diag(gains), np.full(3, random.uniform(-20, 20))]))
        angles = np.array(euler_degrees(turned_with(portrait["rotation"], mapping).tolist()))
        return {"pixels": crop, "angles": angles if abs(angles).max() <= LIMIT_DEGREES else np.full(3, np.nan)}
