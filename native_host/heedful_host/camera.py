"""A page's camera, across the browser's wire."""

import asyncio
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from .protocol.messages import Look, Pixels, Reply

if TYPE_CHECKING:
    from heedful.vision.batches import Batch, BatchRequest

ANSWER_SECONDS = 1.0  # on top of the time that the frames take


class Camera:
    def __init__(self, send: Callable[[Reply], None]) -> None:
        self._send = send
        self._ids = itertools.count()
        self._awaited: dict[int, asyncio.Future[Pixels]] = {}

    async def fetch(self, page: int, request: "BatchRequest") -> "Batch":
        """A page that does not answer in time has given no picture."""
        from heedful.vision.batches import Batch

        look = Look(
            id=next(self._ids),
            page=page,
            frames=request.frames,
            frame_ms=1000 * request.interval,
            face=request.face,
            scene=request.scene,
            portrait=request.portrait,
            parts={**request.parts},
        )
        answer = self._awaited[look.id] = asyncio.Future[Pixels]()
        self._send(look)
        try:
            async with asyncio.timeout(request.frames * request.interval + ANSWER_SECONDS):
                pixels = await answer
        except TimeoutError:
            return Batch((0, 0), [])
        finally:
            del self._awaited[look.id]
        return Batch((pixels.width, pixels.height), pixels.faces, pixels.scene, pixels.portrait)

    def receive(self, pixels: Pixels) -> None:
        answer = self._awaited.get(pixels.id)
        if answer and not answer.done():
            answer.set_result(pixels)
