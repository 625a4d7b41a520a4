"""A student's own pages, which need no install, no camera and no account."""

import contextlib

from aiohttp import web
from sqlalchemy import Connection

from heedful_site import moments
from heedful_site.errors import Refused
from heedful_site.storage import attendance, enrolments, lectures, personal_data, reports, settings, students, windows
from heedful_site.storage.courses import Course
from heedful_site.storage.lectures import Lecture
from heedful_site.storage.students import Student

from .access import by_personal_link
from .context import database, form_fields, go_to, or_back_to, page, set_cookie, short_text
from .downloads import json_file
from .limits import limit

REMEMBER_SECONDS = 200 * 24 * 3600

routes = web.RouteTableDef()


def to_own_page(student: Student, done: str | None = None) -> web.Response:
    return go_to(f"/join/{student.code}", done)


async def own_page(request: web.Request, course: Course, student: Student) -> web.Response:
    def read(db: Connection) -> dict[str, object]:
        live = lectures.live_lecture(db, course)
        presence = attendance.load(db, [live.id], [student.id]).get((live.id, student.id)) if live else None
        return {
            "live": live,
            "checked_in": live and presence and moments.has(presence.checked_in, live.sequence + 1),
            "record": reports.own_record(db, student),
            "devices": students.devices_of(db, student),
            "enrolments": {each.device: each for each in enrolments.of_student(db, student.id)},
            "signals": course.allowed(settings.read(db)),
        }

    return page(request, "own.html", course=course, student=student, **await database(request).read(read))


@routes.get("/join/{code}")
async def join_page(request: web.Request) -> web.Response:
    course, student = await database(request).read(students.behind_link, request.match_info["code"])
    if student:
        return await own_page(request, course, student)
    if (remembered := request.cookies.get(f"heedful_{course.id}", "")).isalnum():
        with contextlib.suppress(Refused):
            _, student = await database(request).read(students.behind_link, remembered)
    signals = course.allowed(await database(request).read(settings.read))
    return page(request, "join.html", course=course, known=student, signals=signals)


@routes.post("/join/{code}")
@or_back_to(join_page)
async def join_without_installing(request: web.Request) -> web.Response:
    limit(request, "joinings from an address")
    course, student = await database(request).read(students.behind_link, request.match_info["code"])
    if not student:
        name = short_text((await form_fields(request)).get("name", ""), "your name")
        student = await database(request).run(students.join, course, name)
        if live := await database(request).read(lectures.live_lecture, course):
            await database(request).run(attendance.check_in, live, student.id, True)
    return _remembered(request, to_own_page(student), student)


def _remembered(request: web.Request, response: web.Response, student: Student) -> web.Response:
    """So that the course's link, opened again on this phone, leads here and makes no second entry."""
    set_cookie(request, response, f"heedful_{student.course}", student.code, REMEMBER_SECONDS)
    return response


async def _live(request: web.Request, course: Course) -> Lecture:
    if live := await database(request).read(lectures.live_lecture, course):
        return live
    raise Refused(409, "ended", "No lecture is live just now.")


@routes.post("/join/{code}/check-in")
@by_personal_link
@or_back_to(own_page)
async def check_in(request: web.Request, course: Course, student: Student) -> web.Response:
    arriving = "leave" not in await form_fields(request)
    await database(request).run(attendance.check_in, await _live(request, course), student.id, arriving)
    return _remembered(request, to_own_page(student), student)


@routes.post("/join/{code}/lost")
@by_personal_link
@or_back_to(own_page)
async def lost(request: web.Request, course: Course, student: Student) -> web.Response:
    live = await _live(request, course)
    limit(request, "“I’m lost” presses", student.id)
    await database(request).run(windows.press_lost, course, live, student.id)
    return to_own_page(student, "lost")


@routes.post("/join/{code}/computers/{device}/remove")
@by_personal_link
async def drop_device(request: web.Request, _: Course, student: Student) -> web.Response:
    await database(request).run(students.drop_device, student, request.match_info["device"])
    return to_own_page(student, "removed")


@routes.get("/join/{code}/export.json")
@by_personal_link
async def export(request: web.Request, _: Course, student: Student) -> web.Response:
    limit(request, "exports for a student", student.id)
    return json_file("my-heedful-data", await database(request).read(personal_data.export, student))


@routes.post("/join/{code}/erase")
@by_personal_link
async def erase(request: web.Request, _: Course, student: Student) -> web.Response:
    await database(request).run(personal_data.erase, student)
    response = go_to("/privacy", "erased")
    response.del_cookie(f"heedful_{student.course}")
    return response
