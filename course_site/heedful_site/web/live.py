"""Pushing a lecture's dashboard to the pages that follow it. Changes may come from any site process."""

import asyncio
import contextlib
import time
from collections import defaultdict

import msgspec
from aiohttp import web
from sqlalchemy import Connection

from heedful_site.anonymity import MIN_GROUP
from heedful_site.errors import Refused
from heedful_site.storage import accounts, courses, dashboard, lectures
from heedful_site.storage.courses import Course
from heedful_site.storage.dashboard import Dashboard
from heedful_site.storage.database import UNAVAILABLE, Database
from heedful_site.storage.lectures import Lecture

from . import chart
from .access import in_lecture
from .context import SESSION_COOKIE, database, render
from .monitoring import METRICS

POLL_SECONDS = 0.2
REDRAW_SECONDS = 1.0  # at least this long between two redraws
QUIET_SECONDS = 12  # and at most this long, since figures go stale without any change
MAX_FOLLOWERS = 20  # of one lecture

routes = web.RouteTableDef()


class Followers:
    def __init__(self) -> None:
        self.closing = False
        self.waiting: dict[str, dict[asyncio.Event, int]] = defaultdict(dict)  # each with the version that it shows

    async def poll(self, store: Database) -> None:
        if self.waiting:
            for lecture, version in (await store.read(lectures.versions, list(self.waiting))).items():
                for changed, shown in self.waiting.get(lecture, {}).items():
                    if shown < version:
                        changed.set()

    def close(self) -> None:
        self.closing = True
        for followers in self.waiting.values():
            for changed in followers:
                changed.set()


FOLLOWERS = web.AppKey("followers", Followers)


def board_values(board: Dashboard) -> dict[str, object]:
    return board._asdict() | {"chart": chart.of_lecture(board), "min_group": MIN_GROUP}


def _read_if_allowed(db: Connection, session: str, lecture: Lecture, earlier: Dashboard | None) -> Dashboard:
    teacher = accounts.session_teacher(db, session)
    return dashboard.read(
        db, courses.own_course(db, teacher.id if teacher else "", lecture.course), lecture.id, earlier
    )


def _event(request: web.Request, board: Dashboard) -> bytes:
    values = board_values(board)
    parts = {name: render(request, f"parts/{name}.html", **values) for name in ("alert", "dashboard", "tiles")}
    counted = sum(point.reporting for point in board.curve)
    return b"data: " + msgspec.json.encode({"counted": counted, "live": board.lecture.live, "parts": parts}) + b"\n\n"


@routes.get("/courses/{course}/lectures/{lecture}/live")
@in_lecture
async def follow(request: web.Request, _: Course, lecture: Lecture) -> web.StreamResponse:
    """Server-sent events."""
    everyone, changed, board = request.app[FOLLOWERS], asyncio.Event(), None
    if len(followers := everyone.waiting[lecture.id]) >= MAX_FOLLOWERS:
        raise Refused(429, "too_many", f"This lecture is open in {MAX_FOLLOWERS} windows already.")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
    followers[changed] = lecture.version
    try:
        with (
            contextlib.suppress(ConnectionError, Refused, *UNAVAILABLE),
            request.app[METRICS].dashboards.track_inprogress(),
        ):
            await response.prepare(request)
            while not everyone.closing:
                board = await database(request).read(_read_if_allowed, request.cookies[SESSION_COOKIE], lecture, board)
                followers[changed] = board.lecture.version
                changed.clear()
                await response.write(_event(request, board))
                if not board.lecture.live:
                    break
                await asyncio.sleep(REDRAW_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), min(QUIET_SECONDS, board.lecture.ends - time.time()))
    finally:
        del followers[changed]
        if not followers:
            del everyone.waiting[lecture.id]
    return response
