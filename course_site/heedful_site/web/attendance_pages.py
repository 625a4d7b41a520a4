"""A lecture's attendance sheet, and the term's report."""

import asyncio
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from aiohttp import web
from sqlalchemy import Connection

from heedful_site import xapi
from heedful_site.errors import Invalid
from heedful_site.storage import attendance, enrolments, lectures, lms_links, reports, settings, students, summaries
from heedful_site.storage.attendance import Record
from heedful_site.storage.courses import Course
from heedful_site.storage.lectures import Lecture
from heedful_site.storage.students import Student

from . import chart
from .access import TEACHER, in_course, in_lecture, lecture_path
from .context import database, go_to, or_back_to, page, read_form, short_text, site_address
from .downloads import csv_file, json_file
from .lecture_pages import LECTURE

MAX_REASON_LENGTH = 300

routes = web.RouteTableDef()


class CorrectionForm(msgspec.Struct):
    status: Literal["attended", "excused", "absent", "no data"]
    reason: str
    minutes: Annotated[int, msgspec.Meta(ge=0)] = 0


def _sheet(db: Connection, course: Course, lecture: Lecture) -> tuple[list[tuple[Student, Record]], bool]:
    """And whether it has a column for identity."""
    sheet = reports.sheet(db, lecture)
    return sheet, "identity" in course.allowed(settings.read(db)) or any(any(own.identity) for _, own in sheet)


async def sheet_page(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    def read(db: Connection) -> dict[str, object]:
        sheet, identity = _sheet(db, course, lecture)
        waiting = enrolments.unconfirmed(db, course.id, lecture.id) if identity else []
        return {"sheet": sheet, "identity": identity, "waiting": waiting, "link": lms_links.link_of(db, course.id)}

    return page(request, "attendance.html", **await database(request).read(read))


routes.get(f"{LECTURE}/attendance")(in_lecture(sheet_page))


@routes.get(f"{LECTURE}/attendance.csv")
@in_lecture
async def sheet_file(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    sheet, identity = await database(request).read(_sheet, course, lecture)
    rows = (
        (
            *(student.name, student.email, student.number, record.status),
            *(at and f"{course.local(at):%Y-%m-%d %H:%M}" for at in (record.joined, record.left)),
            None if record.status == "no data" else record.minutes,
            record.correction and record.correction.reason,
            *[record.identity.verdict.replace("_", " ")] * identity,
        )
        for student, record in sheet
    )
    heading = ("Name", "Email", "ID number", "Status", "Joined", "Left", "Minutes", "Corrected because")
    return csv_file(f"attendance-{course.local(lecture.started):%Y-%m-%d}", (*heading, *["Identity"] * identity), rows)


@routes.get(f"{LECTURE}/xapi.json")
@in_lecture
async def statements_file(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    if lecture.live:
        raise Invalid("The statements are ready once the lecture has ended.")
    sheet = await database(request).read(reports.sheet, lecture)
    return json_file("statements", xapi.statements(site_address(request), course, lecture, sheet))


async def record_page(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    read = database(request).read
    student = await read(students.find, course.id, request.match_info["student"])
    record = (await read(attendance.records, [lecture], [student.id])).get((lecture.id, student.id), Record())
    own, (windows, ticks) = (
        await read(summaries.stored_summaries, lecture.id, student.id),
        chart.time_axis(lecture.sequence),
    )
    bands = [
        chart.Band(state, 100 * each["sequence"] / windows, 100 / windows)
        for each in own
        if (state := max(each["seconds"], key=each["seconds"].get)) in ("distracted", "drowsy", "nobody")
    ]
    drawn = chart.Chart(
        {"attention": chart.line(((each["sequence"], each["score"]) for each in own), windows)}, ticks, bands
    )
    corrections = await read(attendance.corrections, [lecture.id], [student.id])
    return page(request, "record.html", student=student, record=record, chart=own and drawn, corrections=corrections)


routes.get(f"{LECTURE}/attendance/{{student}}")(in_lecture(record_page))


async def _correct(request: web.Request, lecture: Lecture, student_ids: list[str]) -> web.Response:
    form, teacher = await read_form(request, CorrectionForm), str(request[TEACHER])
    reason = short_text(form.reason, "a reason", MAX_REASON_LENGTH)

    def correct(db: Connection) -> None:
        attendance.correct(db, lecture, student_ids, teacher, form.status, form.minutes, reason)
        if lecture.reviewed:
            lms_links.queue_grades(db, lecture.course)

    await database(request).run(correct)
    return go_to(f"{lecture_path(lecture)}/attendance", "saved")


@routes.post(f"{LECTURE}/attendance/{{student}}")
@in_lecture
@or_back_to(record_page)
async def correct_one(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    student = await database(request).read(students.find, course.id, request.match_info["student"])
    return await _correct(request, lecture, [student.id])


@routes.post(f"{LECTURE}/attendance")
@in_lecture
@or_back_to(sheet_page)
async def correct_gaps(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    sheet = await database(request).read(reports.sheet, lecture)
    return await _correct(request, lecture, [student.id for student, record in sheet if record.status == "no data"])


@routes.post(f"{LECTURE}/reviewed")
@in_lecture
@or_back_to(sheet_page)
async def mark_reviewed(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    def review(db: Connection) -> None:
        held = lectures.find(db, course.id, lecture.id, lock=True)
        if held.live:
            raise Invalid("Attendance can be reviewed once the lecture has ended.")
        held.reviewed = True
        lectures.save(db, [held])
        lms_links.queue_grades(db, course.id)

    await database(request).run(review)
    return go_to(f"{lecture_path(lecture)}/attendance", "saved")


@routes.get("/courses/{course}/term")
@in_course
async def term_page(request: web.Request, course: Course) -> web.Response:
    term = await database(request).read(reports.term, course)
    series: dict[str, list[int | None]] = {
        "attended": [round(100 * each.attended / max(1, len(term.students))) for each in term.lectures],
        "tired": [each.tired for each in term.lectures],
        "attention": [each.score for each in term.lectures],
    }
    days = [f"{course.local(each.lecture.started):%d %b}" for each in term.lectures]
    drawn = chart.Chart(
        {name: chart.line(enumerate(values), len(days)) for name, values in series.items()}, days[:1] + days[1:][-1:]
    )
    return await asyncio.to_thread(page, request, "term.html", term=term, chart=drawn)


@routes.get("/courses/{course}/term.csv")
@in_course
async def term_file(request: web.Request, course: Course) -> web.Response:
    term, nothing = await database(request).read(reports.term, course), Record()
    held = [each.lecture for each in term.lectures]

    def cells(student: str) -> Iterator[int | str]:
        records = (term.records.get((lecture.id, student), nothing) for lecture in held)
        return (record.minutes if record.status == "attended" else record.status for record in records)

    rows = (
        (student.name, student.email, student.number, statuses["attended"], minutes, *cells(student.id))
        for student, statuses, minutes, _ in term.students
    )
    days = (f"{course.local(lecture.started):%Y-%m-%d %H:%M}" for lecture in held)
    return await asyncio.to_thread(csv_file, "term", ("Name", "Email", "ID number", "Lectures", "Minutes", *days), rows)
