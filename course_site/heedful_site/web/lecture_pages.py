"""Starting, steering and ending a lecture."""

import msgspec
from aiohttp import web

from heedful_site import moments
from heedful_site.errors import Invalid
from heedful_site.storage import attendance, dashboard, lectures, students
from heedful_site.storage.courses import Course
from heedful_site.storage.lectures import Lecture
from heedful_site.tally import Point

from .access import in_course, in_lecture, lecture_path
from .context import Minutes, database, form_fields, go_to, or_back_to, page, read_form, short_text
from .course_pages import course_page, meeting_address
from .downloads import csv_file
from .live import board_values

EXTRA_MINUTES = 15
LECTURE = "/courses/{course}/lectures/{lecture}"

routes = web.RouteTableDef()


class NewLecture(msgspec.Struct):
    meeting: str = ""
    minutes: Minutes = lectures.USUAL_MINUTES


@routes.post("/courses/{course}/lectures")
@in_course
@or_back_to(course_page)
async def start_lecture(request: web.Request, course: Course) -> web.Response:
    form = await read_form(request, NewLecture)
    meeting = meeting_address(form.meeting or course.meeting, course)
    return go_to(lecture_path(await database(request).run(lectures.start_lecture, course, meeting, form.minutes)))


async def lecture_page(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    board = await database(request).read(dashboard.read, course, lecture.id)
    return page(request, "lecture.html" if board.lecture.live else "review.html", **board_values(board))


routes.get(LECTURE)(in_lecture(lecture_page))


@routes.post(f"{LECTURE}/end")
@in_lecture
async def end_lecture(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    await database(request).run(lectures.end_lecture, lecture)
    return go_to(lecture_path(lecture))


@routes.post(f"{LECTURE}/extend")
@in_lecture
@or_back_to(lecture_page)
async def extend(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    await database(request).run(lectures.extend, lecture, EXTRA_MINUTES)
    return go_to(lecture_path(lecture))


@routes.post(f"{LECTURE}/break")
@in_lecture
@or_back_to(lecture_page)
async def switch_break(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    await database(request).run(lectures.set_break, lecture, "resume" not in await form_fields(request))
    return go_to(lecture_path(lecture))


@routes.post(f"{LECTURE}/marks")
@in_lecture
@or_back_to(lecture_page)
async def add_mark(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    text = short_text((await form_fields(request)).get("text", ""), "the marker a text")
    await database(request).run(lectures.add_mark, lecture, text)
    return go_to(lecture_path(lecture))


@routes.post(f"{LECTURE}/nudge")
@in_lecture
@or_back_to(lecture_page)
async def nudge(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    if not (chosen := (await form_fields(request)).get("student")):
        await database(request).run(lectures.nudge_class, lecture)
    elif course.sharing == "by_student":
        student = await database(request).read(students.find, course.id, chosen)
        await database(request).run(attendance.nudge_student, lecture, student.id)
    else:
        raise Invalid("With class totals, a nudge goes to everybody.")
    return go_to(lecture_path(lecture), "nudged")


@routes.post(f"{LECTURE}/delete")
@in_lecture
async def delete_lecture(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    await database(request).run(lectures.delete_lecture, lecture.id)
    return go_to(f"/courses/{course.id}", "removed")


@routes.get(f"{LECTURE}/timeline.csv")
@in_lecture
async def timeline(request: web.Request, course: Course, lecture: Lecture) -> web.Response:
    board, counts = (
        await database(request).read(dashboard.read, course, lecture.id),
        ["attentive", "distracted", "drowsy", "away", "unknown"],
    )
    points, notes = {point.sequence: point for point in board.curve}, dict[int, list[str]]()
    for mark in board.marks:
        notes.setdefault(lecture.sequence_at(mark.at), []).append(mark.text)
    rows = (
        (
            f"{course.local(lecture.time_of(sequence)):%Y-%m-%d %H:%M:%S}",
            *(
                getattr(points.get(sequence) or Point(sequence), name)
                for name in ("reporting", "score", *counts, "lost")
            ),
            "break" if moments.has(lecture.breaks, sequence) else "",
            " and ".join(each.kind for each in board.stretches if each.first <= sequence < each.end),
            " | ".join(notes.get(sequence, ())),
        )
        for sequence in range(lecture.sequence + 1)
    )
    at_least = " (at least)" if course.sharing == "class_totals" else ""
    heading = (
        "Time",
        "Reporting",
        "Attention",
        *(name.title() + at_least for name in counts),
        "Lost",
        "Break",
        "Class",
        "Marker",
    )
    return csv_file(f"timeline-{course.local(lecture.started):%Y-%m-%d}", heading, rows)
