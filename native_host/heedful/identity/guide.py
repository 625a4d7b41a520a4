"""The guided few seconds that make a template: look, blink, turn, and look again."""

import math
from statistics import fmean
from typing import Literal

import numpy as np

from heedful.measurements import Face, Light, Observation
from heedful.results import Step
from heedful.vision.alignment import five_points

from .life import Life
from .likeness import SAME_PERSON, FaceEmbedding, distance, typical
from .sampling import Flaw, flaw_of

Hint = Flaw | Literal["no_face", "several", "masked", "dim", "backlit", "started_again"]

EMBEDDINGS = 5  # for each of the two looks
EMBEDDING_SECONDS = 0.2
MIN_FACE_PIXELS = 80
FACING_DEGREES = 25  # a camera may stand beside the screen
TURN_DEGREES, BACK_DEGREES = 18, 10  # from where the head pointed at first
TURNED_FRAMES = 3
NOSE_SHIFT = 0.12  # of the distance between the eyes
LOST_SECONDS = 0.7
NOTICE_SECONDS = 3


def nose_place(face: Face) -> float:
    """Across the face, in the frame of its own eyes and mouth. Tilting a flat picture leaves that as it was."""
    assert face.points is not None
    left, right, nose, *mouth = five_points(face.points)
    axes = np.column_stack([right - left, np.mean(mouth, axis=0) - (left + right) / 2])
    return float(np.linalg.lstsq(axes, nose - (left + right) / 2, rcond=None)[0][0])


class EnrolmentSteps:
    hurried = True

    def __init__(self) -> None:
        self.size = (0, 0)  # of the camera's frame
        self.light: Light | None = None
        self.hint: Hint | None = None
        self._restarted_at = -math.inf
        self._start()

    def _start(self) -> None:
        self.stage: Step = "look"
        self._embeddings: list[FaceEmbedding] = []
        self._faces: list[Face] = []
        self._life = Life()
        self._turned_frames = 0
        self._embedded_at = self._face_at = -math.inf

    @property
    def template(self) -> FaceEmbedding | None:
        return typical(self._embeddings) if self.stage == "saving" else None

    def wants_embedding(self, now: float) -> bool:
        return now - self._embedded_at >= EMBEDDING_SECONDS

    def step(self, now: float, seen: Observation, sample: FaceEmbedding | None) -> None:
        if self.stage == "saving":
            return
        face = None if seen.blind else seen.face
        # The face that blinks and turns must be the one that is enrolled.
        swapped = sample and self._embeddings and distance(sample, typical(self._embeddings)) > SAME_PERSON
        if self._embeddings and (swapped or now - self._face_at > LOST_SECONDS):
            self._start()
            self._restarted_at = now
            sample = None
        if sample:
            self._embedded_at = now
        self.hint = self._hint(face, seen)
        if face:
            self._face_at = now
            if not self.hint:
                self._advance(now, face, sample)
        if not self.hint and now - self._restarted_at < NOTICE_SECONDS:
            self.hint = "started_again"

    def _hint(self, face: Face | None, seen: Observation) -> Hint | None:
        if face is None:
            return self.light or "no_face"
        if any(other.living and other.size > face.box.size / 3 for other in seen.others):
            return "several"
        if self.stage == "turn":
            return None
        if face.masked:
            return "masked"
        if face.box.size < MIN_FACE_PIXELS:
            return "far"
        if self.stage == "look" and abs(face.yaw) > FACING_DEGREES:
            return "turned"
        return flaw_of(face, self.size)

    def _advance(self, now: float, face: Face, sample: FaceEmbedding | None) -> None:
        turn = abs(face.yaw - fmean(each.yaw for each in self._faces)) if self._faces else 0
        if self.stage == "blink":
            self.stage = "turn" if self._life.step(now, face) == "blink" else "blink"
        elif self.stage == "turn":
            solid = abs(nose_place(face) - fmean(map(nose_place, self._faces))) >= NOSE_SHIFT
            self._turned_frames = self._turned_frames + 1 if turn >= TURN_DEGREES and solid else 0
            self.stage = "look_again" if self._turned_frames >= TURNED_FRAMES else "turn"
        elif sample and (self.stage == "look" or turn <= BACK_DEGREES):
            self._embeddings.append(sample)
            self._faces.append(face)
            if len(self._embeddings) % EMBEDDINGS == 0:
                self.stage = "blink" if self.stage == "look" else "saving"
        # Poor light is named but stops nobody, since a dark face in a good picture can pass for it.
        self.hint = self.light
