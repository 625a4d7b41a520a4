"""The four requests that a student's host makes."""

import base64
import functools
import time
from typing import NamedTuple

import msgspec
from aiohttp import web
from nacl.signing import SigningKey
from sqlalchemy import Connection

from heedful_contract import (
    FINAL_REFUSALS,
    REMOVALS,
    SIGNATURE_HEADER,
    SITE_KEY_HEADER,
    CourseStatus,
    Joining,
    Refusal,
    signed_reply,
)
from heedful_site.errors import Refused
from heedful_site.intake import Intake
from heedful_site.storage import lectures, settings, students, summaries
from heedful_site.storage.database import UNAVAILABLE
from heedful_site.storage.summaries import SignedRequest

from .context import database
from .limits import limit
from .monitoring import METRICS


class RecentStatus(NamedTuple):
    status: CourseStatus
    site_key: bytes


STATUS_SECONDS = 0.5  # a class that waits for its lecture all asks the same thing
INTAKE = web.AppKey("intake", Intake)
STATUSES = web.AppKey("statuses", dict[str, RecentStatus])

routes = web.RouteTableDef()
_signing_key = functools.lru_cache(1)(SigningKey)


def reply(message: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(message), status=status, content_type="application/json")


def proven_reply(request: web.Request, site_key: bytes, message: object, status: int = 200) -> web.Response:
    """Signed with the database's own key, so that a site on another database cannot pass for this one."""
    response = reply(message, status)
    if site_key:
        assert isinstance(response.body, bytes)
        key = _signing_key(site_key)
        signature = key.sign(signed_reply(request.path, response.body)).signature
        response.headers[SIGNATURE_HEADER] = base64.b64encode(signature).decode()
        response.headers[SITE_KEY_HEADER] = base64.b64encode(bytes(key.verify_key)).decode()
    return response


async def current_site_key(request: web.Request) -> bytes:
    """Never remembered, since a database can be changed under a running site."""
    try:
        return (await database(request).read(settings.read)).site_key
    except UNAVAILABLE:
        return b""


async def refusal_reply(request: web.Request, refusal: Refused) -> web.Response:
    final = refusal.code in FINAL_REFUSALS | REMOVALS
    site_key = await current_site_key(request) if final else b""
    return proven_reply(request, site_key, Refusal(refusal.code, str(refusal)), refusal.status)


async def read_signed(request: web.Request, kind: str) -> SignedRequest:
    device = request.match_info["device"]
    limit(request, f"{kind} from a computer", device)
    try:
        signature = base64.b64decode(request.headers[SIGNATURE_HEADER], validate=True)
    except (KeyError, ValueError):
        raise Refused(403, "forged", f"The {SIGNATURE_HEADER} header is missing or is not base64.") from None
    return SignedRequest(device, await request.read(), signature)


@routes.post("/api/students/{device}/enrolment")
async def take_enrolment(request: web.Request) -> web.Response:
    signed = await read_signed(request, "enrolments")
    return reply(await database(request).run(summaries.receive_enrolment, signed), 201)


@routes.post("/api/students/{device}/summaries")
async def take_summary(request: web.Request) -> web.Response:
    started = time.perf_counter()
    outcome = await request.app[INTAKE].submit(await read_signed(request, "summaries"))
    if isinstance(outcome, Refused):
        request.app[METRICS].refused.labels(outcome.code).inc()
        return await refusal_reply(request, outcome)
    request.app[METRICS].confirmed.observe(time.perf_counter() - started)
    return reply(outcome, 201)


def _read_status(db: Connection, code: str) -> RecentStatus:
    return RecentStatus(lectures.status_behind_link(db, code), settings.read(db).site_key)


@routes.get("/api/courses/{code}")
async def course_status(request: web.Request) -> web.Response:
    limit(request, "status requests from an address")
    code = request.match_info["code"]
    known = request.app[STATUSES]
    if known and abs(time.time() - next(iter(known.values())).status.now) > STATUS_SECONDS:
        known.clear()
    recent = known[code] = known.get(code) or await database(request).read(_read_status, code)
    return proven_reply(request, recent.site_key, msgspec.structs.replace(recent.status, now=time.time()))


@routes.post("/api/courses/{code}/students")
async def join(request: web.Request) -> web.Response:
    limit(request, "joinings from an address")
    joining = msgspec.json.decode(await request.read(), type=Joining)
    return reply(await database(request).run(students.add_device, request.match_info["code"], joining), 201)
