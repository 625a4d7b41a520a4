"""How often things may be asked for. Each site process counts for itself."""

import time
from collections import Counter

from aiohttp import web

from heedful_site.errors import Refused

from .context import ADDRESS

# So many in so many seconds. A whole campus may share one address.
RATES = {
    "summaries from a computer": (100, 10),
    "enrolments from a computer": (20, 60),
    "status requests from an address": (20_000, 10),
    "requests from an address": (3000, 10),
    "joinings from an address": (1000, 60),
    "passwords from an address": (100, 300),
    "passwords for an account": (10, 300),
    "“I’m lost” presses": (1, 60),
    "exports for a student": (10, 60),
}


class Limits:
    def __init__(self) -> None:
        self._periods: dict[str, tuple[float, Counter[str]]] = {}

    def count(self, what: str, key: str) -> None:
        (allowed, seconds), now = RATES[what], time.time()
        if what not in self._periods or not 0 <= now - self._periods[what][0] < seconds:
            self._periods[what] = now, Counter()
        counts = self._periods[what][1]
        counts[key[:300]] += 1
        if counts[key[:300]] > allowed:
            wait = f"{seconds // 60} minutes" if seconds > 60 else f"{seconds} seconds"
            raise Refused(429, "too_many", f"Too many {what}: the limit is {allowed} in {wait}.")


LIMITS = web.AppKey("limits", Limits)


def limit(request: web.Request, what: str, key: str | None = None) -> None:
    """With no key, by the sender's address. Behind a proxy that is the last one that the proxy added."""
    if key is None:
        forwarded = request.headers.getall("X-Forwarded-For", ()) if request.app[ADDRESS].public else ()
        key = forwarded[-1].rpartition(",")[2].strip() if forwarded else request.remote or ""
    request.app[LIMITS].count(what, key)
