"""Watching one lecture: asks the browser for views, and reads what comes back."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Callable

import numpy as np

from heedful.judge import Judge
from heedful.measurements import Observation, Reading
from heedful.vision.frames import DeliveredViews
from heedful.vision.tracker import Tracker
from heedful.vision.views import View

from .messages import Look, Pixels, Reply
from .wire import WireError

FRAME_SECONDS = 1 / 15
ANSWER_SECONDS = 1.0


class Watch:
    """The host sets the pace, since a hidden tab's timers slow down. With one request out at a time,
    a slow computer drops frames and builds no queue."""

    _request_ids = itertools.count()

    def __init__(self, judge: Judge, send: Callable[[Reply], None]) -> None:
        self.judge, self._send = judge, send
        self._tracker = Tracker()
        self.frames_read = 0
        self._size = (0, 0)
        self._asked: tuple[int, list[View], asyncio.Future[DeliveredViews]] | None = None

    def receive(self, pixels: Pixels) -> None:
        if not self._asked or self._asked[0] != pixels.id or self._asked[2].done():
            return  # too late
        _, views, answer = self._asked
        size = (pixels.width, pixels.height)
        if size != self._size or not all(size):  # the views were placed for another frame
            answer.set_result(DeliveredViews(size, {}))
            return
        if [len(content) for content in pixels.views] != [view.columns * view.rows for view in views]:
            raise WireError("malformed", "The views are not of the sizes that were asked for.")
        pictures = {
            view: np.frombuffer(content, np.uint8).reshape(view.rows, view.columns)
            for view, content in zip(views, pixels.views, strict=True)
        }
        answer.set_result(DeliveredViews(size, pictures))

    async def readings(self, page: int) -> AsyncIterator[Reading]:
        due = time.monotonic()
        while True:
            now = time.monotonic()
            views = self._tracker.wanted(now, self._size) if all(self._size) else []
            if views or not all(self._size):
                frame = await self._ask(page, views)
                self._size = frame.size
                if frame.pixels:
                    self.frames_read += 1
                    yield self.judge.step(now, self._tracker.observe(now, frame))
                elif not all(frame.size):
                    yield self.judge.step(now, Observation(blind=True))
            due = max(due + FRAME_SECONDS, time.monotonic() - FRAME_SECONDS)
            await asyncio.sleep(due - time.monotonic())

    async def _ask(self, page: int, views: list[View]) -> DeliveredViews:
        self._asked = request, _, answer = next(self._request_ids), views, asyncio.get_running_loop().create_future()
        self._send(Look(request, page, list(views)))
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return await answer
        except TimeoutError:
            return DeliveredViews((0, 0), {})
