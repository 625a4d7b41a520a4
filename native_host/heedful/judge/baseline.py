"""What is normal for this person at this camera. Each value is held within limits, and can be learnt again."""

import bisect
import math
from collections import deque
from typing import NamedTuple

from heedful.measurements import Direction, Face

from .settings import Centring, Settings


def direction_of(face: Face) -> Direction:
    """The eyes', if they can be seen, and else the head's."""
    return face.gaze or (face.yaw, face.pitch)


class Look(NamedTuple):
    """Where one frame shows the student to be looking."""

    at_main_screen: bool = False
    far_for: float = 0  # seconds for which the face has been too small to read a screen
    turned: float = 0  # degrees to the side of the nearest screen


class Usual:
    """The median of recent samples, held within limits."""

    def __init__(self, assumed: float, limits: tuple[float, float], memory: int) -> None:
        self.value = assumed
        self._limits = limits
        self._memory = memory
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
                del self._ordered[bisect.bisect_left(self._ordered, self._recent.popleft())]
        self.value = min(max(self._ordered[len(self._ordered) // 2], self._limits[0]), self._limits[1])


class Centre:
    """Where the head, or the eyes, point when they are on the screen."""

    def __init__(self, centring: Centring, memory: int) -> None:
        self._centring = centring
        self.yaw = Usual(0, centring.yaw, memory)
        self.pitch = Usual(centring.assumed_pitch, centring.pitch, memory)

    def is_lap(self, direction: Direction) -> bool:
        return direction[1] < self._centring.lap_pitch

    def is_down(self, direction: Direction) -> bool:
        """A look near the camera never is, wherever the centre has been put."""
        return direction[1] < min(self.pitch.value, 0) - self._centring.down_degrees

    def learn(self, direction: Direction, weight: int) -> None:
        self.yaw.learn(direction[0], weight)
        self.pitch.learn(direction[1], weight)


class Baseline:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.forget()

    def forget(self) -> None:
        settings = self._settings
        memory = round(settings.baseline_memory / settings.baseline_step)
        self.head = Centre(settings.head, memory)
        self.gaze = Centre(settings.gaze, memory)
        self.roll = Usual(0, settings.centre_roll, memory)
        self.height = Usual(0, (0, math.inf), memory)  # the face's; unlike its width, a turn does not change it
        self.open_ear = Usual(settings.assumed_open_ear, settings.open_ear, memory)
        self._looked = 0.0  # seconds that have taught
        self._step: int | None = None

    def centre(self, face: Face) -> Centre:
        """The one that `direction_of` this face is measured against."""
        return self.gaze if face.gaze else self.head

    def screen(self, face: Face) -> Direction:
        """Its centre, for the eyes if they can be seen, and else for the head."""
        if not face.gaze:
            return self.head.yaw.value, self.head.pitch.value
        trust = min(1, self._settings.first_trust + self._looked / self._settings.full_trust_after)
        return trust * self.gaze.yaw.value, trust * self.gaze.pitch.value

    def shut(self, face: Face) -> bool:
        """Against this person's own open eyes."""
        settings = self._settings
        narrow = (face.ear or 0) < settings.shut_share * self.open_ear.value
        return narrow and (face.closure or 0) >= settings.shut_chance

    def learn(self, now: float, face: Face, frame_side: float, last_look: Look) -> None:
        settings = self._settings
        step = math.floor(now / settings.baseline_step)
        if step == self._step:
            return
        # At a low frame rate, one frame stands for several steps.
        steps = 1 if self._step is None else min(step - self._step, round(settings.max_gap / settings.baseline_step))
        self._step = step
        if abs(face.yaw) > settings.swung_yaw and 0 < self._looked < settings.first_look:
            self.forget()  # nothing would correct it while the head stays turned
        first_look = self._looked < settings.first_look
        if not (self._could_face_screen(face) and (first_look or last_look.at_main_screen)):
            return
        if first_look:
            steps = min(steps, 2)
        weight = steps * (settings.settling_weight if self._looked < settings.settling else 1)
        self._looked += steps * settings.baseline_step
        if first_look or not 0 < last_look.far_for < settings.new_distance_after:
            self.height.learn(min(face.box.height, settings.leaning_in_share * frame_side), weight)
        self.head.learn((face.yaw, face.pitch), weight)
        self.roll.learn(face.roll, weight)
        if gaze := face.gaze:
            self.gaze.learn(gaze, weight)
        if face.ear is not None and not (self.open_ear.learnt and self.shut(face)):
            self.open_ear.learn(face.ear, weight)

    def _could_face_screen(self, face: Face) -> bool:
        settings = self._settings
        if face.eyes_closed or face.pose_error > 2 * settings.usual_pose_error or abs(face.yaw) > settings.learnt_yaw:
            return False
        return not self.centre(face).is_lap(direction_of(face))
