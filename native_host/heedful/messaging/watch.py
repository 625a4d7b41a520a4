"""Watching one camera: asks the browser for views, and reads what comes back."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable
from functools import cached_property
from typing import Literal

import numpy as np
from cv2.typing import MatLike

from heedful.identity.sampling import Examiner, Sampler
from heedful.judge import Judge
from heedful.measurements import Face, Observation, Reading
from heedful.vision.camera_health import light_hint
from heedful.vision.frames import DeliveredViews
from heedful.vision.tracker import Tracker
from heedful.vision.views import View

from . import batches
from .messages import Look, Pixels, Reply
from .self_view import sight
from .wire import WireError

FOR_EYES, FOR_HEAD = 1 / 15, 1 / 5  # seconds between frames; only a blink is quick
BATCH_SECONDS = 0.6  # of frames in one message; messages cost the browser more than pixels do
STEADY_SHIFT = 0.1  # a view that moves by more than this share of its side is renewed more often
ANSWER_SECONDS = 1.0  # on top of the time that the frames take
NO_PICTURE = Pixels(-1, 0, 0)


class Watch:
    """With one request out at a time, a slow computer drops frames and builds no queue."""

    _request_ids = itertools.count()

    def __init__(self, judge: Judge, send: Callable[[Reply], None]) -> None:
        self.judge, self._send = judge, send
        self.mirror = False
        self.examiner: Examiner | None = None
        self.frames_read = self.blinks = 0
        self._tracker = Tracker()
        self.size, self._last_at = (0, 0), 0.0
        self._batch = 1
        self._scene: MatLike | None = None
        self._face: MatLike | None = None
        self._followed: Face | None = None
        self._asked: tuple[Look, asyncio.Future[Pixels]] | None = None

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler()

    def light(self) -> Literal["dim", "backlit"] | None:
        return None if self._scene is None else light_hint(self._scene, self._face)

    def receive(self, pixels: Pixels) -> None:
        if not self._asked or self._asked[0].id != pixels.id or self._asked[1].done():
            return  # too late
        look, answer = self._asked
        expected = (
            [columns * rows for _, _, columns, rows in batches.parts_of(look)],
            look.scene and look.scene[4] * look.scene[5],
            3 * look.face[4] * look.face[5] if look.face and look.portrait else None,
        )
        given = (
            [*map(len, pixels.faces)],
            pixels.scene and len(pixels.scene),
            pixels.portrait and len(pixels.portrait),
        )
        if pixels.width and pixels.height and given != expected:
            raise WireError("malformed", "The views are not of the sizes that were asked for.")
        answer.set_result(pixels)

    async def readings(self, page: int) -> AsyncIterator[tuple[float, Reading]]:
        """Each reading, with the monotonic time of its frame."""
        due, face = time.monotonic(), None
        while True:
            start, before = max(time.monotonic(), self._last_at), face
            face, scene = self._tracker.wanted(start, self.size) if all(self.size) else (None, None)
            pace = FOR_EYES if self.judge.signals.fatigue or self.examiner or self.mirror else FOR_HEAD
            frames = self._batch_size(before, face, round(BATCH_SECONDS / pace))
            if face or scene or not all(self.size):
                look = Look(next(self._request_ids), page, frames, 1000 * pace, face, scene)
                if face and self.examiner:
                    look.portrait = self.examiner.wants_print(start)
                elif face and self._followed and pace == FOR_EYES:
                    look.parts = batches.eye_parts(face, self._followed, frames)
                pixels = await self._ask(look)
                placed_for, self.size = self.size, (pixels.width, pixels.height)
                if not all(self.size):
                    yield start, self._judged(start, Observation(blind=True), None)
                elif self.size == placed_for:
                    for index, frame in enumerate(self._frames(look, pixels)):
                        self._last_at = start + index * pace
                        yield self._last_at, self._read(frame)
            due = max(due + frames * pace, time.monotonic() - pace)
            await asyncio.sleep(due - time.monotonic())

    def _frames(self, look: Look, pixels: Pixels) -> list[DeliveredViews]:
        face, scene = (View(*each) if each else None for each in (look.face, look.scene))
        views = [{face: each} for each in batches.face_pictures(look, pixels.faces)] if face else [{}]
        frames = [DeliveredViews(self.size, face, each) for each in views]
        if scene and pixels.scene:
            views[-1][scene] = self._scene = np.frombuffer(pixels.scene, np.uint8).reshape(scene.rows, scene.columns)
        if face and pixels.portrait:
            colour = np.frombuffer(pixels.portrait, np.uint8).reshape(face.rows, face.columns, 3)
            frames[-1] = frames[-1]._replace(colour=colour)
        return frames

    def _batch_size(self, before: View | None, face: View | None, largest: int) -> int:
        """A still student's view stays good for many frames. A moving one's does not."""
        if not (before and face) or self.mirror or (self.examiner and self.examiner.hurried):
            self._batch = 1
        elif before.shift_to(face) > STEADY_SHIFT:
            self._batch = max(1, self._batch // 4)
        else:
            self._batch = min(self._batch + 1, largest)
        return self._batch

    async def _ask(self, look: Look) -> Pixels:
        answer = asyncio.Future[Pixels]()
        self._asked = look, answer
        self._send(look)
        try:
            async with asyncio.timeout(look.frames * look.frame_ms / 1000 + ANSWER_SECONDS):
                return await answer
        except TimeoutError:
            return NO_PICTURE

    def _judged(self, at: float, seen: Observation, frame: DeliveredViews | None) -> Reading:
        if self.examiner:
            self.examiner.step(
                at, seen, self._sampler.take(frame, seen) if frame and frame.colour is not None else None
            )
        return self.judge.step(at, seen)

    def _read(self, frame: DeliveredViews) -> Reading:
        seen = self._tracker.observe(self._last_at, frame, thorough=bool(self.examiner or self.mirror))
        reading = self._judged(self._last_at, seen, frame)
        self._face = frame.pixels[frame.face] if frame.face and reading.face else None
        self._followed = seen.face
        self.frames_read += 1
        self.blinks += sum(event.kind == "blink" for event in reading.events)
        if self.mirror and self._scene is not None:
            self._send(sight(self._scene, frame, reading.face, self.light()))
        return reading
