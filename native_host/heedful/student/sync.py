"""One round of talking to a course's site: ask if need be, empty the outbox, and keep what was learnt."""

from collections.abc import Callable

from heedful.errors import SiteError
from heedful_contract import FINAL_REFUSALS, REMOVALS

from . import outbox
from .courses import LastHeard
from .ports import Clock, Storage
from .site_api import Answer, SiteApi
from .site_link import CLOCK_SLACK, LinkState, SiteLink

SAVE_SECONDS = 60  # word of a lecture that has not changed is stored this often


def _differs(old: LastHeard | None, new: LastHeard | None) -> bool:
    if not (old and new):
        return old is not new
    return (
        (old.lecture, old.on_break) != (new.lecture, new.on_break)
        or abs(new.heard_at - old.heard_at) > SAVE_SECONDS
        or abs(new.clock_error - old.clock_error) > CLOCK_SLACK
    )


class CourseSync:
    def __init__(
        self, link: SiteLink, api: SiteApi, storage: Storage, clock: Clock, on_answer: Callable[[], None]
    ) -> None:
        self.link = link
        self._api = api
        self._storage = storage
        self._clock = clock
        self._on_answer = on_answer

    async def round(self) -> None:
        """Raises only `StoreError`, after which the next round does what is left."""
        try:
            if self.link.should_ask:
                self._hear(await self._api.status(self.link.course))
            await self.deliver()
        except SiteError as error:
            self.link.failed(error)
            if self.link.state is not LinkState.IDLE:
                self._keep_last_heard()  # the computer's clock may have been set meanwhile
        else:
            self.link.caught_up()

    async def deliver(self) -> None:
        """What cannot be sent now stays in the outbox."""
        while entry := self._next_entry():
            try:
                answer = await self._api.send(self.link.course, entry.request)
            except SiteError as error:
                if error.code not in {"repeated", *FINAL_REFUSALS, *REMOVALS}:
                    raise
                self._storage.set_outcome(
                    entry, outbox.CONFIRMED if error.code == "repeated" else outbox.refused(error)
                )
                if error.code in REMOVALS:
                    self.link.failed(error)
            else:
                self._storage.set_outcome(entry, outbox.CONFIRMED)
                self._hear(answer)

    def _next_entry(self) -> outbox.Entry | None:
        unsettled = self._storage.unsettled(self.link.course.device)
        for index, entry in enumerate(unsettled):
            if entry.abandoned(self._clock.wall()):
                self._storage.set_outcome(entry, None)
                unsettled[index] = entry._replace(outcome=None)
        return outbox.next_to_send(unsettled)

    def _hear(self, answer: Answer) -> None:
        course = self.link.course
        if course.standing != "joined":
            return
        status = answer.status
        self.link.heard(status)
        offer = course._replace(name=status.name, asked=status.signals, site_key=course.site_key or answer.site_key)
        if answer.site_key == offer.site_key:
            offer = offer._replace(ends=status.ends or 0)
        elif not answer.site_key and course.ends != (status.ends or 0):
            self.link.ask_soon()  # a last day erases a template, and the answer to a summary proves nothing
        if offer != course:
            self._storage.save_offer(offer)
        self._keep_last_heard()
        self._on_answer()

    def _keep_last_heard(self) -> None:
        if _differs(self.link.course.last_heard, heard := self.link.to_keep()):
            self._storage.save_last_heard(self.link.course.device, heard)
