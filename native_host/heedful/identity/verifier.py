"""A lecture's verdict, from several good frames of a face that has been seen to live."""

import math
from collections import deque

from heedful.geometry import Box
from heedful.measurements import Observation
from heedful_contract import Verdict

from .life import Life
from .likeness import FaceEmbedding, typical, verdict_of

TO_VERIFY, TO_DOUBT = 3, 6  # how many of the latest embeddings decide
SETTLED_SECONDS, UNSETTLED_SECONDS = 5.0, 0.5  # between embeddings, once they agree and until then
PATIENCE_SECONDS = 10.0  # a view that settles nothing for this long is tried at the slower pace
AFTER_SIGN_SECONDS = 2.0  # an embedding this soon after a sign of life is of the face that gave it
SIGN_WANTED_SECONDS = 8.0  # a sign is followed up once the last one that was is this old
FRESH_SECONDS = 30.0  # for which an embedding, or a sign, speaks for the face
REMEMBERED = 12  # verified embeddings
STAYED_SECONDS = 15.0  # a picture on the wall that is followed in the student's place is let go sooner
MAX_GAP_SECONDS = 2.0
SAME_PLACE_OVERLAP = 0.4


class Verifier:
    """Whatever could hide a change of person, such as a lost face or a frozen camera, starts it afresh."""

    hurried = False

    def __init__(self, template: FaceEmbedding) -> None:
        self.template = template
        self._verified: deque[FaceEmbedding] = deque(maxlen=REMEMBERED)
        self._start(-math.inf)

    def _start(self, now: float) -> None:
        self.verdict: Verdict = "unknown"
        self._said: deque[Verdict] = deque(maxlen=TO_DOUBT)
        self._life = Life()
        self._box: Box | None = None
        self._now = self._settled_at = self._undoubted_at = now
        self._embedded_at = self._sign_at = self._signed_embedded_at = -math.inf
        self._lived_at: dict[Verdict, float] = {}  # when a face of each kind last gave a sign

    def wants_embedding(self, now: float) -> bool:
        unused_sign = self._embedded_at < self._sign_at > now - AFTER_SIGN_SECONDS
        if unused_sign and now - self._signed_embedded_at > SIGN_WANTED_SECONDS:
            return True
        eager = self._settled_at < self._now < self._settled_at + PATIENCE_SECONDS
        return bool(self._box) and now - self._embedded_at >= (UNSETTLED_SECONDS if eager else SETTLED_SECONDS)

    def step(self, now: float, seen: Observation, sample: FaceEmbedding | None) -> None:
        face = seen.face
        if face is None or seen.blind:
            self._start(now)
            return
        if now - self._now > MAX_GAP_SECONDS or (self._box and face.box.overlap(self._box) < SAME_PLACE_OVERLAP):
            self._start(now)
        self._now = now
        self._box = face.box
        if self._life.step(now, face):
            self._sign_at = now
        if now - self._embedded_at > FRESH_SECONDS:
            self._said.clear()
        if sample:
            self._take(now, sample)
        likeness = self._likeness()
        if likeness != "unknown" and likeness == self._said[-1]:
            self._settled_at = now
        if "not_verified" not in self._said:
            self._undoubted_at = now
        lives = now - self._lived_at.get(likeness, -math.inf) < FRESH_SECONDS
        lives |= likeness == "not_verified" and bool(self._verified) and now - self._undoubted_at > STAYED_SECONDS
        # With two people in view, the one being followed may simply be the other.
        company = likeness == "not_verified" and any(other.living for other in seen.others)
        self.verdict = likeness if lives and not company else "unknown"

    def _take(self, now: float, sample: FaceEmbedding) -> None:
        alike = [each for each in self._verified if each.masked == sample.masked]
        self._embedded_at = now
        said = verdict_of(self.template, sample, typical(alike) if alike else None)
        self._said.append(said)
        if said == self._likeness() == "verified":
            self._verified.append(sample)
        if now - self._sign_at < AFTER_SIGN_SECONDS:
            self._signed_embedded_at = now
            if said != "unknown":
                self._lived_at = {said: self._sign_at}

    def _likeness(self) -> Verdict:
        said = list(self._said)
        if len(said) >= TO_VERIFY and said[-TO_VERIFY:].count("verified") > TO_VERIFY / 2:
            return "verified"
        if len(said) == TO_DOUBT and "verified" not in said and said.count("not_verified") >= TO_DOUBT / 2:
            return "not_verified"
        return "unknown"
