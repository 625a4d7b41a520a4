"""What the rules need from the world. The host fills these from the operating system; a web page has its own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from .courses import Course, LastHeard
    from .outbox import Entry


class Clock(Protocol):
    def wall(self) -> float:
        """Unix time, which may be wrong and may be changed at any moment."""

    def steady(self) -> float:
        """Seconds that nothing can change, and that go on while the computer sleeps."""


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Http(Protocol):
    async def request(self, url: str, body: bytes | None, headers: dict[str, str]) -> Response:
        """A POST, or with no body a GET, that follows no redirect. Raises `SiteError` if nothing answers."""


class Signer(Protocol):
    """Ed25519."""

    def new_keys(self) -> tuple[bytes, bytes]:
        """The private key and the public one."""

    def sign(self, private_key: bytes, message: bytes) -> bytes: ...

    def verifies(self, public_key: bytes, message: bytes, signature: bytes) -> bool: ...


class Storage(Protocol):
    """Each raises `StoreError` when it cannot be done just now."""

    def unsettled(self, device: str) -> "list[Entry]":
        """The oldest of a course's drafts and waiting requests, in order."""

    def set_outcome(self, entry: "Entry", outcome: str | None) -> None: ...

    def save_offer(self, course: "Course") -> None:
        """What the site decides: the course's name, signals and last day, and the site's key."""

    def save_last_heard(self, device: str, heard: "LastHeard | None") -> None: ...
