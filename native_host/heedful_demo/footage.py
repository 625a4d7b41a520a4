"""Moving pictures to play in place of a camera."""

import importlib.metadata
import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.analysis.media import Video, at_steady_rate, read_image

FPS = 30
WIDTH, HEIGHT = 640, 480
SAMPLE_SECONDS = 30
SAMPLE_AWAY = (11, 15)  # inside one summary, so that it shows both
FACE_CENTRE = (224, 125)  # in the portrait


def portrait() -> MatLike:
    """NASA's public-domain photograph of Eileen Collins, as scikit-image ships it."""
    return read_image(
        Path(str(importlib.metadata.distribution("scikit-image").locate_file("skimage/data/astronaut.png")))
    )


def animate(seconds: float, away: tuple[float, float] = (0, 0)) -> Iterator[MatLike]:
    """The portrait, swaying as someone seated does. During `away`, the picture shows only its backdrop."""
    still = portrait()
    backdrop = cv2.resize(still[:210, 300:], (WIDTH, HEIGHT))
    grain = np.random.default_rng(0).integers(0, 5, (HEIGHT + FPS, WIDTH, 3), np.uint8)
    for index in range(round(seconds * FPS)):
        now = index / FPS
        sway = 2 * math.pi * now / seconds * max(1, round(seconds / 8))  # whole sways, so that it loops
        mapping = cv2.getRotationMatrix2D(FACE_CENTRE, 4 * math.sin(sway), 1.7 + 0.06 * math.cos(sway))
        mapping[0, 2] += WIDTH / 2 - FACE_CENTRE[0] + 18 * math.sin(sway)
        mapping[1, 2] += 0.42 * HEIGHT - FACE_CENTRE[1]
        gone = away[0] <= now < away[1]
        frame = backdrop if gone else cv2.warpAffine(still, mapping, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
        yield cv2.add(frame, grain[index % FPS :][:HEIGHT])


def sample() -> Iterator[MatLike]:
    return animate(SAMPLE_SECONDS, SAMPLE_AWAY)


def from_file(path: Path, seconds: float) -> Iterator[MatLike]:
    """The start of a video, at a webcam's size and rate."""

    def shrink(frame: MatLike) -> MatLike:
        scale = min(1, WIDTH / max(frame.shape))
        return cv2.resize(frame, [2 * max(1, round(side * scale / 2)) for side in frame.shape[1::-1]])

    return map(shrink, itertools.islice(at_steady_rate(Video(path).frames(), FPS), math.ceil(seconds * FPS)))


def camera_present() -> bool:
    capture = cv2.VideoCapture(0)
    present = capture.isOpened()
    capture.release()
    return present
