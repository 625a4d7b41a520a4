"""Everything that passes between a student's computer and the course site. See docs/privacy.md."""

import math
from collections.abc import Collection
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

WINDOW_SECONDS = 10
MAX_LECTURE_SECONDS = 6 * 3600
OFFLINE_SECONDS = 30 * 60  # how long a lecture is taken to go on without word from its site
MAX_NAME_LENGTH = 100
SIGNATURE_HEADER = "Heedful-Signature"  # base64 of the Ed25519 signature of the request's body, or of a reply
SITE_KEY_HEADER = "Heedful-Site-Key"  # base64 of the public key that signed a reply
SIGNALS = ("attention", "fatigue", "identity")  # besides presence; each needs the operator, the course and the student

# Refusals that a computer acts on for good, so that it believes them only from the site that it joined.
FINAL_REFUSALS = frozenset({"malformed", "forged", "outside_lecture"})  # sending again cannot help
REMOVALS = frozenset({"no_student", "no_course"})  # erased, removed, or the course is gone

Sharing = Literal["class_totals", "by_student"]
Verdict = Literal["verified", "not_verified", "unknown"]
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
    ends: int | None = None  # as now planned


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


def signed_reply(path: str, body: bytes) -> bytes:
    """What a site signs. The path ties a reply to one computer or course."""
    return b"\n".join((b"heedful reply", path.encode(), body))


def within(signals: Collection[str], summary: Summary) -> Summary:
    """The summary, with nothing left of any other signal."""
    hidden: list[str] = []
    if "identity" not in signals and summary.identity != "unknown":
        summary = replace(summary, identity="unknown")
    if "attention" not in signals:
        summary = replace(summary, score=None)
        hidden += ["attentive", "distracted"]
    if "fatigue" not in signals:
        summary = replace(summary, fatigue_alert=False)
        hidden += ["drowsy"]
    if not hidden:
        return summary
    present = summary.seconds.present + sum(getattr(summary.seconds, state) for state in hidden)
    present = min(round(present, 1), WINDOW_SECONDS)  # each part was rounded
    return replace(summary, seconds=replace(summary.seconds, present=present, **dict.fromkeys(hidden, 0)))


def is_secure(address: str) -> bool:
    """HTTPS, or plain HTTP that stays on this computer."""
    try:
        parts = urlsplit(address)
        if not parts.hostname or parts.port == 0 or "@" in parts.netloc or "\\" in parts.netloc:
            return False
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in {"localhost", "127.0.0.1", "::1"})
