"""Reads the followed face, with no more work than has changed: a check for change, its eyes alone, or all of it."""

import dataclasses
import math

from heedful.measurements import Face

from . import camera_health
from .change_check import ChangeCheck
from .eye_network import eye_band, eye_centres
from .face_network import FaceNetwork
from .frames import Frame
from .views import View

HEAD_SECONDS = 0.19  # a pose or mouth that has changed is kept this long; only a blink is quicker
HOLD_SECONDS = 1.0  # a reading is never kept longer
FROZEN_SECONDS = 1.5  # before eyes frozen shut could read as drowsy
SURE_EYES = 0.15  # a doubtful reading is not kept, or one wrong one could end a closure
EYE_DRIFT = 0.03  # of the view's side; eyes that have moved further must be found again
RESTLESS = 3  # after this many whole readings in a row, only one in so many is kept to compare with


def _sure_of_eyes(face: Face) -> bool:
    return face.closure is None or not SURE_EYES < face.closure < 1 - SURE_EYES


class Follower:
    def __init__(self, network: FaceNetwork, every_frame: bool) -> None:
        self._network = network
        self._every_frame = every_frame
        self._stillness = camera_health.Stillness()
        self._face: Face | None = None
        self._check: ChangeCheck | None = None
        self._read_at = -math.inf
        self._in_a_row = 0
        self.frozen = False
        self.turns = 0  # quarter turns clockwise, of somebody who is lying down

    def read(self, seconds: float, frame: Frame, view: View, thorough: bool) -> Face | None:
        age = seconds - self._read_at
        check = self._check if self._check and self._check.view == view and age < HOLD_SECONDS else None
        recent = age < HEAD_SECONDS and not thorough
        head_holds = recent or bool(
            check and check.same_mouth(frame)
        )  # a head cannot move and leave the mouth in place
        if head_holds and check and check.same_eyes(frame):
            self._in_a_row = 0
            return check.face
        eyes_will_do = head_holds and not thorough
        if not (eyes_will_do and (face := self._read_eyes(frame, view))):
            return self._read_whole(seconds, frame, view)
        if check and not recent and _sure_of_eyes(face):  # the head is still, so the next frames may well be alike
            check.renew_eyes(frame, face)
        return face

    def forget(self) -> None:
        self._face = self._check = None

    def _read_eyes(self, frame: Frame, view: View) -> Face | None:
        before = self._face
        if not before or before.closure is None or before.points is None:
            return None
        face = dataclasses.replace(before, points=before.points.copy())
        band = eye_band(before, view)
        self._network.eyes.read(face, band, frame.patch(band))
        drift = abs(sum(eye_centres(face)) - sum(eye_centres(before))) / 2
        # Whatever passes before the eyes may look like lids, so the whole face must bear out that they have shut.
        if face.closure is None or drift > EYE_DRIFT * view.width or (face.eyes_closed and not before.eyes_closed):
            return None
        self._face = face
        return face

    def _read_whole(self, seconds: float, frame: Frame, view: View) -> Face | None:
        self.forget()
        self._read_at = seconds
        self._in_a_row += 1
        if not (seen := frame.look(view)):
            return None
        face = self._network.read(view, *seen, turns=self.turns)
        unchanged = self._stillness.seconds(seconds, seen[0])
        self.frozen = unchanged >= FROZEN_SECONDS
        if not (unchanged or self._every_frame):  # a repeat is not kept: only an unbroken run is a frozen camera
            self._face = face
            if _sure_of_eyes(face) and (self._in_a_row < RESTLESS or self._in_a_row % RESTLESS == 0):
                self._check = ChangeCheck(frame, view, face)
        return face
