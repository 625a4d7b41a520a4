"""Reading pictures and videos from files."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.errors import HeedfulError

TEXT_CODEC = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg will draw a text file as if it were a video
ASSUMED_FPS = 25
MAX_BAD_FRAMES = 30  # in a row, before the video counts as ended


def read_image(path: Path) -> MatLike:
    content = np.fromfile(path, np.uint8)
    try:
        image = cv2.imdecode(content, cv2.IMREAD_COLOR)
    except cv2.error:  # empty, or over the pixel limit
        image = None
    if image is None:
        raise HeedfulError(f"{path} is not a picture that can be read, or is too large.")
    return image


class Video:
    """Frames the right way up, each with its own time, so that a variable frame rate reads right."""

    def __init__(self, path: Path) -> None:
        path.open("rb").close()  # the system's own words for a missing or forbidden file
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        if self._capture.get(cv2.CAP_PROP_FOURCC) == TEXT_CODEC or not self._capture.grab():
            raise HeedfulError(f"{path} is not a video that can be read.")
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if math.isfinite(fps) and 0 < fps <= 480 else ASSUMED_FPS
        self.stated_seconds = max(0, self._capture.get(cv2.CAP_PROP_FRAME_COUNT)) / self.fps

    def frames(self) -> Iterator[tuple[float, MatLike]]:
        origin, seconds = self._capture.get(cv2.CAP_PROP_POS_MSEC), -1 / self.fps
        while True:
            stamp = round((self._capture.get(cv2.CAP_PROP_POS_MSEC) - origin) / 1000, 6)
            seconds = stamp if stamp > seconds else seconds + 1 / self.fps  # raw streams have no stamps
            read, frame = self._capture.retrieve()
            if read:
                yield seconds, frame
            if not any(self._capture.grab() for _ in range(MAX_BAD_FRAMES)):
                return


def at_steady_rate(frames: Iterator[tuple[float, MatLike]], fps: float) -> Iterator[MatLike]:
    """Repeats and drops frames, for a format that has one frame rate."""
    written, shown = 0, None
    for seconds, frame in frames:
        while shown is not None and written < round(seconds * fps):
            yield shown
            written += 1
        shown = frame
    if shown is not None:
        yield shown


def write_video(path: Path, fps: float, frames: Iterator[MatLike]) -> None:
    writer = None
    try:
        for frame in frames:
            if writer is None:
                size = (frame.shape[1], frame.shape[0])
                writer = cv2.VideoWriter(
                    str(path.absolute()), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), fps, size
                )
                if not writer.isOpened():
                    raise HeedfulError(
                        f"A video cannot be written to {path}. Check the folder, and end the name in .mp4."
                    )
            writer.write(frame)
    finally:
        if writer:
            writer.release()
