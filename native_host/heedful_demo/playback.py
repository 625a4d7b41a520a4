"""A stand-in for the browser: answers a real host's requests from footage."""

import asyncio
import time
from collections.abc import Callable, Iterator

from cv2.typing import MatLike

from heedful.errors import HeedfulError
from heedful.vision.views import View, cut, cut_in_colour
from heedful_host.protocol import messages
from heedful_host.protocol.client import HostClient

from .footage import FPS


async def play(
    host: HostClient,
    page: messages.Page,
    footage: Callable[[], Iterator[MatLike]],
    on_status: Callable[[messages.Status], None],
    on_nudge: Callable[[messages.Nudge], None] = lambda _: None,
) -> None:
    """Plays the footage in real time, over and over, until cancelled."""

    def looped() -> Iterator[MatLike]:
        while True:
            yield from footage()

    frames = looped()
    frame = next(frames)
    played = 0
    started = time.monotonic()

    async def answer(look: messages.Look) -> messages.Pixels:
        nonlocal frame, played
        faces = []
        asked_at = time.monotonic()
        for index in range(look.frames):
            await asyncio.sleep(asked_at + index * look.frame_ms / 1000 - time.monotonic())
            for _ in range(int((time.monotonic() - started) * FPS) - played):
                frame = next(frames)
                played = played + 1
            if look.face:
                view = View(*look.face)
                left, top, columns, rows = look.parts.get(index, (0, 0, view.columns, view.rows))
                faces.append(cut(frame, view)[top : top + rows, left : left + columns].tobytes())
        scene = cut(frame, View(*look.scene)).tobytes() if look.scene else None
        colour = cut_in_colour(frame, View(*look.face)).tobytes() if look.face and look.portrait else None
        return messages.Pixels(look.id, frame.shape[1], frame.shape[0], faces, scene, colour)

    host.send(messages.Cameras([page]))
    while True:
        match await host.receive():
            case messages.Look() as look:
                host.send(await answer(look))
            case messages.Status() as status:
                on_status(status)
            case messages.Nudge() as nudge:
                on_nudge(nudge)
            case messages.Error(_, message):
                raise HeedfulError(message)
