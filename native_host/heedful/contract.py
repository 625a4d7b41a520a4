"""Everything that passes between a student's computer and the course site. See docs/privacy.md."""

import math
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import astuple

from .measurements import Verdict

WINDOW_SECONDS = 10
MAX_LECTURE_SECONDS = 6 * 3600
MAX_NAME_LENGTH = 100
SIGNATURE_HEADER = "Heedful-Signature"  # base64 of the Ed25519 signature of the request's body
SIGNALS = ("attention", "fatigue", "identity")  # besides presence; each needs the operator, the course and the student

Sharing = Literal["class_totals", "by_student"]
Id = Annotated[str, Meta(pattern=r"\A[\w-]{1,64}\Z")]
Seconds = Annotated[float, Meta(ge=0, le=WINDOW_SECONDS)]


class Closed(Struct, frozen=True, forbid_unknown_fields=True):
    """A message from the student's side, which has no room for anything else."""


class StateSeconds(Closed, frozen=True):
    attentive: Seconds = 0
    present: Seconds = 0  # in place of attentive and distracted, without the attention signal
    distracted: Seconds = 0
    drowsy: Seconds = 0
    nobody: Seconds = 0
    several: Seconds = 0
    unknown: Seconds = 0

    def __post_init__(self) -> None:
        if math.fsum(astuple(self)) > WINDOW_SECONDS + 0.5:  # each is rounded
            raise ValueError(f"the states add up to more than {WINDOW_SECONDS} seconds")

    def longest(self) -> str:
        """On a tie, the later and less sure state."""
        return max(reversed(self.__struct_fields__), key=lambda state: getattr(self, state))


class Summary(Closed, frozen=True):
    lecture: Id
    sequence: Annotated[int, Meta(ge=0, le=MAX_LECTURE_SECONDS // WINDOW_SECONDS)]  # windows since the lecture began
    start: int  # Unix time, by the site's clock
    score: Annotated[int, Meta(ge=0, le=100)] | None
    seconds: StateSeconds
    fatigue_alert: bool
    identity: Verdict
    lost: bool


class Joining(Closed, frozen=True):
    name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH, pattern=r"\S")]
    public_key: Annotated[bytes, Meta(min_length=32, max_length=32)]
    sharing: Sharing  # the level that the student agreed to


class Enrolling(Closed, frozen=True):
    enrolment: Id | None  # a random name for a face template that this computer now holds; None once it holds none


class Joined(Struct):
    student: Id  # this computer's, for a student may have several
    course_code: Id  # to ask about lectures with, since it names nobody
    personal_code: Id


class Nudge(Struct, frozen=True):
    at: int
    personal: bool


class Lecture(Struct, frozen=True):
    id: Id
    started: int
    meeting: str


class CourseStatus(Struct):
    """The answer to a request for it, and to each summary."""

    name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]
    sharing: Sharing
    meeting: str
    signals: tuple[str, ...]
    lecture: Lecture | None
    on_break: bool
    nudge: Nudge | None
    now: float
    student: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)] | None = None  # whose personal link this is
    ends: int | None = None  # Unix time, at which the course's last day is over


class Refusal(Struct):
    code: str
    message: str


def is_secure(address: str) -> bool:
    """HTTPS, or plain HTTP that stays on this computer."""
    try:
        parts = urlsplit(address)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc or "\\" in parts.netloc:
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in {"localhost", "127.0.0.1", "::1"})
