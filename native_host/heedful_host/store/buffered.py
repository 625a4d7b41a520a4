"""The store as a running host uses it: read again after any host writes, and patient with a full or locked disk."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import msgspec

from heedful.errors import StoreError
from heedful.student.courses import Course, LastHeard
from heedful.student.outbox import Entry

from .database import Snapshot, Store

NOTHING = Snapshot({}, {})
UNUSABLE = ("store_damaged", "store_newer")  # waiting will not help, and nothing that was read can be trusted


class Change(NamedTuple):
    write: Callable[[], None]
    meanwhile: Callable[[Snapshot], Snapshot] | None  # its effect, for as long as it cannot be written


def _with_course(snapshot: Snapshot, device: str, change: Callable[[Course], Course]) -> Snapshot:
    courses = {key: change(course) if key == device else course for key, course in snapshot.courses.items()}
    return snapshot._replace(courses=courses)


class BufferedStore:
    def __init__(self, store: Store) -> None:
        self.direct = store  # for what the student asks, whose failure they are told of
        self.snapshot = NOTHING
        self.problem: StoreError | None = None
        self._stored = NOTHING
        self._revision: object = None
        self._unwritten: dict[Hashable, Change] = {}

    def refresh(self) -> Snapshot:
        """Writes what is waiting to be, and reads what has changed."""
        problem = self._attempt(self._write_all)
        problem = self._attempt(self._read) or problem
        if problem and problem.code in UNUSABLE:
            self._stored = NOTHING
        elif not problem:
            self.direct.file.wait_again()
        self.problem = problem
        self.snapshot = self._stored
        for change in self._unwritten.values():
            self.snapshot = change.meanwhile(self.snapshot) if change.meanwhile else self.snapshot
        return self.snapshot

    def save(
        self, key: Hashable, write: Callable[[], None], meanwhile: Callable[[Snapshot], Snapshot] | None = None
    ) -> None:
        """Now or as soon as can be, in place of any unwritten change with the same key."""
        self._unwritten[key] = Change(write, meanwhile)
        if not self.problem:
            self.problem = self._attempt(self._write_all)

    def drop_unwritten(self) -> None:
        self._unwritten.clear()

    def choose(self, **changes: object) -> None:
        self.save(
            tuple(changes),
            lambda: self.direct.choose(**changes),
            lambda snapshot: snapshot._replace(choices=msgspec.structs.replace(snapshot.choices, **changes)),
        )

    def agree(self, device: str, signal: str, agreed: bool) -> None:
        def changed(course: Course) -> Course:
            return course._replace(agreed=course.agreed._replace(**{signal: agreed}))

        self.save(
            (device, signal),
            lambda: self.direct.agree(device, **{signal: agreed}),
            lambda snapshot: _with_course(snapshot, device, changed),
        )

    # The `Storage` that talking to a site needs

    def unsettled(self, device: str) -> list[Entry]:
        if self.problem:  # nothing is sent that could not be put on record
            raise self.problem.with_traceback(None)
        return self.direct.unsettled(device)

    def set_outcome(self, entry: Entry, outcome: str | None) -> None:
        self.save(("outcome", entry.id), lambda: self.direct.set_outcome(entry, outcome))

    def save_offer(self, course: Course) -> None:
        def changed(stored: Course) -> Course:
            return stored._replace(name=course.name, asked=course.asked, ends=course.ends, site_key=course.site_key)

        self.save(
            (course.device, "offer"),
            lambda: self.direct.save_offer(course),
            lambda snapshot: _with_course(snapshot, course.device, changed),
        )

    def save_last_heard(self, device: str, heard: LastHeard | None) -> None:
        self.save(
            (device, "heard"),
            lambda: self.direct.save_last_heard(device, heard),
            lambda snapshot: _with_course(snapshot, device, lambda course: course._replace(last_heard=heard)),
        )

    def _write_all(self) -> None:
        while self._unwritten:
            key = next(iter(self._unwritten))
            self._unwritten[key].write()
            del self._unwritten[key]

    def _read(self) -> None:
        if (revision := self.direct.file.revision()) != self._revision:
            self._stored = self.direct.snapshot()
            self._revision = revision

    @staticmethod
    def _attempt(work: Callable[[], None]) -> StoreError | None:
        try:
            work()
        except StoreError as error:
            return error
        return None
