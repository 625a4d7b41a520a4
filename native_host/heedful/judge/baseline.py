"""What is normal for this person at this camera, learnt while they face the screen."""

import bisect
import math
from collections import deque

from heedful.measurements import Face

from .settings import Settings


class Usual:
    """The median of recent samples, held within limits."""

    def __init__(self, assumed: float, limits: tuple[float, float], memory: int) -> None:
        self.value, self._limits, self._memory = assumed, limits, memory
        self._recent: deque[float] = deque()
        self._ordered: list[float] = []

    @property
    def learnt(self) -> bool:
        return bool(self._recent)

    def learn(self, sample: float, weight: int) -> None:
        for _ in range(weight):
            self._recent.append(sample)
            bisect.insort(self._ordered, sample)
            if len(self._recent) > self._memory:
                self._ordered.remove(self._recent.popleft())
        self.value = min(max(self._ordered[len(self._ordered) // 2], self._limits[0]), self._limits[1])


class Baseline:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.forget()

    def forget(self) -> None:
        settings = self._settings
        memory = round(settings.baseline_memory / settings.baseline_step)
        self.yaw = Usual(0, settings.centre_yaw, memory)
        self.pitch = Usual(0, settings.centre_pitch, memory)
        self.roll = Usual(0, settings.centre_roll, memory)
        self.height = Usual(0, (0, math.inf), memory)  # the face's; unlike its width, a turn does not change it
        self.open_ear = Usual(settings.assumed_open_ear, settings.open_ear, memory)
        self._samples, self._due = 0, -math.inf

    def shut(self, face: Face) -> bool:
        """Against this person's own open eyes."""
        settings = self._settings
        narrow = (face.ear or 0) < settings.shut_share * self.open_ear.value
        return narrow and (face.closure or 0) >= settings.shut_chance

    def learn(self, now: float, face: Face, facing_screen: bool) -> None:
        settings = self._settings
        if now < self._due or face.eyes_closed or face.pose_error > 2 * settings.usual_pose_error:
            return
        looked = self._samples * settings.baseline_step
        if abs(face.yaw) > settings.swung_yaw and 0 < looked < settings.first_look:
            self.forget()  # nothing would correct it while the head stays turned
        if abs(face.yaw) > settings.learnt_yaw or face.pitch < settings.centre_pitch[0] - settings.nod_degrees / 2:
            return
        if not (facing_screen or looked < settings.first_look):
            return
        settling = looked < settings.settling
        self._due = (math.floor(now / settings.baseline_step) + 1) * settings.baseline_step
        self._samples += 1
        weight = settings.settling_weight if settling else 1
        if settling or not settings.published_rules:
            self.height.learn(face.box.height, weight)
        if not settings.published_rules:
            self.yaw.learn(face.yaw, weight)
            self.pitch.learn(face.pitch, weight)
            self.roll.learn(face.roll, weight)
            if face.ear is not None and not (self.open_ear.learnt and self.shut(face)):
                self.open_ear.learn(face.ear, 1)
