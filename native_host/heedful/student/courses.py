"""What a student has joined, agreed to and chosen, and what follows from it."""

from typing import Literal, NamedTuple

import msgspec

from heedful.measurements import Signals
from heedful_contract import CourseStatus, Lecture, Sharing

DAY = 24 * 3600
UNUSED_TEMPLATE_DAYS = 120  # for a course that names no last day, or never tells this computer of it

# A course that was left keeps the link to the student's page. One that was erased stays until its site has been told.
Standing = Literal["joined", "left", "erased"]


class LastHeard(msgspec.Struct, frozen=True):
    """The site's last word of a live lecture, for a host that starts while the site is down."""

    lecture: Lecture
    heard_at: float  # by this computer's clock
    clock_error: float  # the site's clock, less this computer's
    on_break: bool = False


class Course(NamedTuple):
    device: str  # the site's id for this computer in this course
    site: str
    code: str
    name: str
    sharing: Sharing  # the level that the student agreed to
    meeting: str
    private_key: bytes
    agreed: Signals = Signals(attention=False, fatigue=False)
    asked: tuple[str, ...] = ()  # the signals that the course asks for and its site allows
    personal_code: str = ""
    ends: int = 0  # Unix time, if the course has a last day
    site_key: bytes = b""  # the site's public key, once it has shown one
    standing: Standing = "joined"
    last_heard: LastHeard | None = None

    @property
    def signals(self) -> Signals:
        """What may be worked out: only what the operator, the course and the student all allow."""
        return self.agreed.within(self.asked)

    @property
    def own_page(self) -> str | None:
        return f"{self.site}/join/{self.personal_code}" if self.personal_code else None

    def shares_more_than_agreed(self, status: CourseStatus) -> bool:
        return status.sharing == "by_student" and self.sharing == "class_totals"

    def offers_identity(self, now: float) -> bool:
        over = 0 < self.ends <= now
        return "identity" in self.asked and not over


class StoredTemplate(NamedTuple):
    """A face template, encrypted, with the consent that it was made under."""

    id: str
    device: str
    consent: str  # the words that were agreed to
    agreed_at: float
    used_at: float
    sealed: bytes

    def expiry(self, course: Course) -> float:
        unused = self.used_at + UNUSED_TEMPLATE_DAYS * DAY
        return min(unused, course.ends or unused)


class Claim(msgspec.Struct, frozen=True):
    """The student's word that the call in a tab is part of a lecture."""

    lecture: str
    tab: int
    url: str
    until: float = 0  # by the site's clock; it is renewed while that tab's camera is on


class Choices(msgspec.Struct, frozen=True):
    paused: bool = False
    nudges: bool = True
    break_minutes: int = 50
    claim: Claim | None = None
    second_screens: tuple[tuple[float, float], ...] = ()
    generation: str = ""  # new at each erasure, so that no host writes back what it saw before it
