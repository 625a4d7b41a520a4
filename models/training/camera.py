"""What webcams and rooms do to a picture."""

import random

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

_NOISE = np.random.default_rng(0).standard_normal((768, 768), np.float32)
_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)


def chance(share: float) -> bool:
    return random.random() < share


def log_uniform(low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def noise(height: int, width: int) -> NDArray[np.float32]:
    top, left = random.randrange(len(_NOISE) - height), random.randrange(len(_NOISE) - width)
    return _NOISE[top : top + height, left : left + width]


def smooth_noise(height: int, width: int, cells: int) -> MatLike:
    return cv2.resize(noise(cells, cells), (width, height), interpolation=cv2.INTER_LINEAR)


def similarity(
    source_centre: tuple[float, float], scale: float, clockwise: float, pixels: int, *, mirror: bool = False
) -> NDArray[np.float64]:
    """The 2x3 map that puts a point of the source at the centre of a square picture."""
    cos, sin = scale * np.cos(np.radians(clockwise)), scale * np.sin(np.radians(clockwise))
    flip = -1 if mirror else 1
    x, y = source_centre
    return np.array(
        [
            [cos * flip, -sin, pixels / 2 - cos * flip * x + sin * y],
            [sin * flip, cos, pixels / 2 - sin * flip * x - cos * y],
        ]
    )


def turned_with(rotation: NDArray[np.float32], mapping: NDArray[np.float64]) -> NDArray[np.float64]:
    """A head's rotation, once its picture has gone through a `similarity`."""
    (a, b, _), (c, d, _) = mapping.tolist()
    determinant = a * d - b * c
    scale = abs(determinant) ** 0.5
    spin = np.array([[a / scale, b / scale, 0], [c / scale, d / scale, 0], [0, 0, 1]])
    return np.asarray(spin @ rotation * (-1 if determinant < 0 else 1, 1, 1))


def warp(grey: MatLike, mapping: NDArray[np.float64], pixels: int, outside: int | None = None) -> MatLike:
    # Our coordinates count from a pixel's corner, OpenCV's from its centre.
    shifted = mapping.copy()
    shifted[:, 2] += (mapping[:, 0] + mapping[:, 1]) / 2 - 0.5
    mode = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(grey, shifted, (pixels, pixels), borderMode=mode, borderValue=(outside or 0,))


def relit(grey: MatLike) -> MatLike:
    curve = random.uniform(170, 290) * _LEVELS ** log_uniform(0.65, 1.5) + random.uniform(-8, 20)
    return cv2.LUT(grey, curve.clip(0, 255).astype(np.uint8))


def through_webcam(grey: MatLike, max_blur: float) -> MatLike:
    """Uneven, dim or glaring light, then blur, sensor noise and compression."""
    height, width = grey.shape
    light = cv2.LUT(grey, 255 * _LEVELS ** log_uniform(0.6, 1.6))
    if chance(0.4):
        light = light * cv2.exp(smooth_noise(height, width, random.choice((2, 3, 4))) * random.uniform(0.1, 0.45))
    if chance(0.3):
        shrink = 1 / random.uniform(1.2, max_blur)
        small = cv2.resize(cv2.blur(light, (3, 3)) if shrink < 0.5 else light, None, fx=shrink, fy=shrink)
        light = cv2.resize(small, (width, height))
    elif chance(0.1):
        light = cv2.blur(light, random.choice(((3, 1), (1, 3), (5, 1), (1, 5))))
    gain = log_uniform(0.15, 0.6) if chance(0.25) else random.uniform(0.6, 1.25)
    haze = random.uniform(0, 50) if chance(0.2) else 0
    grain = random.uniform(0, 2.2 + 5 * gain) if chance(0.6) else 0
    seen = cv2.addWeighted(light, gain, noise(height, width), grain, haze, dtype=cv2.CV_8U)
    if chance(0.3):
        _, packed = cv2.imencode(".jpg", seen, [cv2.IMWRITE_JPEG_QUALITY, random.randint(35, 92)])
        seen = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return seen
