"""The teacher's courses, and the page behind a join link."""

import msgspec
from aiohttp import web

from heedful.contract import MAX_NAME_LENGTH, Sharing, is_secure
from heedful_site.errors import Refused
from heedful_site.storage import courses
from heedful_site.storage.accounts import Teacher

from .context import DATABASE, page, read_form, site_address
from .sign_in import teachers_only

MAX_ADDRESS_LENGTH = 2000

routes = web.RouteTableDef()


class NewCourse(msgspec.Struct):
    name: str
    meeting: str
    sharing: Sharing = "class_totals"


def meeting_address(text: str) -> str:
    address = text.strip() if "://" in text else f"https://{text.strip()}"
    if len(address) > MAX_ADDRESS_LENGTH or len(address.split()) > 1 or not is_secure(address):
        raise Refused(400, "malformed", "The meeting's address should look like https://meet.google.com/abc-defg-hij.")
    return address


async def own_course(request: web.Request, teacher: Teacher) -> courses.Course:
    return await request.app[DATABASE].run(courses.own_course, teacher.id, request.match_info["course"])


async def _course_list(request: web.Request, teacher: Teacher, status: int = 200, **values: object) -> web.Response:
    own = await request.app[DATABASE].run(courses.courses_of, teacher.id)
    return page(request, "courses.html", status, teacher=teacher, courses=own, **values)


routes.get("/")(teachers_only(_course_list))


@routes.post("/courses")
@teachers_only
async def create_course(request: web.Request, teacher: Teacher) -> web.Response:
    form = await read_form(request, NewCourse)
    try:
        if not 0 < len(name := form.name.strip()) <= MAX_NAME_LENGTH:
            raise Refused(400, "malformed", f"A course needs a name, of at most {MAX_NAME_LENGTH} characters.")
        meeting = meeting_address(form.meeting)
    except Refused as refusal:
        return await _course_list(request, teacher, refusal.status, error=refusal, entered=msgspec.structs.asdict(form))
    course = await request.app[DATABASE].run(courses.create_course, teacher.id, name, form.sharing, meeting)
    raise web.HTTPSeeOther(f"/courses/{course.id}")


@routes.get("/courses/{course}")
@teachers_only
async def course_page(request: web.Request, teacher: Teacher) -> web.Response:
    database, course = request.app[DATABASE], await own_course(request, teacher)
    return page(
        request,
        "course.html",
        teacher=teacher,
        course=course,
        join_link=f"{site_address(request)}/join/{course.code}",
        students=await database.run(courses.student_names, course),
        lectures=await database.run(courses.lectures_of, course),
    )


@routes.get("/join/{code}")
async def join_page(request: web.Request) -> web.Response:
    course = await request.app[DATABASE].run(courses.course_by_code, request.match_info["code"])
    return page(request, "join.html", course=course, join_link=f"{site_address(request)}/join/{course.code}")
