"""A real course site and a small meeting page on loopback, with one by-student course."""

import contextlib
import secrets
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from heedful.measurements import Signals
from heedful.student.site_api import SiteApi
from heedful_contract import SIGNALS
from heedful_host.network import Network
from heedful_host.store.database import Store
from heedful_host.system import SIGNER
from heedful_site.app import create_app
from heedful_site.server import serving
from heedful_site.storage import accounts, courses, lectures, settings
from heedful_site.storage.database import Database
from heedful_site.web.access import signed_in
from heedful_site.web.api import STATUSES, RecentStatus

MEETING_FILES = Path(__file__).with_name("meeting")


class Classroom(NamedTuple):
    folder: Path
    database: Database
    course: courses.Course
    site: str
    teacher_link: str  # signs in, and shows the live lecture
    statuses: dict[str, RecentStatus]  # the site's recent answers to hosts

    @property
    def join_link(self) -> str:
        return f"{self.site}/join/{self.course.code}"

    async def enrol(self, name: str) -> None:
        """Join the course as the student whose host keeps its data in this folder."""
        async with contextlib.aclosing(Network()) as network:
            course, sent = await SiteApi(network, SIGNER).join(self.join_link, name, self.course.sharing, Signals())
        with contextlib.closing(Store(self.folder)) as store:
            store.add_course(course, sent)

    async def start_lecture(self) -> lectures.Lecture:
        lecture = await self.database.run(lectures.start_lecture, self.course, self.course.meeting)
        self.statuses.clear()  # a host that was told of no lecture would not ask again for seconds
        return lecture


def meeting_app(folder: Path) -> web.Application:
    files = {"/room/{name}": MEETING_FILES / "index.html", "/camera.mjpeg": folder / "camera.mjpeg"}

    async def send_file(request: web.Request) -> web.FileResponse:
        return web.FileResponse(files.get(request.path, files["/room/{name}"]))

    app = web.Application()
    app.add_routes([*(web.get(path, send_file) for path in files), web.static("/meeting", MEETING_FILES)])
    return app


@contextlib.asynccontextmanager
async def open_classroom(name: str = "Demo course") -> AsyncIterator[Classroom]:
    """In a temporary folder, which is also the student's."""
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="heedful-", ignore_cleanup_errors=True)))
        database = cleanup.enter_context(contextlib.closing(Database(str(folder / "site.sqlite3"))))
        async with serving(meeting_app(folder)) as meetings:
            await database.run(settings.change, set_up=True, signals=SIGNALS)
            teacher = await database.run(accounts.save_teacher, "teacher@example.org", "no password")
            course = await database.run(courses.create_course, teacher, name, "by_student", f"{meetings}/room/demo")

            async def enter(request: web.Request) -> web.Response:
                lecture = await database.run(lectures.live_lecture, course)
                return await signed_in(
                    request, teacher, f"/courses/{course.id}" + (f"/lectures/{lecture.id}" if lecture else "")
                )

            app = create_app(database)
            secret = f"/demo/{secrets.token_urlsafe(16)}"
            app.router.add_get(secret, enter)
            async with serving(app) as site:
                yield Classroom(folder, database, course, site, site + secret, app[STATUSES])
