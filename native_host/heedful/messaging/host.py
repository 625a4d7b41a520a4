"""The program that a browser starts: `heedful-host`."""

import asyncio
import contextlib
import os
import sys
import threading
from typing import IO

from heedful.errors import HeedfulError
from heedful.reporting.store import Store, data_folder

from . import wire
from .messages import Reply, error_reply, parse_request
from .session import Session


async def serve(incoming: IO[bytes], outgoing: IO[bytes]) -> int:
    def send(reply: Reply) -> None:
        with contextlib.suppress(OSError):  # the browser has gone, and the input is about to end
            outgoing.write(wire.frame(reply))
            outgoing.flush()

    try:
        store = Store(data_folder())
    except HeedfulError as error:
        send(error_reply(error))
        return 1
    session, loop, ended = Session(store, send), asyncio.get_running_loop(), asyncio.Event()
    room = threading.Semaphore(16)  # a flood waits in the pipe, not in memory

    def handle(message: bytes | wire.WireError) -> None:
        try:
            if isinstance(message, wire.WireError):
                raise message
            session.handle(parse_request(message))
        except Exception as error:  # one bad message must not end the lecture
            session.fail(error)
        room.release()

    def read() -> None:
        """On a thread, because Windows cannot wait for a browser's pipe in an event loop."""
        with contextlib.suppress(OSError):
            for message in wire.read_messages(incoming):
                room.acquire()
                loop.call_soon_threadsafe(handle, message)
        loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=read, daemon=True).start()
    await ended.wait()
    await session.close()
    store.close()
    return 0


def main() -> int:
    if sys.stdin.isatty():
        sys.exit("heedful-host is started by the browser. To check it, run: heedful doctor")
    # Thread pools would only spin and take memory: the pictures are tiny.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    return asyncio.run(serve(*wire.take_standard_streams()))
