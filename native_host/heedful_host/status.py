"""What the student is told: whether they are being counted and, if not, why."""

from collections.abc import Sequence

from heedful.student.site_link import LinkState, SiteLink
from heedful.student.targets import Attend, Enrol, Page, why_idle

from .protocol import messages
from .protocol.messages import error_reply
from .store.buffered import BufferedStore
from .store.database import Snapshot
from .system import CLOCK
from .templates import Templates
from .watcher import Watcher


def _reply(problem: Exception | None) -> messages.Error | None:
    return error_reply(problem) if problem else None


def _activity(
    store: BufferedStore, links: list[SiteLink], watcher: Watcher, pages: Sequence[Page]
) -> tuple[messages.Activity, Exception | None]:
    target = watcher.target
    if store.snapshot.choices.paused:
        return "paused", store.problem
    if watcher.problem or (store.problem and not links and not target):
        return "broken", watcher.problem or store.problem
    if isinstance(target, Enrol):
        return "enrolling", store.problem
    if target:
        return "watching", store.problem or (target.link.problem if isinstance(target, Attend) else None)
    idleness, problem = why_idle(pages, links)
    return idleness, problem or store.problem


def _course_view(link: SiteLink, snapshot: Snapshot, templates: Templates) -> messages.CourseView:
    course = link.course
    enrolled = None
    if template := snapshot.templates.get(course.device):
        problem = templates.problem(template)
        enrolled = messages.Enrolled(template.agreed_at, template.expiry(course), _reply(problem))
    return messages.CourseView(
        id=course.device,
        name=course.name,
        site=course.site,
        meeting=course.meeting,
        sharing=course.sharing,
        attention=course.agreed.attention,
        fatigue=course.agreed.fatigue,
        asked=course.asked,
        page=course.own_page,
        problem=_reply(link.problem),
        enrolled=enrolled,
    )


def _former_courses(snapshot: Snapshot) -> list[messages.FormerCourse]:
    current = {course.own_page for course in snapshot.joined()}
    names = {course.own_page: course.name for course in snapshot.courses.values() if course.standing == "left"}
    return [messages.FormerCourse(name, page) for page, name in names.items() if page and page not in current]


def _offline_until(watcher: Watcher) -> int | None:
    """By this computer's clock."""
    target = watcher.target
    if not isinstance(target, Attend) or target.link.state is not LinkState.OFFLINE:
        return None
    return round(CLOCK.wall() + target.link.watch_until - target.link.site_time)


def status_of(
    store: BufferedStore, links: list[SiteLink], watcher: Watcher, templates: Templates, pages: Sequence[Page]
) -> messages.Status:
    snapshot = store.snapshot
    activity, problem = _activity(store, links, watcher, pages)
    sitting = watcher.recording.sitting if watcher.recording and activity == "watching" else None
    reading = sitting.reading if sitting else None
    return messages.Status(
        activity=activity,
        course=watcher.target.link.course.name if isinstance(watcher.target, Attend) else None,
        state=reading.state if reading else None,
        score=round(reading.score) if reading and reading.score is not None else None,
        fatigue_alert=bool(reading and reading.fatigue_alert),
        identity=sitting.verdict if sitting else None,
        offline_until=_offline_until(watcher),
        courses=[_course_view(link, snapshot, templates) for link in links],
        former_courses=_former_courses(snapshot),
        waiting=snapshot.waiting,
        records=snapshot.records,
        second_screens=len(snapshot.choices.second_screens),
        nudges=snapshot.choices.nudges,
        break_minutes=snapshot.choices.break_minutes,
        problem=_reply(problem),
    )
