"""Where a course stands with its site: a state machine, which is told of the camera and of each answer or failure."""

from enum import Enum, auto

from heedful.errors import HeedfulError
from heedful_contract import OFFLINE_SECONDS, REMOVALS, CourseStatus, Lecture, Nudge

from .courses import Course, LastHeard
from .ports import Clock

POLL_SECONDS = 4
QUIET_SECONDS = 11  # without an answer to a summary for this long, the site is asked
STALE_SECONDS = 30  # by then a request would have been answered or have failed, so the computer was asleep
CLOCK_SLACK = 1  # a smaller difference between the clocks is the network's delay


class LinkState(Enum):
    IDLE = auto()  # no camera concerns this course, so its site is not asked about lectures
    ASKING = auto()  # one does, and what was last heard may be out of date
    CONNECTED = auto()
    OFFLINE = auto()  # what was last heard stands, for a time
    WIDENED = auto()  # the course shares more than the student agreed to
    REMOVED = auto()  # the site has proved that it no longer has this student


class SiteLink:
    def __init__(self, course: Course, clock: Clock) -> None:
        self.course = course
        self.state = LinkState.IDLE
        self.problem: HeedfulError | None = None
        self.nudge: Nudge | None = None
        self.on_break = False
        self._clock = clock
        self._in_call = False
        self._asked_by_student = False
        self._lecture: Lecture | None = None
        self._heard_at = 0.0  # by the site's clock
        # Kept against the steady clock, so that setting the computer's own clock changes nothing.
        clock_error = course.last_heard.clock_error if course.last_heard else 0
        self.clock_offset = clock.wall() + clock_error - clock.steady()

    @property
    def site_time(self) -> float:
        return self._clock.steady() + self.clock_offset

    @property
    def watch_until(self) -> float:
        """By the site's clock, if no more is heard."""
        silence_ends = self._heard_at + OFFLINE_SECONDS
        return min(silence_ends, self._lecture.ends or silence_ends) if self._lecture else 0

    @property
    def known_lecture(self) -> Lecture | None:
        """The one that is live as far as is known, even if nobody has asked lately."""
        heard_in_the_future = self._heard_at > self.site_time + CLOCK_SLACK  # the clock was set back while no host ran
        return self._lecture if self.site_time < self.watch_until and not heard_in_the_future else None

    @property
    def lecture(self) -> Lecture | None:
        """The one that may be watched."""
        return self.known_lecture if self.state in (LinkState.CONNECTED, LinkState.OFFLINE) else None

    @property
    def should_ask(self) -> bool:
        """While summaries flow, the answer to each is the course's status."""
        if self.state is LinkState.REMOVED:
            return False
        reporting = self.state is LinkState.CONNECTED and self.lecture is not None and not self.on_break
        informed = reporting and self.site_time - self._heard_at < QUIET_SECONDS
        return self._asked_by_student or (self._in_call and not informed)

    def to_keep(self) -> LastHeard | None:
        if not self._lecture:
            return None
        clock_error = self.site_time - self._clock.wall()
        return LastHeard(self._lecture, self._heard_at - clock_error, clock_error, self.on_break)

    def ask_soon(self) -> None:
        self._asked_by_student = True

    def set_in_call(self, in_call: bool) -> None:
        """Whether a camera is on at the course's meeting service. It is to be said again every second or so."""
        self._in_call = in_call
        match self.state:
            case LinkState.IDLE if in_call:
                self._recall(self.course.last_heard)
                self.state = LinkState.ASKING
            case LinkState.ASKING | LinkState.CONNECTED | LinkState.OFFLINE if not in_call:
                self.state = LinkState.IDLE
            case LinkState.CONNECTED if self.site_time - self._heard_at > STALE_SECONDS:
                self.state = LinkState.ASKING

    def heard(self, status: CourseStatus) -> None:
        if self.state is LinkState.REMOVED:
            return
        if abs(status.now - self.site_time) > CLOCK_SLACK:
            self.clock_offset = status.now - self._clock.steady()
        self._heard_at = self.site_time
        self._asked_by_student = False
        self._lecture = status.lecture
        self.on_break = status.on_break
        self.nudge = status.nudge
        if self.course.shares_more_than_agreed(status):
            self._lecture = None
            self.state = LinkState.WIDENED
            message = "This course now shares more than you agreed to. Leave it and join again."
            self.problem = HeedfulError(message, "widened")
        elif self.state in (LinkState.ASKING, LinkState.WIDENED):
            self.state = LinkState.CONNECTED if self._in_call else LinkState.IDLE
            self.problem = None

    def caught_up(self) -> None:
        """All that was to be asked and sent has been."""
        if self.state is LinkState.OFFLINE:
            self.state = LinkState.CONNECTED
        if self.state in (LinkState.IDLE, LinkState.CONNECTED):
            self.problem = None

    def failed(self, error: HeedfulError) -> None:
        self._asked_by_student = False
        if error.code in REMOVALS:
            self._lecture = None
            self.state = LinkState.REMOVED
            self.problem = HeedfulError(
                "The site no longer has you in this course. Leave it and join again.", "removed"
            )
        elif self.state not in (LinkState.WIDENED, LinkState.REMOVED):
            self.state = LinkState.OFFLINE if self._in_call else LinkState.IDLE
            self.problem = error

    def _recall(self, heard: LastHeard | None) -> None:
        """From the store, where another browser's host may have put later word."""
        self._lecture = heard.lecture if heard else None
        self._heard_at = heard.heard_at + heard.clock_error if heard else 0
        self.on_break = bool(heard and heard.on_break)
