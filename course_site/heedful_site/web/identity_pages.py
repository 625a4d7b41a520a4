"""A teacher's word that an enrolled face is the student's."""

from aiohttp import web

from heedful_site.storage import enrolments
from heedful_site.storage.courses import Course
from heedful_site.storage.lectures import Lecture
from heedful_site.storage.students import Student

from .access import TEACHER, about_student, in_lecture, lecture_path
from .attendance_pages import sheet_page
from .context import database, form_fields, go_to, or_back_to
from .lecture_pages import LECTURE
from .roster_pages import student_page

routes = web.RouteTableDef()


async def _set_confirmed(request: web.Request, course: Course, teacher: str | None) -> None:
    enrolment = (await form_fields(request)).get("enrolment", "")
    await database(request).run(enrolments.set_confirmed, course.id, enrolment, teacher)


@routes.post(f"{LECTURE}/confirm")
@in_lecture
@or_back_to(sheet_page)
async def confirm(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    await _set_confirmed(request, course, str(request[TEACHER]))
    return go_to(f"{lecture_path(lecture)}/attendance", "saved")


@routes.post("/courses/{course}/students/{student}/unconfirm")
@about_student
@or_back_to(student_page)
async def take_back(request: web.Request, course: Course, student: Student) -> web.Response:
    await _set_confirmed(request, course, None)
    return go_to(f"/courses/{course.id}/students/{student.id}", "saved")
