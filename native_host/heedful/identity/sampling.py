"""Taking an embedding from a camera, only where the view is good enough to judge anybody by."""

from pathlib import Path
from typing import Literal, Protocol

from heedful.measurements import Face, Observation
from heedful.vision.frames import Frame
from heedful.vision.identity_network import IdentityNetwork

from .likeness import FaceEmbedding

MIN_FACE_PIXELS = 56
MAX_YAW, MAX_PITCH = 35, 32
MIN_CONFIDENCE = 0.8
MIN_CONTRAST = 4  # grey levels; below it, a camera's noise hides the features
IN_FRAME = 0.85  # of the face's box

Flaw = Literal["far", "cut_off", "turned", "covered"]


class IdentityCheck(Protocol):
    """Follows the observations, and asks for an embedding now and then."""

    @property
    def hurried(self) -> bool:
        """Whether it needs frames one at a time."""

    def wants_embedding(self, now: float) -> bool: ...

    def step(self, now: float, seen: Observation, sample: FaceEmbedding | None) -> None: ...


def flaw_of(face: Face, size: tuple[int, int]) -> Flaw | None:
    x, y, width, height = face.box
    inside = (min(x + width, size[0]) - max(x, 0)) * (min(y + height, size[1]) - max(y, 0))
    if face.box.size < MIN_FACE_PIXELS:
        return "far"
    if inside < IN_FRAME * width * height:
        return "cut_off"
    if abs(face.yaw) > MAX_YAW or abs(face.pitch) > MAX_PITCH:
        return "turned"
    if face.confidence < MIN_CONFIDENCE or face.closure is None or (face.mar is None and not face.masked):
        return "covered"
    return None


class Sampler:
    def __init__(self, models: Path | None = None) -> None:
        self._network = IdentityNetwork(models)

    def take(self, frame: Frame, seen: Observation) -> FaceEmbedding | None:
        face = seen.face
        if seen.blind or not face or face.points is None or face.eyes_closed or flaw_of(face, frame.size):
            return None
        if not (portrait := frame.portrait(face.box)):
            return None
        view, pixels = portrait
        if pixels[36:100, 40:88, 1].std() < MIN_CONTRAST:
            return None
        return FaceEmbedding(self._network.embed(pixels, view.to_pixels(face.points)), face.masked)
