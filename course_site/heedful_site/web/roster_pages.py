"""A course's students, as its teachers manage them."""

import asyncio
from functools import partial

from aiohttp import web

from heedful_site import lti, roster
from heedful_site.errors import Invalid
from heedful_site.storage import enrolments, lms_links, personal_data, reports, settings, students
from heedful_site.storage.courses import Course
from heedful_site.storage.students import Student

from .access import about_student, in_course
from .context import database, form_fields, go_to, or_back_to, page, site_address
from .downloads import csv_file

routes = web.RouteTableDef()


async def roster_page(request: web.Request, course: Course) -> web.Response:
    enrolled = await database(request).read(students.students_of, course.id)
    return page(
        request, "students.html", students=enrolled, link=await database(request).read(lms_links.link_of, course.id)
    )


routes.get("/courses/{course}/students")(in_course(roster_page))


@routes.post("/courses/{course}/students")
@partial(in_course, largest=roster.MAX_BYTES)
@or_back_to(roster_page)
async def import_roster(request: web.Request, course: Course) -> web.Response:
    """Shows what was read first, and adds it when that comes back confirmed."""
    fields, upload = await form_fields(request), (await request.post()).get("file")
    text = fields.get("text", "")
    if isinstance(upload, web.FileField):
        with upload.file as file:
            text = await asyncio.to_thread(roster.decode, file.read())
    elif not text.strip():
        raise Invalid("Choose a file, or type a list.")
    entries = await asyncio.to_thread(roster.parse, text)
    if "confirmed" not in fields:
        return page(request, "roster_preview.html", entries=entries, text=roster.as_csv(entries))
    await database(request).run(students.add_roster, course, entries)
    return go_to(f"/courses/{course.id}/students", "imported")


@routes.post("/courses/{course}/lms-roster")
@in_course
@or_back_to(roster_page)
async def fetch_roster(request: web.Request, course: Course) -> web.Response:
    link = await database(request).read(lms_links.link_of, course.id)
    if not (link and link.roster_url):
        raise Invalid("No LMS shares a roster with this course.")
    platform = await database(request).read(lms_links.platform_of, link)
    key = (await database(request).read(settings.read)).lti_key
    entries = await asyncio.to_thread(lti.fetch_roster, platform, key, link.roster_url)
    await database(request).run(students.save_lms_students, course.id, entries)
    enrolled = await database(request).read(students.students_of, course.id)
    gone = [each for each in enrolled if each.lms_user and each.lms_user not in entries]
    return page(request, "students.html", students=enrolled, link=link, gone=gone, done="imported")


@routes.get("/courses/{course}/invitations.csv")
@in_course
async def invitations(request: web.Request, course: Course) -> web.Response:
    enrolled = await database(request).read(students.students_of, course.id)
    rows = ((each.name, each.email, each.number, f"{site_address(request)}/join/{each.code}") for each in enrolled)
    return csv_file("invitations", ("Name", "Email", "ID number", "Personal link"), rows)


async def student_page(request: web.Request, course: Course, student: Student) -> web.Response:
    record = await database(request).read(reports.own_record, student)
    others = [each for each in await database(request).read(students.students_of, course.id) if each != student]
    enrolled = await database(request).read(enrolments.of_student, student.id)
    return page(request, "student.html", record=record, others=others, enrolments=enrolled)


routes.get("/courses/{course}/students/{student}")(about_student(student_page))


@routes.post("/courses/{course}/students/{student}/renew")
@about_student
async def renew_link(request: web.Request, course: Course, student: Student) -> web.Response:
    await database(request).run(students.renew_link, student)
    return go_to(f"/courses/{course.id}/students/{student.id}", "renewed")


@routes.post("/courses/{course}/students/{student}/merge")
@about_student
@or_back_to(student_page)
async def merge(request: web.Request, course: Course, student: Student) -> web.Response:
    kept = await database(request).read(students.find, course.id, (await form_fields(request)).get("into", ""))
    await database(request).run(personal_data.merge, student, kept)
    return go_to(f"/courses/{course.id}/students/{kept.id}", "saved")


@routes.post("/courses/{course}/students/{student}/remove")
@about_student
async def remove(request: web.Request, course: Course, student: Student) -> web.Response:
    await database(request).run(personal_data.erase, student)
    return go_to(f"/courses/{course.id}/students", "removed")
