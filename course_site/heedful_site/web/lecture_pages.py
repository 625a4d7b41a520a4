"""Starting, watching and ending a lecture."""

import asyncio
import contextlib

import msgspec
from aiohttp import web

from heedful.meetings import same_service
from heedful_site.anonymity import MIN_GROUP
from heedful_site.errors import Refused
from heedful_site.storage import courses, dashboard
from heedful_site.storage.accounts import Teacher

from . import chart
from .context import DATABASE, page, read_form, templates
from .course_pages import meeting_address, own_course
from .sign_in import signed_in_teacher, teachers_only

REFRESH_SECONDS = 1
CLOSING = web.AppKey("closing", asyncio.Event)

routes = web.RouteTableDef()


class NewLecture(msgspec.Struct):
    meeting: str = ""


async def _board(request: web.Request, course: courses.Course) -> dict[str, object]:
    board = await request.app[DATABASE].run(dashboard.read, course, request.match_info["lecture"])
    return board._asdict() | {"course": course, "chart": chart.draw(board.curve), "min_group": MIN_GROUP}


@routes.post("/courses/{course}/lectures")
@teachers_only
async def start_lecture(request: web.Request, teacher: Teacher) -> web.Response:
    course = await own_course(request, teacher)
    meeting = meeting_address((await read_form(request, NewLecture)).meeting or course.meeting)
    if not same_service(meeting, course.meeting):
        message = (
            f"Students agreed to meetings at the same site as {course.meeting}. For another site, make a new course."
        )
        raise Refused(400, "other_service", message)
    lecture = await request.app[DATABASE].run(courses.start_lecture, course, meeting)
    raise web.HTTPSeeOther(f"/courses/{course.id}/lectures/{lecture.id}")


@routes.get("/courses/{course}/lectures/{lecture}")
@teachers_only
async def lecture_page(request: web.Request, teacher: Teacher) -> web.Response:
    return page(
        request, "lecture.html", 200, teacher=teacher, **await _board(request, await own_course(request, teacher))
    )


@routes.post("/courses/{course}/lectures/{lecture}/end")
@teachers_only
async def end_lecture(request: web.Request, teacher: Teacher) -> web.Response:
    database, course = request.app[DATABASE], await own_course(request, teacher)
    lecture = await database.run(courses.find_lecture, course.id, request.match_info["lecture"])
    await database.run(courses.end_lecture, lecture)
    raise web.HTTPSeeOther(f"/courses/{course.id}/lectures/{lecture.id}")


@routes.get("/courses/{course}/lectures/{lecture}/live")
@teachers_only
async def live_updates(request: web.Request, teacher: Teacher) -> web.StreamResponse:
    """Server-sent events: the dashboard's HTML, whenever it changes."""
    course, sent = await own_course(request, teacher), ""
    board = await _board(request, course)
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    await response.prepare(request)
    with contextlib.suppress(ConnectionError):
        while not request.app[CLOSING].is_set() and await signed_in_teacher(request):
            html = templates.get_template("dashboard.html").render(board)
            # The comment keeps proxies from closing the stream, and shows us when the reader has gone.
            await response.write(b":\n\n" if html == sent else b"data: " + msgspec.json.encode(html) + b"\n\n")
            sent = html
            await asyncio.sleep(REFRESH_SECONDS)
            board = await _board(request, course)
    return response
