"""Evaluation pictures and clips, prepared as the protocols in docs/benchmarks.md say."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful import Face, Monitor, Reading, find_faces
from heedful.analysis.media import Video, at_steady_rate, read_image
from heedful.vision.photograph import nearest_the_centre

from .rows import Row

FPS = 15
WIDTH, HEIGHT = 640, 480
FOCAL_LENGTH = 0.87  # of the frame's width, for a lens of 60 degrees
SINGLE_PERSON = ("blinks", "talking", "hands", "yawns")
_NOISE = np.random.default_rng(0).normal(0, 2, (2 * HEIGHT, 2 * WIDTH, 3)).round().astype(np.int8)


class Setup(NamedTuple):
    data: Path
    lists: Path
    models: Path | None
    use: Literal["training", "evaluation"] = "evaluation"  # settings are chosen on the first

    def clips(self, *folders: str) -> list[Path]:
        return [clip for folder in folders for clip in sorted((self.lists / "clips" / folder).glob("*.mp4"))]

    def watch(self, frames: Iterable[MatLike], preset: str = "default", fps: float = FPS) -> list[Reading]:
        """A reading for each frame. The last also has the events left open."""
        monitor = Monitor(preset, models=self.models)
        *readings, last = (monitor.update(frame, index / fps) for index, frame in enumerate(frames))
        return [*readings, last._replace(events=last.events + monitor.finish())]

    def central_face(self, image: MatLike) -> Face | None:
        return nearest_the_centre(find_faces(image, models=self.models), image)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part:,} of {whole:,})"


def with_border(crop: MatLike) -> MatLike:
    border = round(0.4 * max(crop.shape))
    return cv2.copyMakeBorder(crop, border, border, border, border, cv2.BORDER_CONSTANT, value=(128, 128, 128))


def at_webcam_size(image: MatLike) -> MatLike:
    """Scaled to fit 640x480, on grey."""
    scale = min(WIDTH / image.shape[1], HEIGHT / image.shape[0])
    fitted = cv2.resize(
        image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    rows, columns = HEIGHT - fitted.shape[0], WIDTH - fitted.shape[1]
    sides = (rows // 2, rows - rows // 2, columns // 2, columns - columns // 2)
    return cv2.copyMakeBorder(fitted, *sides, cv2.BORDER_CONSTANT, value=(128, 128, 128))


def with_noise(frames: Iterable[MatLike], brightness: float = 1, seed: int = 0) -> Iterator[MatLike]:
    """Fresh sensor noise, of sigma 2, on each frame."""
    random = np.random.default_rng(seed)
    for frame in frames:
        (rows, columns), (top, left) = frame.shape[:2], random.integers(0, np.subtract(_NOISE.shape, frame.shape)[:2])
        yield cv2.addWeighted(frame, brightness, _NOISE[top : top + rows, left : left + columns], 1, 0, dtype=cv2.CV_8U)


def as_webcam(crop: Path) -> MatLike:
    return at_webcam_size(with_border(read_image(crop)))


def held(*parts: tuple[float, MatLike]) -> Iterator[MatLike]:
    """Each picture for so many seconds, with fresh noise."""
    return with_noise(picture for seconds, picture in parts for _ in range(round(seconds * FPS)))


def count_row(name: str, right: Sequence[bool], needed: float, goal: str) -> Row:
    """`needed` is the share that must be right."""
    return Row(name, f"{sum(right)} of {len(right)}", goal=goal, met=sum(right) >= needed * len(right))


def clip_frames(clip: Path) -> list[MatLike]:
    """At 15 a second: of a clip at 30, every other frame."""
    return list(itertools.islice(at_steady_rate(Video(clip).frames(), 2 * FPS), 0, None, 2))


def back_and_forth(frames: Sequence[MatLike], seconds: float) -> Iterator[MatLike]:
    return itertools.islice(itertools.cycle([*frames, *frames[-2:0:-1]]), round(seconds * FPS))


def waved(picture: MatLike, seconds: float, vigour: float, seed: int) -> Iterator[MatLike]:
    """A card that is moved, spun and tilted by hand, with the blur of a slow shutter."""
    paces, phases = np.random.default_rng(seed).uniform((1, 0), (6, 6), (6, 2)).T
    focal, centre = FOCAL_LENGTH * WIDTH, np.array([[1, 0, WIDTH / 2], [0, 1, HEIGHT / 2], [0, 0, 1]])

    def at(now: float) -> MatLike:
        x, y, zoom, *turn = vigour * np.sin(paces * now + phases) * (60, 35, 0.15, 0.6, 0.6, 0.25)
        card = cv2.Rodrigues(np.array(turn))[0] / ((1,), (1,), (focal,))
        card[:, 2] = x, y, 1 + zoom
        return cv2.warpPerspective(
            picture, centre @ card @ np.linalg.inv(centre), (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST
        )

    for index in range(round(seconds * FPS)):
        yield cv2.addWeighted(at(index / FPS), 0.5, at((index + 0.3) / FPS), 0.5, 0)
