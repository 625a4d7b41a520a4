"""Numbered commands over a WebSocket, which is the shape of both browsers' remote protocols."""

import asyncio
import itertools
from typing import Any

import aiohttp

from heedful.errors import HeedfulError

COMMAND_SECONDS = 60


class Remote:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._ids = itertools.count(1)
        self._turn = asyncio.Lock()

    async def call(self, method: str, session: str | None = None, /, **params: object) -> Any:
        command = {"id": next(self._ids), "method": method, "params": params} | (
            {"sessionId": session} if session else {}
        )
        async with self._turn, asyncio.timeout(COMMAND_SECONDS):
            await self._socket.send_json(command)
            async for message in self._socket:
                reply = message.json() if message.type is aiohttp.WSMsgType.TEXT else {}
                if reply.get("id") == command["id"]:
                    if "error" in reply:
                        raise HeedfulError(f"The browser refused {method}: {reply.get('message') or reply['error']}")
                    return reply["result"]
        raise ConnectionResetError("the browser has closed")
