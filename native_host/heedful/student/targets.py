"""The one place that decides whether Heedful may look, at which page, and why not."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

import msgspec

from heedful.errors import HeedfulError
from heedful_contract import Lecture
from heedful_contract.meetings import is_meeting, same_service

from .courses import Claim, Course
from .site_link import LinkState, SiteLink

STUDY = "study"
ENROL = "enrol"
CLAIM_SECONDS = 15  # with its camera off this long, a tab may have gone on to another call
RENEW_CLAIM_SECONDS = 4

Idleness = Literal["no_course", "no_camera", "connecting", "not_counted", "no_lecture", "other_meeting", "on_break"]


class Page(msgspec.Struct, frozen=True):
    """One whose camera is on."""

    id: int
    url: str
    tab: int = -1
    own: str | None = None  # on Heedful's own page: STUDY, ENROL, or the device id of the course to be counted in


class Attend(NamedTuple):
    page: Page
    link: SiteLink
    lecture: Lecture

    def claim(self) -> Claim:
        return Claim(self.lecture.id, self.page.tab, self.page.url, self.link.site_time + CLAIM_SECONDS)

    def is_claimed(self, claim: Claim | None) -> bool:
        if claim is None or self.link.site_time >= claim.until:
            return False
        return (claim.lecture, claim.tab, claim.url) == (self.lecture.id, self.page.tab, self.page.url)


class Study(NamedTuple):
    page: Page


class Enrol(NamedTuple):
    page: Page


Target = Attend | Study | Enrol


def concerns(page: Page, course: Course) -> bool:
    """Whether this camera could be for this course, so that its site is worth asking."""
    return page.own == course.device if page.own else same_service(page.url, course.meeting)


def live_calls(pages: Sequence[Page], links: Collection[SiteLink]) -> Iterator[Attend]:
    """Each camera that could be in a live lecture, the newest first."""
    for page in reversed(pages):
        for link in links:
            if (lecture := link.lecture) and concerns(page, link.course):
                yield Attend(page, link, lecture)


def choose_target(
    pages: Sequence[Page], links: Collection[SiteLink], claim: Claim | None, *, may_enrol: bool = False
) -> Target | None:
    if may_enrol and (own := next((page for page in pages if page.own == ENROL), None)):
        return Enrol(own)
    for call in live_calls(pages, links):
        in_lecture = call.page.own or call.is_claimed(claim) or is_meeting(call.page.url, call.lecture.meeting)
        if in_lecture and not call.link.on_break:
            return call
    return next((Study(page) for page in pages if page.own == STUDY), None)


def renewed_claim(pages: Sequence[Page], links: Collection[SiteLink], claim: Claim | None) -> Claim | None:
    """The claim with more time, if it is due for that. One that no host renews runs out by itself."""
    for call in live_calls(pages, links) if claim else ():
        if claim and call.is_claimed(claim) and call.claim().until - claim.until > RENEW_CLAIM_SECONDS:
            return call.claim()
    return None


def why_idle(pages: Sequence[Page], links: Collection[SiteLink]) -> tuple[Idleness, HeedfulError | None]:
    """For when there is no target."""
    if not links:
        return "no_course", None
    if not pages:
        return "no_camera", None
    calls = list(live_calls(pages, links))
    if any(not call.link.on_break for call in calls):
        return "other_meeting", None
    concerned = [link for link in links if any(concerns(page, link.course) for page in pages)]
    for link in concerned:
        if link.state in (LinkState.OFFLINE, LinkState.WIDENED, LinkState.REMOVED):
            return "not_counted", link.problem
    if calls:
        return "on_break", None
    return "connecting" if any(link.state is LinkState.ASKING for link in concerned) else "no_lecture", None
