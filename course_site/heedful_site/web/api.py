"""The four requests that a student's host makes."""

import base64
import time

import msgspec
from aiohttp import web

from heedful.contract import SIGNATURE_HEADER, CourseStatus, Joining, Refusal
from heedful_site.errors import Refused
from heedful_site.intake import Intake
from heedful_site.storage import lectures, students, summaries
from heedful_site.storage.summaries import Letter

from .context import database
from .limits import limit
from .monitoring import METRICS

STATUS_SECONDS = 0.5  # a class that waits for its lecture all asks the same thing
INTAKE = web.AppKey("intake", Intake)
STATUSES = web.AppKey("statuses", dict[str, CourseStatus])

routes = web.RouteTableDef()


def reply(message: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(message), status=status, content_type="application/json")


def refusal_reply(refusal: Refused) -> web.Response:
    return reply(Refusal(refusal.code, str(refusal)), refusal.status)


async def read_letter(request: web.Request, kind: str) -> Letter:
    device = request.match_info["device"]
    limit(request, f"{kind} from a computer", device)
    try:
        signature = base64.b64decode(request.headers[SIGNATURE_HEADER], validate=True)
    except (KeyError, ValueError):
        raise Refused(403, "forged", f"The {SIGNATURE_HEADER} header is missing or is not base64.") from None
    return Letter(device, await request.read(), signature)


@routes.post("/api/students/{device}/enrolment")
async def take_enrolment(request: web.Request) -> web.Response:
    letter = await read_letter(request, "enrolments")
    return reply(await database(request).run(summaries.receive_enrolment, letter), 201)


@routes.post("/api/students/{device}/summaries")
async def take_summary(request: web.Request) -> web.Response:
    started = time.perf_counter()
    outcome = await request.app[INTAKE].submit(await read_letter(request, "summaries"))
    if isinstance(outcome, Refused):
        request.app[METRICS].refused.labels(outcome.code).inc()
        return refusal_reply(outcome)
    request.app[METRICS].confirmed.observe(time.perf_counter() - started)
    return reply(outcome, 201)


@routes.get("/api/courses/{code}")
async def course_status(request: web.Request) -> web.Response:
    limit(request, "status requests from an address")
    code, known = request.match_info["code"], request.app[STATUSES]
    if known and abs(time.time() - next(iter(known.values())).now) > STATUS_SECONDS:
        known.clear()
    status = known[code] = known.get(code) or await database(request).read(lectures.status_behind_link, code)
    return reply(msgspec.structs.replace(status, now=time.time()))


@routes.post("/api/courses/{code}/students")
async def join(request: web.Request) -> web.Response:
    limit(request, "joinings from an address")
    joining = msgspec.json.decode(await request.read(), type=Joining)
    return reply(await database(request).run(students.add_device, request.match_info["code"], joining), 201)
