"""The messages between the extension and the host. docs/protocol.md says what each is for."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from heedful.errors import HeedfulError
from heedful.measurements import Light, State
from heedful.results import Advice, Step
from heedful.student.outbox import Entry
from heedful.student.targets import Idleness
from heedful.student.targets import Page as Page
from heedful.student.timeline import Moment, PastSitting, Stretch
from heedful_contract import Sharing, Verdict

from .wire import WireError

PROTOCOL_VERSION = 4

Side = Annotated[int, Meta(ge=0, le=16384)]
Rectangle = tuple[int, int, int, int, int, int]  # a `View`
Part = tuple[int, int, int, int]  # of a view's pixels: left, top, columns and rows
Activity = Idleness | Literal["paused", "broken", "watching", "enrolling"]
CommandName = Literal["lost", "claim", "mark_screen", "forget_screens", "erase", "history", "consents"]


class Message(msgspec.Struct, tag_field="type", tag=str.lower, forbid_unknown_fields=True):
    pass


class Referring(Message, kw_only=True):
    """A request that has a `ref` gets exactly one answer with the same: its own kind, `done` or `error`."""

    ref: Annotated[str, Meta(max_length=64)] | None = None


# From the extension


class Cameras(Referring):
    pages: Annotated[list[Page], Meta(max_length=64)]


class Pixels(Message):
    id: int
    width: Side
    height: Side
    faces: list[bytes] = []
    scene: bytes | None = None
    portrait: bytes | None = None


class Preview(Referring):
    link: Annotated[str, Meta(max_length=2000)]


class Join(Preview):
    name: str
    sharing: Sharing
    attention: bool
    fatigue: bool


class Consent(Referring):
    """A signal that is left out stays as it is."""

    course: str
    attention: bool | None = None
    fatigue: bool | None = None


class Leave(Referring):
    course: str


class Refresh(Referring):
    course: str


class Enrol(Referring):
    course: str
    consent: Annotated[str, Meta(min_length=1, max_length=5000)]  # the words that the student was shown


class Unenrol(Referring):
    course: str


class Pause(Referring):
    paused: bool


class Reminders(Referring):
    nudges: bool | None = None
    break_minutes: Annotated[int, Meta(ge=0, le=600)] | None = None


class Command(Referring):
    name: CommandName


class Mirror(Referring):
    on: bool


class Recall(Referring):
    sitting: str


class Audit(Referring):
    before: Annotated[int, Meta(ge=1, le=2**62)] | None = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 500


class Echo(Referring):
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


class Invitation(Referring):
    link: str
    site: str
    name: str
    sharing: Sharing
    meeting: str
    asked: tuple[str, ...]
    student: str | None  # whose personal link it is


class Error(Referring):
    code: str
    message: str


class Done(Referring):
    pass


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
    asked: tuple[str, ...]
    page: str | None  # the student's own, on the site
    problem: Error | None
    enrolled: Enrolled | None


class FormerCourse(msgspec.Struct):
    name: str
    page: str  # the student's own, where what the site holds can still be erased


class Status(Message):
    activity: Activity
    course: str | None  # the name of the one being watched for; None in a study session
    state: State | None
    score: int | None
    fatigue_alert: bool
    identity: Verdict | None  # None while no template is in use
    offline_until: int | None  # Unix time, at which watching stops unless the site is heard from
    courses: list[CourseView]
    former_courses: list[FormerCourse]
    waiting: int  # requests in the outbox
    records: str  # differs whenever the history or the list of what was sent does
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


class Consents(Referring):
    given: list[tuple[str, float, str]]  # course, time and words


class SelfView(Message, tag="sight"):
    scene: bytes
    scene_columns: int
    face: bytes | None
    outlines: list[list[list[float]]]  # of what can be seen, in the face view's pixels
    gaze: list[list[list[float]]]  # a line from each eye, likewise
    light: Light | None


class History(Referring):
    sittings: list[PastSitting]


class Timeline(Referring):
    sitting: str
    moments: list[Moment]
    missed: list[Stretch]


class SentRequest(msgspec.Struct):
    id: int
    made_at: float
    url: str
    body: str
    signature: bytes
    outcome: str | None

    @classmethod
    def of(cls, entry: Entry) -> "SentRequest":
        url, body, signature = entry.request
        return cls(entry.id, entry.made_at, url, body.decode(), signature, entry.outcome)


class Sent(Referring):
    requests: list[SentRequest] = msgspec.field(name="letters")


Order = (
    Cameras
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
Request = Order | Pixels
Answer = Done | Invitation | Consents | History | Timeline | Sent | Echo
Reply = Answer | Error | Look | Status | Nudge | Guidance | SelfView
_requests: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


def parse_request(body: bytes) -> Request:
    try:
        return _requests.decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise WireError("malformed", f"A message could not be read: {str(error)[:200]}") from error


def error_reply(error: BaseException, ref: str | None = None) -> Error:
    return Error(error.code if isinstance(error, HeedfulError) else "failed", str(error), ref=ref)
