"""Things painted over a face: masks, hands and glasses. Each paints in place."""

import random

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from .camera import chance, noise, smooth_noise

Points = NDArray[np.float32]

# Face Mesh's numbers: along the jaw from ear to ear, and back over the nose.
JAW = [93, 132, 58, 172, 136, 150, 176, 152, 400, 379, 365, 397, 288, 361, 323]
MASK_TOPS = ([345, 348, 6, 119, 116], [352, 330, 195, 101, 123], [376, 266, 4, 36, 147])


def _blend(grey: MatLike, paint: MatLike, cover: MatLike) -> None:
    alpha = cv2.blur(cover, (3, 3)).astype(np.float32) / 255
    grey[:] = np.clip(grey + (paint - grey) * alpha, 0, 255)


def _cloth(shape: tuple[int, ...], level: float, folds: float) -> MatLike:
    return level * (1 + folds * smooth_noise(shape[0], shape[1], random.randint(4, 14)))


def mask(grey: MatLike, mesh: Points) -> None:
    cover = np.zeros_like(grey)
    outline = mesh[JAW + random.choice(MASK_TOPS)]
    outline = outline + (outline - outline.mean(axis=0)) * random.uniform(0, 0.08) + noise(len(outline), 2)
    cv2.fillPoly(cover, [outline.astype(np.int32)], (255,))
    cloth = _cloth(grey.shape, random.uniform(15, 245), random.uniform(0.02, 0.15))
    if chance(0.5):
        cloth *= 1 + 0.06 * np.sin(np.arange(len(grey), dtype=np.float32) * random.uniform(0.4, 0.9))[:, None]
    _blend(grey, cloth, cover)


def hand(grey: MatLike, place: Points, face_size: float, skin: float) -> MatLike:
    """A palm and fingers, or any held thing, around a place. Returns where it covers."""
    cover, cloth = np.zeros_like(grey), _cloth(grey.shape, skin * random.uniform(0.7, 1.3), random.uniform(0.04, 0.18))
    angle = random.uniform(0, 2 * np.pi)
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    finger = face_size * random.uniform(0.07, 0.12)
    palm = place - along * 2.5 * finger
    for index in range(random.choice((2, 4, 4, 4))):
        root = palm + across * finger * (index - 1.5)
        tip = root + (along + across * (index - 1.5) * random.uniform(0, 0.08)) * finger * random.uniform(3.5, 5.5)
        cv2.line(cover, root.astype(int).tolist(), tip.astype(int).tolist(), (255,), round(finger))
        crease = [(end + across * finger / 2).astype(int).tolist() for end in (root, tip)]
        cv2.line(cloth, crease[0], crease[1], (skin * random.uniform(0.3, 0.8),), random.randint(1, 2))
    wrist = palm - along * finger * 8
    cv2.line(cover, (palm - along * finger).astype(int).tolist(), wrist.astype(int).tolist(), (255,), round(4 * finger))
    _blend(grey, cv2.blur(cloth, (3, 3)), cover)
    return cover


def lens(grey: MatLike, eye: Points, radius: float, *, dark: bool) -> None:
    """One lens of a pair of glasses, with its frame and sometimes a reflection."""
    centre = (round(eye[0] + random.gauss(0, 0.1) * radius), round(eye[1] + random.gauss(0.1, 0.12) * radius))
    axes = (round(radius * random.uniform(1, 1.25)), round(radius * random.uniform(0.75 if dark else 0.55, 1)))
    if dark:
        cover = np.zeros_like(grey)
        cv2.ellipse(cover, centre, axes, 0, 0, 360, (random.uniform(238, 255),), -1)
        _blend(grey, _cloth(grey.shape, random.uniform(5, 60), random.uniform(0, 0.4)), cover)
    if chance(0.5):
        glare = np.zeros_like(grey)
        spot = (
            round(centre[0] + random.uniform(-1, 1) * radius),
            round(centre[1] + random.uniform(-0.7, 0.7) * radius),
        )
        size = (round(radius * random.uniform(0.05, 0.4)), round(radius * random.uniform(0.05, 0.25)))
        cv2.ellipse(glare, spot, size, random.uniform(0, 180), 0, 360, (random.uniform(20, 130),), -1)
        cv2.add(grey, cv2.blur(glare, (3, 3)), dst=grey)
    shade = random.uniform(0, 70) if chance(0.75) else random.uniform(70, 230)
    thickness = max(1, round(radius * random.uniform(0.03, 0.2)))
    cv2.ellipse(grey, centre, axes, 0, 0, 360, (shade,), thickness, cv2.LINE_AA)
