"""`heedful site serve` and `heedful site invite`."""

import asyncio
import contextlib
import gc
import sys
from collections.abc import AsyncIterator

from aiohttp import web
from yarl import URL

from heedful.errors import HeedfulError
from heedful_contract import is_secure

from .app import create_app
from .storage import accounts
from .storage.database import Database
from .web.context import ADDRESS, normal_email

if sys.platform == "win32":
    from asyncio import new_event_loop as new_event_loop
else:
    from uvloop import new_event_loop as new_event_loop


@contextlib.asynccontextmanager
async def serving(app: web.Application, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[str]:
    """Yields the address at which the app listens."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3)  # paths name students and hold invitations
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=4096).start()
        except (OSError, OverflowError) as error:
            raise HeedfulError(f"The site cannot listen on {host}, port {port}: {error}") from error
        reachable = "127.0.0.1" if host == "0.0.0.0" else host
        yield str(URL.build(scheme="http", host=reachable, port=runner.addresses[0][1]))
    finally:
        await runner.cleanup()


def collect_seldom() -> None:
    """By default, requests that wait for a commit look long-lived, and set off full collections of up to 50 ms."""
    gc.freeze()
    gc.set_threshold(50_000)


def checked_public_url(address: str) -> str:
    if address and not (is_secure(address) and URL(address).path_qs == "/"):
        raise HeedfulError(
            f"--public-url should be an HTTPS address with no path, such as https://heedful.example.edu, not {address}."
        )
    return address.rstrip("/")


async def serve(database_url: str, host: str, port: int, public_url: str) -> None:
    public_url = checked_public_url(public_url)
    with contextlib.closing(Database(database_url)) as database:
        async with serving(app := create_app(database, public_url), host, port) as address:
            app[ADDRESS].own = address
            collect_seldom()
            print(f"The course site is at {app[ADDRESS]}", flush=True)
            if token := await database.run(accounts.invite_operator):
                print(f"Make the operator's account at {app[ADDRESS]}/welcome/{token}", flush=True)
            await asyncio.Event().wait()


async def invite(database_url: str, email: str, site: str, operator: bool) -> None:
    email, site = normal_email(email), checked_public_url(site)
    with contextlib.closing(Database(database_url)) as database:
        print(f"{site}/welcome/{await database.run(accounts.invite, email, None, operator)}")
