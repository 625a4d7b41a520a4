"""What passes from stage to stage: `vision` makes observations, and `judge` makes readings of them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from .geometry import Box

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# "present" stands for attentive and distracted alike when a student declines attention.
State = Literal["attentive", "present", "distracted", "drowsy", "nobody", "several", "unknown"]
EventKind = Literal["blink", "long_closure", "talk", "yawn", "deep_yawn", "nod", "look_away"]


@dataclass(slots=True)
class Face:
    """One face. Angles are in degrees, against the line from the face to the camera.

    `closure`, `ear` and `mar` are None where that part cannot be seen.
    """

    box: Box
    confidence: float
    yaw: float  # positive when the nose turns to the image's right
    pitch: float  # positive when the nose rises
    roll: float  # positive when the head tilts clockwise in the image
    pose_error: float  # how far off the network expects this pose to be
    masked: bool
    closure: float | None  # the chance that the eyes are shut
    ear: float | None  # eye aspect ratio
    mar: float | None  # inner-lip aspect ratio
    points: "NDArray[np.float32] | None" = field(default=None, repr=False, compare=False)  # see `geometry`

    @property
    def eyes_closed(self) -> bool | None:
        return None if self.closure is None else self.closure >= 0.5


class Signals(NamedTuple):
    """What may be worked out, besides presence."""

    attention: bool = True
    fatigue: bool = True


class Observation(NamedTuple):
    face: Face | None = None
    others: tuple[float, ...] = ()  # the sizes of the faces besides the student's
    blind: bool = False  # too dark, covered or frozen
    camera_moved: bool = False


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
