"""Wires the site together."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

import msgspec
import sqlalchemy
from aiohttp import web
from aiohttp.typedefs import Handler

from . import chores
from .errors import Invalid, Refused, log_failure, unavailable
from .intake import Intake
from .storage import settings
from .storage.database import UNAVAILABLE, Database
from .web import (
    api,
    attendance_pages,
    course_pages,
    identity_pages,
    lecture_pages,
    live,
    lti_pages,
    monitoring,
    operator_pages,
    roster_pages,
    sign_in,
    student_pages,
)
from .web.context import ADDRESS, DATABASE, Address, page, show
from .web.limits import LIMITS, Limits, limit

MAX_REQUEST_BYTES = 64 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
PAGES = (
    sign_in,
    operator_pages,
    course_pages,
    roster_pages,
    lecture_pages,
    live,
    attendance_pages,
    identity_pages,
    student_pages,
)


def _screen(request: web.Request, from_host: bool) -> None:
    if not request.path.isprintable():
        raise web.HTTPNotFound
    if not from_host:
        limit(request, "requests from an address")
    cross_site = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if cross_site and request.method == "POST" and not request.path.startswith("/lti/"):
        raise Refused(403, "cross_site", "This form was sent from another site.")


@web.middleware
async def explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    from_host = request.path.startswith("/api/")
    try:
        _screen(request, from_host)
        return await handler(request)
    except Refused as error:
        refusal = error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        refusal = Invalid(f"The request could not be read: {error}")
    except web.HTTPRequestEntityTooLarge as error:
        refusal = Refused(413, "oversized", f"That is too large. {error.text}")
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        refusal = Refused(error.status, "not_found", "There is no such page.")
    except sqlalchemy.exc.IntegrityError:
        refusal = Refused(409, "conflict", "Somebody changed this at the same moment. Reload the page and try again.")
    except (*UNAVAILABLE, sqlalchemy.exc.TimeoutError) as error:
        log_failure(error)
        refusal = unavailable()
    if from_host:
        return await api.refusal_reply(request, refusal)
    show(request, error=refusal)
    return page(request, "refused.html")


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    if not request.path.startswith("/api/students/"):
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        if request.app[ADDRESS].public.startswith("https:"):
            response.headers["Strict-Transport-Security"] = "max-age=31536000"


async def background_work(app: web.Application) -> AsyncIterator[None]:
    await app[DATABASE].run(settings.change)  # makes the site's keys, the first time
    following = chores.repeat(live.POLL_SECONDS, partial(app[live.FOLLOWERS].poll, app[DATABASE]))
    work = (app[api.INTAKE].run(), following, *chores.all_chores(app[DATABASE], app[ADDRESS].__str__))
    tasks = list(map(asyncio.create_task, work))
    yield
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def end_streams(app: web.Application) -> None:
    app[live.FOLLOWERS].close()


def create_app(database: Database, public_url: str = "") -> web.Application:
    app = web.Application(middlewares=[explain_refusals], client_max_size=MAX_REQUEST_BYTES)
    app[DATABASE], app[ADDRESS], app[LIMITS] = database, Address(public_url), Limits()
    app[api.INTAKE], app[api.STATUSES], app[live.FOLLOWERS] = Intake(database), {}, live.Followers()
    app[monitoring.METRICS] = monitoring.Metrics()
    app[monitoring.METRICS].waiting.set_function(lambda: len(app[api.INTAKE].waiting))
    for module in (api, *PAGES, lti_pages, monitoring):
        app.add_routes(module.routes)
    app.router.add_static("/static", Path(__file__).parent / "web/static")
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(end_streams)
    app.cleanup_ctx.append(background_work)
    return app
