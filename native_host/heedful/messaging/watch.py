"""Watching one camera: asks the browser for views, and reads what comes back."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable

import numpy as np
from cv2.typing import MatLike

from heedful.judge import Judge
from heedful.measurements import Observation, Reading
from heedful.vision.frames import DeliveredViews
from heedful.vision.tracker import Tracker
from heedful.vision.views import View

from .messages import FRAME_SECONDS, Look, Pixels, Reply
from .self_view import sight
from .wire import WireError

MAX_BATCH = 8  # frames a message; messages cost the browser more than pixels do
STEADY_SHIFT = 0.1  # a view that moves by more than this share of its side is renewed more often
ANSWER_SECONDS = 1.0  # on top of the time that the frames take
NO_PICTURE = Pixels(-1, 0, 0)


def _picture(view: View, content: bytes) -> MatLike:
    return np.frombuffer(content, np.uint8).reshape(view.rows, view.columns)


class Watch:
    """With one request out at a time, a slow computer drops frames and builds no queue."""

    _request_ids = itertools.count()

    def __init__(self, judge: Judge, send: Callable[[Reply], None]) -> None:
        self.judge, self._send = judge, send
        self.mirror = False
        self.frames_read = self.blinks = 0
        self._tracker = Tracker()
        self._size, self._last_at = (0, 0), 0.0
        self._batch = 1
        self._scene: MatLike | None = None
        self._asked: tuple[Look, asyncio.Future[Pixels]] | None = None

    def receive(self, pixels: Pixels) -> None:
        if not self._asked or self._asked[0].id != pixels.id or self._asked[1].done():
            return  # too late
        look, answer = self._asked
        expected = (
            [look.face[4] * look.face[5]] * look.frames if look.face else [],
            look.scene and look.scene[4] * look.scene[5],
        )
        if (
            pixels.width
            and pixels.height
            and ([*map(len, pixels.faces)], pixels.scene and len(pixels.scene)) != expected
        ):
            raise WireError("malformed", "The views are not of the sizes that were asked for.")
        answer.set_result(pixels)

    async def readings(self, page: int) -> AsyncIterator[tuple[float, Reading]]:
        """Each reading, with the monotonic time of its frame."""
        due, face = time.monotonic(), None
        while True:
            start, before = max(time.monotonic(), self._last_at), face
            face, scene = self._tracker.wanted(start, self._size) if all(self._size) else (None, None)
            frames = self._batch_size(before, face)
            if face or scene or not all(self._size):
                pixels = await self._ask(Look(next(self._request_ids), page, frames, face, scene))
                placed_for, self._size = self._size, (pixels.width, pixels.height)
                if not all(self._size):
                    yield start, self.judge.step(start, Observation(blind=True))
                elif self._size == placed_for:
                    for index in range(frames):
                        views = {face: _picture(face, pixels.faces[index])} if face else {}
                        if scene and pixels.scene and index == frames - 1:
                            views[scene] = self._scene = _picture(scene, pixels.scene)
                        self._last_at = start + index * FRAME_SECONDS
                        yield self._last_at, self._read(DeliveredViews(self._size, face, views))
            due = max(due + frames * FRAME_SECONDS, time.monotonic() - FRAME_SECONDS)
            await asyncio.sleep(due - time.monotonic())

    def _batch_size(self, before: View | None, face: View | None) -> int:
        """A still student's view stays good for many frames. A moving one's does not."""
        if not (before and face) or self.mirror:
            self._batch = 1
        elif before.shift_to(face) > STEADY_SHIFT:
            self._batch = max(1, self._batch // 4)
        else:
            self._batch = min(self._batch + 1, MAX_BATCH)
        return self._batch

    async def _ask(self, look: Look) -> Pixels:
        answer = asyncio.Future[Pixels]()
        self._asked = look, answer
        self._send(look)
        try:
            async with asyncio.timeout(look.frames * FRAME_SECONDS + ANSWER_SECONDS):
                return await answer
        except TimeoutError:
            return NO_PICTURE

    def _read(self, frame: DeliveredViews) -> Reading:
        reading = self.judge.step(self._last_at, self._tracker.observe(self._last_at, frame))
        self.frames_read += 1
        self.blinks += sum(event.kind == "blink" for event in reading.events)
        if self.mirror and self._scene is not None:
            self._send(sight(self._scene, frame, reading.face))
        return reading
