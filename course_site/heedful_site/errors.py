import functools
import logging
import time
import traceback

from heedful.errors import HeedfulError


class Refused(HeedfulError):
    """A request that the site turns down. Hosts act on the code, and people read the message."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, code)
        self.status = status


class Invalid(Refused):
    """Something that was typed or uploaded, and can be put right."""

    def __init__(self, message: str) -> None:
        super().__init__(400, "malformed", message)


def unavailable() -> Refused:
    return Refused(503, "unavailable", "The site's database is not available. Try again shortly.")


@functools.lru_cache(16)
def _log_once(message: str, _minute: int) -> None:
    logging.getLogger(__package__).error("The database failed: %s", message)


def log_failure(error: Exception) -> None:
    """Of a database's error only the first line, since the rest may quote a row."""
    if cause := getattr(error, "orig", None):
        _log_once(str(cause).partition("\n")[0], int(time.monotonic() // 60))
    else:
        logging.getLogger(__package__).error("".join(traceback.format_exception(error)))
