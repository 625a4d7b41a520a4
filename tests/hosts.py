"""Running real hosts, with footage in place of a browser."""

import asyncio
import contextlib
import sqlite3

import aiohttp
from aiohttp import web

from heedful_demo import footage, playback
from heedful_host.install.registration import host_program
from heedful_host.protocol import messages
from heedful_host.protocol.client import running_host
from heedful_host.store.database import Store

from .helpers import eventually


def host_in(room):
    return running_host(host_program(), room.folder)


async def reply_of(host, kind, **fields):
    async with asyncio.timeout(30):
        while True:
            reply = await host.receive()
            if isinstance(reply, kind) and all(getattr(reply, name) == value for name, value in fields.items()):
                return reply


async def assert_looks_at_nothing(host, activity):
    await reply_of(host, messages.Status, activity=activity)
    await asyncio.sleep(1.5)
    host.send(messages.Echo("done"))
    while (reply := await host.receive()) != messages.Echo("done"):
        assert not isinstance(reply, messages.Look)


@contextlib.asynccontextmanager
async def attending(host, room, state="attentive", nudges=None, frames=None, page=None):
    """Plays a seated student to the host, and yields the statuses that it has sent."""
    statuses = []
    playing = asyncio.create_task(
        playback.play(
            host,
            page or messages.Page(0, room.course.meeting),
            lambda: frames or footage.animate(8),
            statuses.append,
            [].append if nudges is None else nudges.append,
        )
    )
    try:
        await eventually(lambda: playing.done() or (statuses and (state is None or statuses[-1].state == state)))
        yield statuses
    finally:
        playing.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await playing


class Relay:
    """Stands between host and site: records each request, and can fail."""

    def __init__(self, site):
        self.site, self.requests, self.fault = site, [], None
        self.app = web.Application()
        self.app.router.add_route("*", "/{path:.*}", self.relay)

    async def relay(self, request):
        body = await request.read()
        self.requests.append((request.method, request.path_qs, dict(request.headers), body))
        if self.fault == "down":
            return web.Response(status=502, text="Bad gateway")
        async with aiohttp.request(
            request.method, self.site + request.path_qs, data=body, headers=request.headers
        ) as reply:
            if self.fault == "reply_lost" and body:
                return web.Response(status=504)
            signed = {name: value for name, value in reply.headers.items() if name.startswith("Heedful-")}
            return web.Response(status=reply.status, body=await reply.read(), headers=signed)


def stored(room, read=Store.snapshot, *arguments):
    with contextlib.closing(Store(room.folder)) as store:
        return read(store, *arguments)


def the_course(room):
    (course,) = stored(room).joined()
    return course


def change_store(room, statement):
    with contextlib.closing(sqlite3.connect(room.folder / "student.sqlite3")) as db, db:
        return db.execute(statement).fetchall()


async def done(host, request):
    """Sends it, and gives the answer."""
    request.ref = "the ref"
    host.send(request)
    return await reply_of(host, messages.Referring, ref=request.ref)
