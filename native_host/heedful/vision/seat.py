"""Whether a student whose face was lost is still in their seat: turned away, or bent over their notes."""

import math

from heedful.geometry import Box
from heedful.measurements import Face

from . import imaging, motion
from .imaging import Image

TURNED_YAW = 45
BENT_PITCH = -20
UNREADABLE_POSE = 10  # an expected error, in degrees, that a face in plain view does not have
AVERTED_SECONDS = 1.5  # a face lost this soon after was lost by turning
SAME_BODY = 0.3  # at most this share of the seat has changed since the face was seen
BENT_BODY = 0.6  # and when a head has sunk to the chest
PLAIN_WALL = 14  # its contrast, in grey levels
UNLIKE_WALL = 25
STIRRING = 0.01  # at least this share changes while somebody is there
STEADY_ROOM = 0.25  # pixels of the scene view; when the camera shakes, an empty seat changes too
STILL_SECONDS = 20  # how long a body that looks the same may keep still
BENT_STILL_SECONDS = 60
SETTLE_SECONDS = 1  # and one that does not look the same


def _head_before_wall(then: Image, now: Image, face: Box) -> bool:
    """Whether the face has gone, but something unlike the plain wall beside it fills the place of chin and neck."""
    x, y = face.centre
    size = face.size
    beside = (Box.around(x + way * 1.15 * size, y - 0.3 * size, 0.4 * size, 0.6 * size) for way in (-1, 1))
    sides = [box for box in beside if 0 <= box.x <= now.shape[1] - box.width]
    neck = now[motion.region(Box.around(x, y + 0.35 * size, 0.5 * size, 0.6 * size))]
    if not neck.size or motion.changed_share(then, now, face) < SAME_BODY:
        return False
    walls = [now[motion.region(box)] for box in sides if motion.changed_share(then, now, box) < SAME_BODY]
    plain = all(imaging.contrast(wall) < PLAIN_WALL for wall in walls)
    return bool(walls) and plain and all((abs(neck - wall.mean()) > UNLIKE_WALL).mean() > 0.8 for wall in walls)


class Seat:
    def __init__(self) -> None:
        self._last_sight: tuple[Image, Box] | None = None
        self._since_loss: Image | None = None
        self._face_at = self._averted_at = self._stirred_at = -math.inf

    def saw(self, now: float, face: Face) -> None:
        self._face_at = now
        self._stirred_at = -math.inf
        self._since_loss = None
        if abs(face.yaw) > TURNED_YAW or face.pitch < BENT_PITCH or face.pose_error > UNREADABLE_POSE:
            self._averted_at = now

    def remember(self, scene: Image, face: Box) -> None:
        self._last_sight = scene, face

    def taken(self, now: float, scene: Image) -> bool:
        """Asked for each scene with no student's face. Once the seat has been seen empty, it stays so."""
        if not self._last_sight:
            return False
        then, face = self._last_sight
        body = motion.body(face)
        if self._since_loss is None:
            self._since_loss = scene
        elif motion.changed_share(self._since_loss, scene, body) > STIRRING:
            if motion.room_shift(self._since_loss, scene, [face]) < STEADY_ROOM:
                self._stirred_at = now
            self._since_loss = scene
        changed = motion.changed_share(then, scene, body)
        still_for = now - max(self._face_at, self._stirred_at)
        if changed < BENT_BODY and still_for < BENT_STILL_SECONDS and _head_before_wall(then, scene, face):
            taken = True
        elif changed < SAME_BODY:
            taken = self._face_at - self._averted_at < AVERTED_SECONDS or now - self._stirred_at < STILL_SECONDS
        else:
            taken = now - self._stirred_at < SETTLE_SECONDS
        if not taken and now - self._face_at > 3 * SETTLE_SECONDS:
            self._last_sight = None
        return taken
