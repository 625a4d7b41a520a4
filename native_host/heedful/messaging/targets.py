"""The one place that decides whether Heedful may look, and at which page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from heedful.meetings import is_meeting, same_service
from heedful.reporting.attendance import Attendance
from heedful.reporting.store import Claim

from .messages import Page

STUDY, ENROL = "study", "enrol"


class Target(NamedTuple):
    page: int
    attendance: Attendance | None  # None in a study session
    enrolling: bool = False


def concerns(page: Page, attendance: Attendance) -> bool:
    """Whether this camera could be for this course, so that its site is worth asking."""
    return page.own == attendance.course.student if page.own else same_service(page.url, attendance.course.meeting)


def _live_pairs(pages: Sequence[Page], courses: Iterable[Attendance]) -> list[tuple[Page, Attendance, Claim]]:
    """Newest camera first."""
    live = [(attendance, attendance.lecture.id) for attendance in courses if attendance.lecture]
    return [
        (page, attendance, Claim(lecture, page.tab, page.url))
        for page in reversed(pages)
        for attendance, lecture in live
        if concerns(page, attendance)
    ]


def choose_target(
    pages: Sequence[Page], courses: Iterable[Attendance], claim: Claim | None, may_enrol: bool = False
) -> Target | None:
    if may_enrol and (own := next((page for page in pages if page.own == ENROL), None)):
        return Target(own.id, None, enrolling=True)
    for page, attendance, as_claim in _live_pairs(pages, (each for each in courses if not each.on_break)):
        if page.own or as_claim == claim or (attendance.lecture and is_meeting(page.url, attendance.lecture.meeting)):
            return Target(page.id, attendance)
    return next((Target(page.id, None) for page in pages if page.own == STUDY), None)


def possible_claim(pages: Sequence[Page], courses: Iterable[Attendance]) -> Claim | None:
    """The call that the student may declare part of a live lecture, such as a breakout room with its own address."""
    return next((claim for _, _, claim in _live_pairs(pages, courses)), None)
