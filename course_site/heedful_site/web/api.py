"""The three requests that a student's host makes."""

import base64

import msgspec
from aiohttp import web

from heedful.contract import SIGNATURE_HEADER, Joined, Joining
from heedful_site.errors import Refused
from heedful_site.storage import courses, summaries

from .context import DATABASE

routes = web.RouteTableDef()


def reply(message: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(message), status=status, content_type="application/json")


@routes.get("/api/courses/{code}")
async def course_status(request: web.Request) -> web.Response:
    return reply(await request.app[DATABASE].run(courses.course_status, request.match_info["code"]))


@routes.post("/api/courses/{code}/students")
async def join(request: web.Request) -> web.Response:
    joining = msgspec.json.decode(await request.read(), type=Joining)
    return reply(Joined(await request.app[DATABASE].run(courses.add_student, request.match_info["code"], joining)), 201)


@routes.post("/api/students/{student}/summaries")
async def take_summary(request: web.Request) -> web.Response:
    try:
        signature = base64.b64decode(request.headers[SIGNATURE_HEADER], validate=True)
    except (KeyError, ValueError):
        raise Refused(403, "forged", f"The {SIGNATURE_HEADER} header is missing or is not base64.") from None
    await request.app[DATABASE].run(summaries.receive, request.match_info["student"], await request.read(), signature)
    return reply({}, 201)
