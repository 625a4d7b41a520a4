"""The attention score: a Gaussian of where the head points, averaged over the last seconds."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from heedful.measurements import Direction, Face

from .baseline import Baseline
from .settings import Settings
from .timing import RecentMean, Spell


class Gaze(NamedTuple):
    score: float  # over the last seconds
    facing_screen: bool  # on this frame, and the main screen
    turned: float  # degrees to the side of the nearest screen
    down: bool


class Attention:
    def __init__(self, settings: Settings, baseline: Baseline) -> None:
        self._settings, self._baseline = settings, baseline
        sigma = settings.sigma_share * 2 * math.tan(math.radians(settings.view_degrees / 2))
        self._twice_variance = 2 * sigma**2
        self._mean = RecentMean(settings.score_window)
        self._down = Spell(settings.look_up)

    def step(self, now: float, duration: float, face: Face, second_screens: Sequence[Direction]) -> Gaze:
        settings, usual = self._settings, self._baseline
        personal = not settings.published_rules
        doubt = max(0, face.pose_error - settings.usual_pose_error) if personal else 0
        across, up = face.yaw - usual.yaw.value, face.pitch - usual.pitch.value
        far = face.box.height**2 < settings.far_area_share * usual.height.value**2
        down = personal and up < -settings.down_degrees
        score = self._gaussian(across, -settings.down_degrees if down else up, doubt)
        facing_screen = score >= settings.distracted_below and not (far or down)

        at_second_screen = 0.0
        for yaw, pitch in second_screens:
            at_second_screen = max(at_second_screen, self._gaussian(face.yaw - yaw, face.pitch - pitch, doubt))
            across = min(across, face.yaw - yaw, key=abs)
        self._down.step(now, down)
        if down and self._down.length(now) >= settings.down_allowed:
            score = 0
        mean = self._mean.add(now, duration, 0 if far else max(score, at_second_screen))
        return Gaze(0 if far and not personal else min(max(mean, 0), 100), facing_screen, abs(across), down)

    def interrupt(self, now: float) -> None:
        self._down.stop(now)

    def _gaussian(self, across: float, up: float, doubt: float) -> float:
        across, up = max(0, abs(across) - doubt), max(0, abs(up) - doubt)
        if across >= 90 or up >= 90:  # the line of sight no longer meets the screen's plane
            return 0
        distance = math.tan(math.radians(across)) ** 2 + math.tan(math.radians(up)) ** 2
        return 100 * math.exp(-distance / self._twice_variance)
