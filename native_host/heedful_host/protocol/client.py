"""The browser's end of the wire, for running a real host with no browser."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec

from heedful.errors import HeedfulError

from . import wire
from .messages import Reply, Request

_replies: msgspec.json.Decoder[Reply] = msgspec.json.Decoder(Reply)


class HostClient:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self.process = process
        self.input = process.stdin
        self._output = process.stdout

    def send(self, request: Request) -> None:
        self.input.write(wire.frame(request))

    async def receive(self) -> Reply:
        try:
            (length,) = wire.LENGTH.unpack(await self._output.readexactly(wire.LENGTH.size))
            return _replies.decode(await self._output.readexactly(length))
        except asyncio.IncompleteReadError as error:
            raise HeedfulError("The host stopped without answering.") from error


@contextlib.asynccontextmanager
async def running_host(program: Path, home: Path) -> AsyncIterator[HostClient]:
    pipe = asyncio.subprocess.PIPE
    environment = os.environ | {"HEEDFUL_HOME": str(home)}
    client = HostClient(await asyncio.create_subprocess_exec(program, stdin=pipe, stdout=pipe, env=environment))
    try:
        yield client
    finally:
        client.input.close()
        try:
            await asyncio.wait_for(client.process.wait(), 10)
        except TimeoutError:
            client.process.kill()
