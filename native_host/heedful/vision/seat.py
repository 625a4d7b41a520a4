"""Whether a student whose face was lost is still in their seat: turned away, or bent over their notes."""

import math

from heedful.geometry import Box
from heedful.measurements import Face

from . import motion
from .imaging import Image

TURNED_YAW, BENT_PITCH = 45, -20
AVERTED_SECONDS = 1.5  # a face lost this soon after was lost by turning
SAME_BODY = 0.3  # at most this share of the seat has changed since the face was seen
STIRRING = 0.01  # at least this share changes while somebody is there
STEADY_ROOM = 0.25  # pixels of the scene view; when the camera shakes, an empty seat changes too
STILL_SECONDS = 20  # how long a body that looks the same may keep still
SETTLE_SECONDS = 1  # and one that does not


class Seat:
    def __init__(self) -> None:
        self._last_sight: tuple[Image, Box] | None = None
        self._since_loss: Image | None = None
        self._face_at = self._averted_at = self._stirred_at = -math.inf

    def saw(self, now: float, face: Face) -> None:
        self._face_at, self._stirred_at, self._since_loss = now, -math.inf, None
        if abs(face.yaw) > TURNED_YAW or face.pitch < BENT_PITCH:
            self._averted_at = now

    def remember(self, scene: Image, face: Box) -> None:
        self._last_sight = scene, face

    def taken(self, now: float, scene: Image) -> bool:
        """Asked for each scene with no student's face. Once the seat has been seen empty, it stays so."""
        if not self._last_sight:
            return False
        (then, face), body = self._last_sight, motion.body(self._last_sight[1])
        if self._since_loss is None:
            self._since_loss = scene
        elif motion.changed_share(self._since_loss, scene, body) > STIRRING:
            if motion.room_shift(self._since_loss, scene, [face]) < STEADY_ROOM:
                self._stirred_at = now
            self._since_loss = scene
        if motion.changed_share(then, scene, body) < SAME_BODY:
            taken = self._face_at - self._averted_at < AVERTED_SECONDS or now - self._stirred_at < STILL_SECONDS
        else:
            taken = now - self._stirred_at < SETTLE_SECONDS
        if not taken and now - self._face_at > 3 * SETTLE_SECONDS:
            self._last_sight = None
        return taken
