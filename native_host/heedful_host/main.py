"""The program that a browser starts: `heedful-host`."""

import asyncio
import contextlib
import os
import sys
import threading
from typing import IO

from heedful import __version__

from .host import Host
from .log import log, start_log
from .protocol import wire
from .protocol.messages import Reply, parse_request
from .requests import Requests
from .store import data_folder
from .store.database import Store


async def serve(incoming: IO[bytes], outgoing: IO[bytes]) -> int:
    def send(reply: Reply) -> None:
        with contextlib.suppress(OSError):  # the browser has gone, and the input is about to end
            outgoing.write(wire.frame(reply))
            outgoing.flush()

    store = Store(data_folder())
    start_log(store.folder)
    log.info("started: Heedful %s, Python %s, %s", __version__, sys.version.split()[0], sys.platform)
    host = Host(store, send)
    requests = Requests(host)
    host.start()
    loop = asyncio.get_running_loop()
    ended = asyncio.Event()
    room = threading.Semaphore(16)  # a flood waits in the pipe, not in memory

    def handle(message: bytes | wire.WireError) -> None:
        try:
            if isinstance(message, wire.WireError):
                raise message
            requests.handle(parse_request(message))
        except Exception as error:  # one bad message must not end the lecture
            host.fail(error)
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
    await host.close()
    store.close()
    log.info("stopped")
    return 0


def main() -> int:
    if sys.stdin.isatty():
        sys.exit("heedful-host is started by the browser. To check it, run: heedful doctor")
    # Thread pools would only spin and take memory: the pictures are tiny.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    return asyncio.run(serve(*wire.take_standard_streams()))
