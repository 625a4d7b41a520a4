"""A `Sitting` with the place where its summaries go: the student's history and, in a lecture, the outbox."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from heedful.student import outbox
from heedful.student.site_link import SiteLink
from heedful.student.timeline import BREAK, Moment
from heedful_contract import WINDOW_SECONDS, Summary

from .store.buffered import BufferedStore
from .system import CLOCK, SIGNER

if TYPE_CHECKING:
    from heedful.sitting import Sitting

DRAFT_SECONDS = 4


class Recording:
    """With no link it is a study session, which sends nothing."""

    def __init__(
        self, sitting: "Sitting", link: SiteLink | None, store: BufferedStore, on_post: Callable[[str], None]
    ) -> None:
        self.sitting = sitting
        self.link = link
        self.generation = store.snapshot.choices.generation
        self._store = store
        self._on_post = on_post
        self._drafted: Summary | None = None
        self._drafted_at = -math.inf
        self._break_window: int | None = None

    def keep(self, summary: Summary | None) -> None:
        if summary:
            self._remember(Moment.of(summary))
            self._post(summary, draft=False)

    def catch_up(self) -> None:
        """Does what is due by the clock rather than by a view."""
        now = CLOCK.steady()
        self.keep(self.sitting.ended_window(now))
        draft = self.sitting.open_window()
        # Whoever erases the template or leaves must find the verdict already in the store.
        new_verdict = draft and draft.identity != (self._drafted.identity if self._drafted else "unknown")
        if draft and (new_verdict or now - self._drafted_at >= DRAFT_SECONDS):
            self._drafted = draft
            self._drafted_at = now
            self._post(draft, draft=True)
        if self.link and self.link.lecture and self.link.on_break:
            window = int(self.link.site_time - self.sitting.lecture.started) // WINDOW_SECONDS
            if window != self._break_window and not draft:
                self._break_window = window
                self._remember(Moment(window, BREAK))

    def end(self) -> None:
        self.keep(self.sitting.open_window())

    def _remember(self, moment: Moment) -> None:
        lecture = self.sitting.lecture
        name = self.link.course.name if self.link else None
        write = partial(self._store.direct.remember, self.generation, name, lecture, moment)
        self._store.save((lecture.id, moment.sequence), write)

    def _post(self, summary: Summary, *, draft: bool) -> None:
        if not self.link or self.link.course.standing != "joined":
            return
        course = self.link.course
        write = partial(
            self._store.direct.post, course.device, summary, outbox.signed(course, summary, SIGNER), draft=draft
        )
        self._store.save((course.device, summary.lecture, summary.sequence), write)
        if not draft:
            self._on_post(course.device)
