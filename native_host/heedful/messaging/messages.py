"""The messages between the extension and the host."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from heedful.contract import Sharing
from heedful.measurements import State

from .wire import WireError

PROTOCOL_VERSION = 1
Side = Annotated[int, Meta(ge=0, le=16384)]
Activity = Literal["no_course", "paused", "no_camera", "no_lecture", "other_meeting", "broken", "watching"]


class Message(msgspec.Struct, tag_field="type", tag=str.lower, forbid_unknown_fields=True):
    pass


class Page(msgspec.Struct):
    id: int
    url: str


class Cameras(Message):
    """The pages whose camera is on, newest last."""

    pages: Annotated[list[Page], Meta(max_length=64)]


class Pixels(Message):
    """The answer to a `Look`. A width of 0 means that the camera gave no picture."""

    id: int
    width: Side
    height: Side
    views: list[bytes]


class Preview(Message):
    link: Annotated[str, Meta(max_length=2000)]


class Join(Preview):
    name: str
    sharing: Sharing


class Leave(Message):
    course: str


class Pause(Message):
    paused: bool


class Lost(Message):
    pass


class Screen(Message):
    action: Literal["mark", "forget"]


class Echo(Message):
    text: Annotated[str, Meta(max_length=1000)] = ""


class Count(Message):
    pass


class Counters(Message):
    """Frames read so far, and the host's clock. Two of these give the frame rate."""

    frames: int
    seconds: float


class Look(Message):
    id: int
    page: int
    views: list[tuple[int, int, int, int, int, int]]


class Invitation(Message):
    link: str
    site: str
    name: str
    sharing: Sharing
    meeting: str


class CourseView(msgspec.Struct):
    id: str
    name: str
    sharing: Sharing
    problem: str | None


class Status(Message):
    activity: Activity
    state: State | None
    score: int | None
    fatigue_alert: bool
    courses: list[CourseView]
    waiting: int  # summaries in the outbox
    second_screens: int
    problem: str | None
    version: int = PROTOCOL_VERSION


class Error(Message):
    code: str
    message: str


Request = Cameras | Pixels | Preview | Join | Leave | Pause | Lost | Screen | Echo | Count
Reply = Look | Invitation | Status | Error | Echo | Counters
_requests: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


def parse_request(body: bytes) -> Request:
    try:
        return _requests.decode(body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise WireError("malformed", f"A message could not be read: {str(error)[:200]}") from error
