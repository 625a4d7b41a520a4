"""The whole pipeline for one student: pixels in, readings out."""

import dataclasses
import math
import os
from pathlib import Path

from .judge import PRESETS, Judge
from .measurements import Direction, Event, Observation, Reading, Signals
from .vision.frames import Frame, WholeFrame
from .vision.imaging import Image
from .vision.tracker import Tracker
from .vision.views import View, check_image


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
        self.observation = Observation()  # what was last measured, before it was judged
        self._tracker = Tracker(folder, every_frame)
        self._judge = Judge(PRESETS[preset])
        self._seconds = -math.inf
        self._pose = None
        if pose != "network":
            from .vision.paper_pose import pose_method  # it needs more of OpenCV than following a student does

            self._pose = pose_method(pose, folder)

    @property
    def signals(self) -> Signals:
        return self._judge.signals

    @signals.setter
    def signals(self, signals: Signals) -> None:
        self._judge.signals = signals

    @property
    def second_screens(self) -> tuple[Direction, ...]:
        return self._judge.second_screens

    @second_screens.setter
    def second_screens(self, screens: tuple[Direction, ...]) -> None:
        self._judge.second_screens = screens

    def update(self, frame: Image, seconds: float) -> Reading:
        """Read a BGR uint8 frame of any size, taken `seconds` after the start."""
        check_image(frame)
        if not math.isfinite(seconds) or seconds < self._seconds:
            raise ValueError(f"seconds must be finite and must not go back: got {seconds} after {self._seconds}")
        self._seconds = seconds = float(seconds)
        seen = self._tracker.observe(seconds, WholeFrame(frame))
        if self._pose and (face := seen.face):
            yaw, pitch, roll = self._pose(frame, face)
            seen = seen._replace(face=dataclasses.replace(face, yaw=yaw, pitch=pitch, roll=roll))
        return self._judged(seconds, seen)

    def wanted(self, seconds: float, size: tuple[int, int]) -> tuple[View | None, View | None]:
        """The views of the face and of the scene that `read` will need at that time."""
        return self._tracker.wanted(seconds, size)

    def read(self, frame: Frame | None, seconds: float, *, thorough: bool = False) -> Reading:
        """`update`, for a frame of which only views have come, or for none when the camera gave no picture."""
        seen = self._tracker.observe(seconds, frame, thorough=thorough) if frame else Observation(blind=True)
        return self._judged(seconds, seen)

    def mark_second_screen(self) -> bool:
        """Count where the eyes point now as a place to look. False if no face is in view."""
        return self._judge.mark_second_screen() is not None

    def finish(self) -> tuple[Event, ...]:
        """The events that were still going on at the last frame."""
        return self._judge.finish()

    def _judged(self, seconds: float, seen: Observation) -> Reading:
        self.observation = seen
        return self._judge.step(seconds, seen)
