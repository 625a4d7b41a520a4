"""Who may use a route. Each guard hands the handler the thing that it has checked."""

import functools
import hmac
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from heedful_site.errors import Refused
from heedful_site.storage import accounts, courses, lectures, students
from heedful_site.storage.accounts import Teacher
from heedful_site.storage.courses import Course
from heedful_site.storage.lectures import Lecture
from heedful_site.storage.students import Student

from .context import SESSION_COOKIE, database, form_fields, form_token, go_to, set_cookie, show, site_address

Answer = Awaitable[web.StreamResponse]
TEACHER = web.RequestKey("teacher", Teacher)


async def signed_in_teacher(request: web.Request) -> Teacher | None:
    return await database(request).read(accounts.session_teacher, request.cookies.get(SESSION_COOKIE, ""))


async def signed_in(request: web.Request, teacher: str, destination: str = "/") -> web.Response:
    response, token = go_to(destination), await database(request).run(accounts.start_session, teacher)
    set_cookie(request, response, SESSION_COOKIE, token, accounts.SESSION_SECONDS)
    return response


def teachers_only(handler: Callable[[web.Request], Answer], largest: int | None = None) -> Handler:
    @functools.wraps(handler)
    async def guarded(request: web.Request) -> web.StreamResponse:
        if not (teacher := await signed_in_teacher(request)):
            return go_to("/sign-in")
        if largest:
            request = request.clone(client_max_size=largest)
        request[TEACHER] = teacher
        show(request, teacher=teacher)
        if request.method == "POST":
            sent = (await form_fields(request)).get("form_token", "")
            if not hmac.compare_digest(ascii(sent), ascii(form_token(request))):
                raise Refused(403, "stale_form", "This form is out of date. Go back, reload the page and try again.")
        return await handler(request)

    return guarded


def operators_only(handler: Callable[[web.Request], Answer]) -> Handler:
    async def guarded(request: web.Request) -> web.StreamResponse:
        if not request[TEACHER].operator:
            raise Refused(403, "not_operator", f"Only the operator of {site_address(request)} can do this.")
        return await handler(request)

    return teachers_only(guarded)


def in_course(handler: Callable[[web.Request, Course], Answer], largest: int | None = None) -> Handler:
    async def guarded(request: web.Request) -> web.StreamResponse:
        course = await database(request).read(courses.own_course, request[TEACHER].id, request.match_info["course"])
        show(request, course=course, home=f"/courses/{course.id}")
        return await handler(request, course)

    return teachers_only(guarded, largest)


def in_lecture(handler: Callable[[web.Request, Course, Lecture], Answer]) -> Handler:
    async def guarded(request: web.Request, course: Course) -> web.StreamResponse:
        lecture = await database(request).read(lectures.find, course.id, request.match_info["lecture"])
        show(request, lecture=lecture, here=lecture_path(lecture))
        return await handler(request, course, lecture)

    return in_course(guarded)


def about_student(handler: Callable[[web.Request, Course, Student], Answer]) -> Handler:
    async def guarded(request: web.Request, course: Course) -> web.StreamResponse:
        student = await database(request).read(students.find, course.id, request.match_info["student"])
        show(request, student=student)
        return await handler(request, course, student)

    return in_course(guarded)


def by_personal_link(handler: Callable[[web.Request, Course, Student], Answer]) -> Handler:
    """The link is the key, and no cookie is, so another site cannot forge these requests."""

    async def guarded(request: web.Request) -> web.StreamResponse:
        course, student = await database(request).read(students.behind_link, request.match_info["code"])
        if not student:
            raise Refused(404, "no_student", "This needs your personal link, not the course's.")
        return await handler(request, course, student)

    return guarded


def lecture_path(lecture: Lecture) -> str:
    return f"/courses/{lecture.course}/lectures/{lecture.id}"
