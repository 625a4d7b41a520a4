"""Reads the followed face, and skips the network while a glance shows that nothing has changed."""

import math

from heedful.measurements import Face

from . import camera_health
from .face_network import FaceNetwork
from .frames import Frame
from .glance import Glance
from .views import View

HOLD_SECONDS = 0.5  # a reading is never kept longer
FROZEN_SECONDS = 1.5  # with a hold on top, still before eyes frozen shut could read as drowsy
SURE_EYES = 0.15  # a doubtful reading is not kept, or one wrong one could end a closure
RESTLESS = 4  # after this many readings in a row, only one in so many is glanced back at


class Follower:
    def __init__(self, network: FaceNetwork) -> None:
        self._network, self._stillness = network, camera_health.Stillness()
        self._glance: Glance | None = None
        self._read_at, self._in_a_row = -math.inf, 0
        self.frozen = False

    def read(self, seconds: float, frame: Frame, view: View) -> Face | None:
        glance = self._glance
        if glance and glance.view == view and seconds - self._read_at < HOLD_SECONDS and glance.matches(frame):
            self._in_a_row = 0
            return glance.face
        if glance and glance.stirred:
            self._stillness = camera_health.Stillness()
        self._glance, self._read_at, self._in_a_row = None, seconds, self._in_a_row + 1
        if not (seen := frame.look(view)):
            return None
        face = self._network.read(view, *seen)
        self.frozen = self._stillness.seconds(seconds, seen[0]) >= FROZEN_SECONDS
        doubtful = face.closure is not None and SURE_EYES < face.closure < 1 - SURE_EYES
        if not (self.frozen or doubtful) and (self._in_a_row < RESTLESS or self._in_a_row % RESTLESS == 0):
            self._glance = Glance(frame, view, face)
        return face
