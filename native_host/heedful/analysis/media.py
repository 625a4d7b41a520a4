"""Reading pictures and videos from files."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from PIL import Image, ImageOps

from heedful.errors import HeedfulError
from heedful.vision.photograph import as_shown, check_size
from heedful.vision.views import check_image

Image.MAX_IMAGE_PIXELS = None  # our own limit applies

TEXT_CODEC = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg will draw a text file as if it were a video
ASSUMED_FPS = 25
MAX_BAD_FRAMES = 30  # in a row, before the video counts as ended


def read_image(path: Path) -> MatLike:
    """As a viewer shows it: upright, in 8-bit BGR. The size is checked before any pixel is decoded."""
    with path.open("rb") as file:
        try:
            with Image.open(file) as picture:
                check_size(*picture.size)
                if picture.has_transparency_data:  # OpenCV keeps either the alpha or the EXIF rotation
                    ImageOps.exif_transpose(picture, in_place=True)
                    return as_shown(cv2.cvtColor(np.asarray(picture.convert("RGBA")), cv2.COLOR_RGBA2BGRA))
            image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
            check_image(image, ("uint8", "uint16"))
        except ValueError as error:
            raise HeedfulError(f"{path} cannot be used: {error}.") from error
        except (OSError, TypeError, cv2.error) as error:
            raise HeedfulError(f"{path} is not a picture that can be read. Save it as JPEG or PNG.") from error
    return as_shown(np.asarray(image))


class Video:
    """Frames the right way up, each with its own time, so that a variable frame rate reads right."""

    def __init__(self, path: Path) -> None:
        path.open("rb").close()  # the system's own words for a missing or forbidden file
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        if self._capture.get(cv2.CAP_PROP_FOURCC) == TEXT_CODEC or not self._capture.grab():
            raise HeedfulError(f"{path} is not a video that can be read.")
        self.path = path
        self.seconds_read = 0.0
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if math.isfinite(fps) and 0 < fps <= 480 else ASSUMED_FPS
        self.stated_seconds = max(0, self._capture.get(cv2.CAP_PROP_FRAME_COUNT)) / self.fps

    def frames(self, a_second: int | None = None) -> Iterator[tuple[float, MatLike]]:
        """All of them, or at most so many a second."""
        due = 0.0
        origin = self._capture.get(cv2.CAP_PROP_POS_MSEC)
        seconds = -1 / self.fps
        while True:
            stamp = round((self._capture.get(cv2.CAP_PROP_POS_MSEC) - origin) / 1000, 6)
            seconds = stamp if stamp > seconds else seconds + 1 / self.fps  # raw streams have no stamps
            self.seconds_read = seconds + 1 / self.fps
            if seconds >= due and (read := self._capture.retrieve())[0]:
                due = (int(seconds * a_second) + 1) / a_second if a_second else 0
                yield seconds, read[1]
            if not any(self._capture.grab() for _ in range(MAX_BAD_FRAMES)):
                return


def at_steady_rate(frames: Iterator[tuple[float, MatLike]], fps: float) -> Iterator[MatLike]:
    """Repeats and drops frames, for a format that has one frame rate."""
    written = 0
    shown = None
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
