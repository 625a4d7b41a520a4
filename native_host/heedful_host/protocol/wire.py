"""Native messaging's framing: four bytes of length in the machine's own order, then JSON."""

import os
import struct
import sys
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from heedful.errors import HeedfulError

LENGTH = struct.Struct("=I")
MAX_MESSAGE_BYTES = 1024 * 1024  # the browsers' limit for our messages; ten times the largest that we expect


class WireError(HeedfulError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message, code)


def frame(message: Any) -> bytes:
    body = msgspec.json.encode(message)
    return LENGTH.pack(len(body)) + body


def read_messages(stream: IO[bytes]) -> Iterator[bytes | WireError]:
    """Each message's body, or what was wrong with it, until the stream ends."""
    while header := stream.read(LENGTH.size):
        if len(header) < LENGTH.size:
            yield WireError("truncated", f"The input ended {len(header)} bytes into a message's length.")
            return
        (length,) = LENGTH.unpack(header)
        if length > MAX_MESSAGE_BYTES:
            yield WireError("oversized", f"A message of {length} bytes is over the limit of {MAX_MESSAGE_BYTES}.")
            while length and (skipped := stream.read(min(length, MAX_MESSAGE_BYTES))):
                length -= len(skipped)
        elif len(body := stream.read(length)) < length:
            yield WireError("truncated", f"The input ended after {len(body)} of a message's {length} bytes.")
        else:
            yield body


def take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Private, binary copies of stdin and stdout. A stray print, from Python or C, then goes to stderr."""
    incoming = os.dup(0)
    outgoing = os.dup(1)
    os.dup2(2, 1)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(incoming, os.O_BINARY)
        msvcrt.setmode(outgoing, os.O_BINARY)
    return os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
