"""What passes from stage to stage: `vision` makes observations, and `judge` makes readings of them."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from .geometry import INNER_LIPS, LEFT_EYE, RIGHT_EYE, Box, gaze_direction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

SIGHT_LINE_LENGTH = 0.7  # of the face's size

# "present" stands for attentive and distracted alike when a student declines attention.
State = Literal["attentive", "present", "distracted", "drowsy", "nobody", "several", "unknown"]
Direction = tuple[float, float]  # yaw and pitch
Light = Literal["dim", "backlit"]
EventKind = Literal["blink", "long_closure", "talk", "yawn", "deep_yawn", "nod", "look_away"]


@dataclass(slots=True)
class Face:
    """One face. Angles are in degrees, against the line from the face to the camera.

    `closure`, `ear`, `mar` and the gaze are None where that part cannot be seen.
    """

    box: Box
    confidence: float
    yaw: float  # positive when the nose turns to the image's right
    pitch: float  # positive when the nose rises
    roll: float  # positive when the head tilts clockwise in the image
    pose_error: float  # how far off the network expects this pose to be
    mask_chance: float
    closure: float | None = None  # the chance that the eyes are shut, given leniently
    ear: float | None = None  # eye aspect ratio
    mar: float | None = None  # inner-lip aspect ratio
    points: "NDArray[np.float32] | None" = field(default=None, repr=False, compare=False)  # see `geometry`
    gaze_yaw: float | None = None  # where the eyes point, signed as `yaw` and `pitch` are
    gaze_pitch: float | None = None
    mouth_width: float | None = None  # over the distance between the eyes; a smile widens it
    lowered_chance: float = 0  # that narrow eyes are only lowered, as over a book
    animal_chance: float = 0  # that the eyes are a cat's or a dog's

    @property
    def gaze(self) -> Direction | None:
        return None if self.gaze_yaw is None or self.gaze_pitch is None else (self.gaze_yaw, self.gaze_pitch)

    @property
    def masked(self) -> bool:
        return self.mask_chance >= 0.5

    @property
    def eyes_closed(self) -> bool | None:
        return None if self.closure is None else self.closure >= 0.5

    def outlines(self) -> "list[NDArray[np.float32]]":
        """Of the eyes and the inner lips, where they can be seen."""
        parts = ((LEFT_EYE, self.ear), (RIGHT_EYE, self.ear), (INNER_LIPS, self.mar))
        return [] if self.points is None else [self.points[part] for part, measure in parts if measure is not None]

    def lines_of_sight(self) -> "list[NDArray[np.float32]]":
        """From each eye's centre, the way that it looks. One that looks at the camera has no length."""
        if self.points is None or self.gaze is None:
            return []
        direction = gaze_direction(*self.gaze) * SIGHT_LINE_LENGTH * self.box.size
        centres = (self.points[eye].mean(axis=0, keepdims=True) for eye in (LEFT_EYE, RIGHT_EYE))
        return [centre + ((0, 0), (direction.real, -direction.imag)) for centre in centres]  # noqa: RUF005


class Signals(NamedTuple):
    """What may be worked out, besides presence."""

    attention: bool = True
    fatigue: bool = True

    def names(self) -> list[str]:
        return [name for name, on in zip(self._fields, self, strict=True) if on]

    def within(self, allowed: Collection[str]) -> "Signals":
        return Signals(*(bool(on) and name in allowed for name, on in zip(self._fields, self, strict=True)))


class OtherFace(NamedTuple):
    size: float
    yaw: float = 0
    living: bool = True  # it has moved lately, which a picture does not
    seated: bool = True  # it has stayed in one place, which a passer-by does not


class Observation(NamedTuple):
    face: Face | None = None
    others: tuple[OtherFace, ...] = ()
    blind: bool = False  # too dark, covered or frozen
    camera_moved: bool = False
    face_hidden: bool = False  # the student is still in their seat
    frame_side: float = math.inf  # the shorter one, in pixels


class Event(NamedTuple):
    kind: EventKind
    start: float
    end: float


class Reading(NamedTuple):
    state: State
    score: float | None  # attention, 0 to 100, over the last 10 s
    face: Face | None = None
    events: tuple[Event, ...] = ()  # those that ended on this frame
    faces: int = 0
    eyes_shut: bool | None = None  # judged against this person's open eyes; None when they cannot be seen
    fatigue_alert: bool = False  # over the last minute
    fatigue: float | None = None  # 0 to 100, against this person's own first minutes
