"""What is owed to a course's site, and in which order it may go."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from heedful_contract import WINDOW_SECONDS, Enrolling, Summary

from .courses import Course
from .ports import Signer

# An entry's outcome. It is None while the entry waits.
DRAFT = "draft"  # a window that is still open, kept in case the host dies
CONFIRMED = "confirmed"
ABANDONED_SECONDS = 1.5 * WINDOW_SECONDS


class SignedRequest(NamedTuple):
    url: str
    body: bytes
    signature: bytes

    @property
    def is_summary(self) -> bool:
        return self.url.endswith("/summaries")


class Entry(NamedTuple):
    """It stays once it is settled, as the record of what was sent."""

    id: int
    made_at: float
    request: SignedRequest
    outcome: str | None

    def abandoned(self, now: float) -> bool:
        """A draft that was never finished is all that a killed host knew of its window."""
        return self.outcome == DRAFT and abs(now - self.made_at) > ABANDONED_SECONDS


def signed(course: Course, message: Summary | Enrolling, signer: Signer) -> SignedRequest:
    kind = "summaries" if isinstance(message, Summary) else "enrolment"
    body = msgspec.json.encode(message)
    return SignedRequest(
        f"{course.site}/api/students/{course.device}/{kind}", body, signer.sign(course.private_key, body)
    )


def refused(reason: Exception) -> str:
    return f"refused: {str(reason)[:200]}"


def next_to_send(unsettled: Iterable[Entry]) -> Entry | None:
    """Oldest first. Word of a template waits for the open window, whose verdict was given under the one before."""
    behind_a_draft = False
    for entry in unsettled:
        if entry.outcome == DRAFT:
            behind_a_draft = True
        elif behind_a_draft and not entry.request.is_summary:
            return None
        else:
            return entry
    return None


def outlasts_leaving(request: SignedRequest) -> bool:
    """Leaving withdraws what was not sent yet, but cannot hide that a template is gone or that it did not match."""
    return not request.is_summary or msgspec.json.decode(request.body, type=Summary).identity == "not_verified"
