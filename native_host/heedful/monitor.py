"""The whole pipeline for one student: pixels in, readings out."""

import dataclasses
import math
import os
from pathlib import Path

from cv2.typing import MatLike

from .judge import Judge
from .judge.settings import PRESETS
from .measurements import Event, Reading
from .vision.frames import WholeFrame
from .vision.paper_pose import pose_method
from .vision.tracker import Tracker
from .vision.views import check_image


class Monitor:
    """Follows one student through the frames of one video.

    >>> monitor = Monitor()
    >>> reading = monitor.update(frame, seconds)
    >>> reading.state, reading.score
    ('attentive', 98.7)

    `preset="paper"` applies the published rules, and `pose="db_net"` or `"pnp"` a published way to the
    head's pose. `models` is a folder of other ONNX files. `every_frame` measures each frame afresh, for smooth curves.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        pose: str = "network",
        models: str | os.PathLike[str] | None = None,
        every_frame: bool = False,
    ) -> None:
        if preset not in PRESETS:
            raise ValueError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}")
        folder = Path(models) if models else None
        self._tracker, self._pose = Tracker(folder, every_frame), pose_method(pose, folder)
        self._judge = Judge(PRESETS[preset])
        self._seconds = -math.inf

    def update(self, frame: MatLike, seconds: float) -> Reading:
        """Read a BGR uint8 frame of any size, taken `seconds` after the start."""
        check_image(frame)
        if not math.isfinite(seconds) or seconds < self._seconds:
            raise ValueError(f"seconds must be finite and must not go back: got {seconds} after {self._seconds}")
        self._seconds = seconds = float(seconds)
        seen = self._tracker.observe(seconds, WholeFrame(frame))
        if self._pose and (face := seen.face):
            yaw, pitch, roll = self._pose(frame, face)
            seen = seen._replace(face=dataclasses.replace(face, yaw=yaw, pitch=pitch, roll=roll))
        return self._judge.step(seconds, seen)

    def mark_second_screen(self) -> bool:
        """Count where the head points now as a place to look. False if no face is in view."""
        return self._judge.mark_second_screen() is not None

    def finish(self) -> tuple[Event, ...]:
        """The events that were still going on at the last frame."""
        return self._judge.finish()
