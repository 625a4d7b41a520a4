"""One browser's host. It holds no consent of its own: twice a second it reads the store, and acts on what that says."""

import asyncio
import math
from collections.abc import Callable

import msgspec

from heedful.errors import HeedfulError
from heedful.student import targets
from heedful.student.site_api import SiteApi
from heedful.student.targets import Page

from .log import log
from .network import Network
from .protocol import messages
from .sites import Sites
from .status import status_of
from .store.buffered import BufferedStore
from .store.database import Store
from .system import CLOCK, SIGNER
from .tasks import Tasks
from .templates import Templates
from .watcher import Watcher

REVIEW_SECONDS = 0.5
SCORE_SECONDS = 2  # between status messages while only the score changes


class Host:
    def __init__(self, store: Store, send: Callable[[messages.Reply], None]) -> None:
        self.send = send
        self.store = BufferedStore(store)
        self.tasks = Tasks(self.fail)
        self._network = Network()
        self.api = SiteApi(self._network, SIGNER)
        self.sites = Sites(self.store, self.api, self.tasks, self.review)
        self.templates = Templates(self.store, self.tasks)
        self.watcher = Watcher(self.store, self.sites, self.templates, self.tasks, send)
        self.cameras: list[Page] = []
        self._generation = self.store.refresh().choices.generation
        self._revoked: set[Page] = set()  # Heedful's own cameras, from before everything was erased
        self._told: messages.Status | None = None
        self._told_at = -math.inf

    def start(self) -> None:
        self.review()
        self.tasks.start(self._review_regularly())
        self.tasks.start(self.watcher.run(self.review))

    async def close(self) -> None:
        self.cameras = []
        await self.tasks.cancel_all()
        self.watcher.end()
        self.store.refresh()
        await self.sites.last_delivery()
        await self.tasks.cancel_all()  # a review, on the site's answer, may have started more
        await self._network.aclose()

    def fail(self, error: BaseException, ref: str | None = None) -> None:
        if isinstance(error, HeedfulError):
            log.info("refused a request: %s", error.code)
        else:
            log.error("failed", exc_info=error)
        self.send(messages.error_reply(error, ref))

    def pages(self) -> list[Page]:
        """The cameras that may be thought about at all."""
        return (
            [] if self.store.snapshot.choices.paused else [page for page in self.cameras if page not in self._revoked]
        )

    def review(self) -> None:
        """The only place where what is watched changes."""
        snapshot = self.store.refresh()
        if snapshot.choices.generation != self._generation:
            self._generation = snapshot.choices.generation
            self._revoked = {page for page in self.cameras if page.own}
        consent = self.watcher.enrol_consent
        if consent and consent.course.device not in {course.device for course in snapshot.joined()}:
            self.watcher.enrol_consent = None

        pages = self.pages()
        self.sites.follow(pages)
        links = self.sites.links()
        self.templates.erase_expired(links)
        if claim := targets.renewed_claim(pages, links, snapshot.choices.claim):
            self.store.choose(claim=claim)
        may_enrol = self.watcher.enrol_consent is not None
        self.watcher.aim(targets.choose_target(pages, links, snapshot.choices.claim, may_enrol=may_enrol))
        self._tell(status_of(self.store, links, self.watcher, self.templates, pages))

    def _tell(self, status: messages.Status) -> None:
        told = self._told
        if (
            told
            and CLOCK.steady() - self._told_at < SCORE_SECONDS
            and status.score is not None
            and told.score is not None
        ):
            told = msgspec.structs.replace(told, score=status.score)
        if status == told:
            return
        if not told or (status.activity, status.problem) != (told.activity, told.problem):
            log.info("%s %s", status.activity, status.problem.code if status.problem else "")
        self._told = status
        self._told_at = CLOCK.steady()
        self.send(status)

    async def _review_regularly(self) -> None:
        while True:
            await asyncio.sleep(REVIEW_SECONDS)
            try:
                self.review()
            except Exception as error:  # or a pause in another browser would never be heard of
                self.fail(error)
