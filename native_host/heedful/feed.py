"""Feeds a `Monitor` from a camera that is not at hand: says which views to fetch, and reads those that come."""

import math
from collections.abc import Iterator
from functools import cached_property

from .identity.sampling import IdentityCheck, Sampler
from .measurements import Light, Reading
from .monitor import Monitor
from .vision import batches
from .vision.batches import Batch, BatchRequest
from .vision.camera_health import light_hint
from .vision.frames import DeliveredViews
from .vision.imaging import Image
from .vision.views import View

EYES_INTERVAL = 1 / 15  # seconds between frames
HEAD_INTERVAL = 1 / 5  # only a blink is quicker
BATCH_SECONDS = 0.6  # of frames in one message; messages cost the browser more than pixels do
STEADY_SHIFT = 0.1  # a view that moves by more than this share of its side is renewed more often


class Feed:
    """With one request out at a time, a slow computer drops frames and builds no queue."""

    def __init__(self, monitor: Monitor) -> None:
        self.identity_check: IdentityCheck | None = None
        self.shown = False  # the student is looking at the self-view
        self.due = -math.inf  # when to ask next
        self.size = (0, 0)  # of the camera's frame
        self.scene: Image | None = None  # the latest
        self.frame: DeliveredViews | None = None  # the one last read
        self._monitor = monitor
        self._read_at = -math.inf
        self._batch_size = 1
        self._face_view: View | None = None

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler()

    def light(self) -> Light | None:
        if self.scene is None:
            return None
        frame = self.frame
        face = frame.pixels[frame.face] if frame and frame.face and self._monitor.observation.face else None
        return light_hint(self.scene, face)

    def next_request(self, now: float) -> BatchRequest | None:
        """None while nothing needs looking at. Either way, ask again at `due`."""
        start = max(now, self._read_at)
        check = self.identity_check
        face, scene = self._monitor.wanted(start, self.size) if all(self.size) else (None, None)
        interval = EYES_INTERVAL if self._monitor.signals.fatigue or check or self.shown else HEAD_INTERVAL
        frames = self._next_batch_size(face, round(BATCH_SECONDS / interval))
        self.due = max(self.due, now - interval) + frames * interval
        if all(self.size) and not (face or scene):
            return None
        portrait = bool(face and check and check.wants_embedding(start))
        followed = self._monitor.observation.face
        eyes_alone = interval == EYES_INTERVAL and not check
        parts = batches.eye_parts(face, followed, frames) if face and followed and eyes_alone else {}
        return BatchRequest(start, frames, interval, face, scene, portrait, parts)

    def read(self, request: BatchRequest, batch: Batch) -> Iterator[tuple[float, Reading]]:
        """Each frame's time and reading."""
        placed_for = self.size
        self.size = batch.size
        if not all(batch.size):
            yield self._read(request.start, None)
        elif batch.size == placed_for:
            for index, frame in enumerate(batches.unpack(request, batch)):
                if request.scene in frame.pixels:
                    self.scene = frame.pixels[request.scene]
                yield self._read(request.start + index * request.interval, frame)

    def _read(self, seconds: float, frame: DeliveredViews | None) -> tuple[float, Reading]:
        self._read_at = seconds
        self.frame = frame
        check = self.identity_check
        reading = self._monitor.read(frame, seconds, thorough=bool(check or self.shown))
        if check:
            seen = self._monitor.observation
            sample = self._sampler.take(frame, seen) if frame and frame.colour is not None else None
            check.step(seconds, seen, sample)
        return seconds, reading

    def _next_batch_size(self, face: View | None, largest: int) -> int:
        """A still student's view stays good for many frames. A moving one's does not."""
        before = self._face_view
        self._face_view = face
        hurried = self.shown or (self.identity_check and self.identity_check.hurried)
        if hurried or not (before and face):
            self._batch_size = 1
        elif before.shift_to(face) > STEADY_SHIFT:
            self._batch_size = max(1, self._batch_size // 4)
        else:
            self._batch_size = min(self._batch_size + 1, largest)
        return self._batch_size
