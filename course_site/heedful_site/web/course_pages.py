"""The teacher's courses: making one, its settings, its weekly times and its co-teachers."""

import functools
import zoneinfo
from datetime import date
from typing import Annotated

import msgspec
from aiohttp import web
from sqlalchemy import Connection

from heedful_contract import Sharing
from heedful_contract.meetings import same_service
from heedful_site.errors import Invalid
from heedful_site.storage import accounts, courses, lectures, lms_links, schedule, settings, students
from heedful_site.storage.courses import Course
from heedful_site.storage.database import update

from .access import TEACHER, in_course, teachers_only
from .context import (
    Minutes,
    database,
    form_fields,
    go_to,
    or_back_to,
    page,
    read_form,
    secure_address,
    short_text,
    show,
)
from .operator_pages import ticked_signals

routes = web.RouteTableDef()


class CourseForm(msgspec.Struct):
    name: str
    meeting: str
    time_zone: str = "UTC"
    sharing: Sharing = "class_totals"
    last_day: str = ""
    link: str = ""  # the LMS's course that it is for


class SlotForm(msgspec.Struct):
    weekday: Annotated[int, msgspec.Meta(ge=0, le=6)]
    time: Annotated[str, msgspec.Meta(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]")]
    minutes: Minutes
    last_day: date


@functools.cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def meeting_address(text: str, course: Course | None = None) -> str:
    address = secure_address(text, "The meeting's address", "https://meet.google.com/abc-defg-hij")
    if course and not same_service(address, course.meeting):
        raise Invalid(
            f"Students agreed to meetings at the same site as {course.meeting}. For another, make a new course."
        )
    return address


async def read_course_form(request: web.Request, course: Course | None = None) -> CourseForm:
    form = await read_form(request, CourseForm)
    form.name, form.meeting = short_text(form.name, "the course's name"), meeting_address(form.meeting, course)
    if form.time_zone not in time_zones():
        raise Invalid("Choose a time zone from the list, such as Europe/Paris.")
    try:
        if form.last_day:
            form.last_day = date.fromisoformat(form.last_day).isoformat()
    except ValueError:
        raise Invalid("Give the course's last day as year-month-day, such as 2030-06-28, or leave it empty.") from None
    if form.last_day and not "2000" < form.last_day < "3000":
        raise Invalid(f"The course's last day cannot be {form.last_day}. Check its year.")
    return form


async def course_list(request: web.Request) -> web.Response:
    teacher, chosen = request[TEACHER], await database(request).read(settings.read)
    if teacher.operator and not chosen.set_up:
        return go_to("/operator")
    own = await database(request).read(courses.courses_of, teacher.id)
    live = await database(request).read(lectures.live_in, [course.id for course in own])
    links = await database(request).read(lms_links.waiting_links, teacher.id)
    return page(request, "courses.html", courses=own, live=live, links=links, settings=chosen, zones=time_zones())


routes.get("/")(teachers_only(course_list))


@routes.post("/courses")
@teachers_only
@or_back_to(course_list)
async def create_course(request: web.Request) -> web.Response:
    form, signals, teacher = await read_course_form(request), await ticked_signals(request), request[TEACHER].id

    def create(db: Connection) -> Course:
        course = courses.create_course(
            db, teacher, form.name, form.sharing, form.meeting, signals, form.time_zone, form.last_day
        )
        if form.link:
            lms_links.attach(db, form.link, teacher, course.id)
            update(db, "courses", course.id, open=False)
        return course

    return go_to(f"/courses/{(await database(request).run(create)).id}")


async def course_page(request: web.Request, course: Course) -> web.Response:
    def read(db: Connection) -> dict[str, object]:
        held, slots = lectures.lectures_of(db, course.id)[::-1], schedule.slots_of(db, course.id)
        return {"lectures": held, "slots": slots, "enrolled": students.count(db, course.id)}

    return page(request, "course.html", usual_minutes=lectures.USUAL_MINUTES, **await database(request).read(read))


routes.get("/courses/{course}")(in_course(course_page))


@routes.post("/courses/{course}/slots")
@in_course
@or_back_to(course_page)
async def add_slot(request: web.Request, course: Course) -> web.Response:
    form = await read_form(request, SlotForm)
    minute = 60 * int(form.time[:2]) + int(form.time[3:5])
    await database(request).run(schedule.add_slot, course, form.weekday, minute, form.minutes, form.last_day)
    return go_to(f"/courses/{course.id}", "saved")


@routes.post("/courses/{course}/slots/{slot}/remove")
@in_course
async def remove_slot(request: web.Request, course: Course) -> web.Response:
    await database(request).run(schedule.remove_slot, course, request.match_info["slot"])
    return go_to(f"/courses/{course.id}", "removed")


async def settings_page(request: web.Request, course: Course) -> web.Response:
    def read(db: Connection) -> dict[str, object]:
        links = [] if lms_links.link_of(db, course.id) else lms_links.waiting_links(db, request[TEACHER].id)
        return {"settings": settings.read(db), "teachers": accounts.teachers_of(db, course.id), "links": links}

    return page(request, "settings.html", zones=time_zones(), **await database(request).read(read))


routes.get("/courses/{course}/settings")(in_course(settings_page))


@routes.post("/courses/{course}/settings")
@in_course
@or_back_to(settings_page)
async def change_course(request: web.Request, course: Course) -> web.Response:
    form, signals = await read_course_form(request, course), " ".join(await ticked_signals(request))
    changes = {"name": form.name, "meeting": form.meeting, "time_zone": form.time_zone, "signals": signals}
    is_open = "open" in await form_fields(request)

    def change(db: Connection) -> None:
        update(db, "courses", course.id, open=is_open, last_day=form.last_day, **changes)
        if form.time_zone != course.time_zone:
            schedule.follow_time_zone(db, courses.get(db, course.id))
        if form.link:
            lms_links.attach(db, form.link, request[TEACHER].id, course.id)

    await database(request).run(change)
    return go_to(f"/courses/{course.id}/settings", "saved")


@routes.post("/courses/{course}/teachers")
@in_course
async def invite_co_teacher(request: web.Request, course: Course) -> web.Response:
    show(request, invitation=await database(request).run(accounts.invite, None, course.id))
    return await settings_page(request, course)


@routes.post("/courses/{course}/teachers/{teacher}/remove")
@in_course
@or_back_to(settings_page)
async def remove_co_teacher(request: web.Request, course: Course) -> web.Response:
    await database(request).run(courses.remove_teacher, course, request.match_info["teacher"])
    return go_to(
        "/" if request.match_info["teacher"] == request[TEACHER].id else f"/courses/{course.id}/settings", "removed"
    )


@routes.post("/courses/{course}/delete")
@in_course
async def delete_course(request: web.Request, course: Course) -> web.Response:
    for lecture in await database(request).read(lectures.lectures_of, course.id):  # others' summaries go in between
        await database(request).run(lectures.delete_lecture, lecture.id)
    await database(request).run(courses.delete_course, course)
    return go_to("/", "removed")
