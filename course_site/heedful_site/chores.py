"""What the site does by itself. Every process does all of it, and the database keeps them from doing it twice."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial

from . import deliveries
from .errors import log_failure
from .storage import personal_data, schedule, windows
from .storage.database import Database

BETWEEN_JOBS = 0.2


async def repeat(seconds: float, job: Callable[[], Awaitable[bool | None]]) -> None:
    """A job that returns True has more to do."""
    while True:
        more = None
        try:
            more = await job()
        except Exception as error:
            log_failure(error)
        await asyncio.sleep(BETWEEN_JOBS if more else seconds)


def all_chores(database: Database, site: Callable[[], str]) -> list[Coroutine[None, None, None]]:
    return [
        repeat(0.5, partial(database.run, windows.settle_due)),
        repeat(1, partial(database.run, schedule.start_due)),
        repeat(2, partial(deliveries.send_grades, database)),
        repeat(30, lambda: deliveries.send_statements(database, site())),
        repeat(3600, partial(database.run, personal_data.expire_some)),
    ]
