"""Wires the site together."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
import sqlalchemy
from aiohttp import web
from aiohttp.typedefs import Handler

from heedful.contract import Refusal

from .errors import Refused
from .storage import totals
from .storage.database import Database
from .web import api, course_pages, lecture_pages, sign_in
from .web.context import DATABASE, PUBLIC_URL, page

MAX_REQUEST_BYTES = 16 * 1024
SEAL_SECONDS = 1
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
log = logging.getLogger(__name__)


@web.middleware
async def explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if request.method == "POST" and request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            raise Refused(403, "cross_site", "This form was sent from another site.")
        return await handler(request)
    except Refused as error:
        refusal = error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        refusal = Refused(400, "malformed", f"The request could not be read: {error}")
    except web.HTTPRequestEntityTooLarge:
        refusal = Refused(413, "oversized", f"The request is over the limit of {MAX_REQUEST_BYTES} bytes.")
    except web.HTTPNotFound:
        refusal = Refused(404, "not_found", "There is no such page.")
    except sqlalchemy.exc.OperationalError as error:
        log.error("The database failed: %s", error.orig)  # not the statement, whose values hold scores
        refusal = Refused(503, "unavailable", "The site's database is not available. Try again shortly.")
    if request.path.startswith("/api/"):
        return api.reply(Refusal(refusal.code, str(refusal)), refusal.status)
    return page(request, "refused.html", refusal.status, error=refusal)


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


async def sealing(app: web.Application) -> AsyncIterator[None]:
    async def seal_forever() -> None:
        while True:
            try:
                await app[DATABASE].run(totals.seal_windows, time.time())
            except sqlalchemy.exc.OperationalError as error:
                log.error("The database failed: %s", error.orig)
            await asyncio.sleep(SEAL_SECONDS)

    task = asyncio.create_task(seal_forever())
    yield
    task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await task


async def end_streams(app: web.Application) -> None:
    app[lecture_pages.CLOSING].set()


def create_app(database: Database, public_url: str = "") -> web.Application:
    app = web.Application(middlewares=[explain_refusals], client_max_size=MAX_REQUEST_BYTES)
    app[DATABASE], app[PUBLIC_URL] = database, public_url
    app[sign_in.TRIES], app[lecture_pages.CLOSING] = sign_in.Tries(), asyncio.Event()
    for module in (api, sign_in, course_pages, lecture_pages):
        app.add_routes(module.routes)
    app.router.add_static("/static", Path(__file__).parent / "web/static")
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(end_streams)
    app.cleanup_ctx.append(sealing)
    return app
