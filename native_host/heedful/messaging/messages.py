"""The messages between the extension and the host. docs/protocol.md says what each is for."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from heedful.contract import Sharing
from heedful.judge.coach import Advice
from heedful.measurements import State, Verdict
from heedful.reporting.missed import Stretch
from heedful.reporting.store import Moment, Sitting

from .wire import WireError

PROTOCOL_VERSION = 3

Side = Annotated[int, Meta(ge=0, le=16384)]
Rectangle = tuple[int, int, int, int, int, int]  # a `View`
Part = tuple[int, int, int, int]  # of a view's pixels: left, top, columns and rows
Activity = Literal[
    "no_course", "paused", "no_camera", "no_lecture", "other_meeting", "on_break", "broken", "watching", "enrolling"
]
Step = Literal["look", "blink", "turn", "look_again", "saving", "done"]


class Message(msgspec.Struct, tag_field="type", tag=str.lower, forbid_unknown_fields=True):
    pass


# From the extension


class Page(msgspec.Struct):
    id: int
    url: str
    tab: int = -1
    own: str | None = None  # on Heedful's own page: "study", "enrol", or the course to be counted in


class Cameras(Message):
    pages: Annotated[list[Page], Meta(max_length=64)]


class Pixels(Message):
    id: int
    width: Side
    height: Side
    faces: list[bytes] = []
    scene: bytes | None = None
    portrait: bytes | None = None


class Preview(Message):
    link: Annotated[str, Meta(max_length=2000)]


class Join(Preview):
    name: str
    sharing: Sharing
    attention: bool
    fatigue: bool


class Consent(Message):
    course: str
    attention: bool
    fatigue: bool


class Leave(Message):
    course: str


class Refresh(Message):
    course: str


class Enrol(Message):
    course: str
    consent: Annotated[str, Meta(min_length=1, max_length=5000)]  # the words that the student was shown


class Unenrol(Message):
    course: str


class Pause(Message):
    paused: bool


class Reminders(Message):
    nudges: bool
    break_minutes: Annotated[int, Meta(ge=0, le=600)]


class Command(Message):
    name: Literal["lost", "claim", "mark_screen", "forget_screens", "erase", "count", "history", "consents"]


class Mirror(Message):
    on: bool


class Recall(Message):
    sitting: str


class Audit(Message):
    before: Annotated[int, Meta(ge=1, le=2**62)] | None = None


class Echo(Message):
    text: Annotated[str, Meta(max_length=1000)] = ""


# From the host


class Look(Message):
    id: int
    page: int
    frames: int
    frame_ms: float  # between them
    face: Rectangle | None
    scene: Rectangle | None
    portrait: bool = False  # the last frame's face in colour too
    parts: dict[int, Part] = {}  # by a frame's number: all that is wanted of its face


class Invitation(Message):
    link: str
    site: str
    name: str
    sharing: Sharing
    meeting: str
    asked: tuple[str, ...]
    student: str | None  # whose personal link it is


class Error(Message):
    code: str
    message: str


class Enrolled(msgspec.Struct):
    at: float
    expires: float
    problem: Error | None


class CourseView(msgspec.Struct):
    id: str
    name: str
    site: str
    meeting: str
    sharing: Sharing
    attention: bool
    fatigue: bool
    asked: list[str]
    page: str | None  # the student's own, on the site
    problem: Error | None
    enrolled: Enrolled | None


class Status(Message):
    activity: Activity
    course: str | None  # the name of the one being watched for; None in a study session
    state: State | None
    score: int | None
    fatigue_alert: bool
    identity: Verdict | None  # None while no template is in use
    courses: list[CourseView]
    waiting: int  # summaries in the outbox
    second_screens: int
    nudges: bool
    break_minutes: int
    problem: Error | None
    version: int = PROTOCOL_VERSION


class Nudge(Message):
    advice: Advice | Literal["teacher"]


class Guidance(Message):
    step: Step
    hint: str | None = None


class Consents(Message):
    given: list[tuple[str, float, str]]  # course, time and words


class Sight(Message):
    scene: bytes
    scene_columns: int
    face: bytes | None
    outlines: list[list[list[float]]]  # of what can be seen, in the face view's pixels
    light: Literal["dim", "backlit"] | None


class History(Message):
    sittings: list[Sitting]


class Timeline(Message):
    sitting: str
    moments: list[Moment]
    missed: list[Stretch]


class SentLetter(msgspec.Struct):
    id: int
    made_at: float
    url: str
    body: str
    signature: bytes
    outcome: str | None


class Sent(Message):
    letters: list[SentLetter]


class Counters(Message):
    frames: int
    blinks: int
    seconds: float


Request = (
    Cameras
    | Pixels
    | Preview
    | Join
    | Consent
    | Leave
    | Refresh
    | Enrol
    | Unenrol
    | Pause
    | Reminders
    | Command
    | Mirror
    | Recall
    | Audit
    | Echo
)
Reply = (
    Look
    | Invitation
    | Status
    | Nudge
    | Guidance
    | Consents
    | Sight
    | History
    | Timeline
    | Sent
    | Counters
    | Error
    | Echo
)
_requests: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


def parse_request(body: bytes) -> Request:
    try:
        return _requests.decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise WireError("malformed", f"A message could not be read: {str(error)[:200]}") from error


def error_reply(error: BaseException) -> Error:
    return Error(getattr(error, "code", "failed"), str(error))
