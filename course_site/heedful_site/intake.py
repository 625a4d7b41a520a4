"""Gathers the summaries that arrive together into one transaction. Each is answered only once that has committed."""

import asyncio

from heedful_contract import CourseStatus

from .errors import Refused, log_failure, unavailable
from .storage import summaries
from .storage.database import Database
from .storage.summaries import SignedRequest

PACE_SECONDS = 0.04  # between the starts of two transactions
MAX_BATCH = 500
MAX_WAITING = 5000


class Intake:
    def __init__(self, database: Database) -> None:
        self._database, self._arrived = database, asyncio.Event()
        self.waiting: list[tuple[SignedRequest, asyncio.Future[CourseStatus | Refused]]] = []

    async def submit(self, signed: SignedRequest) -> CourseStatus | Refused:
        if len(self.waiting) >= MAX_WAITING:
            return Refused(503, "busy", "The site is busy. Try again shortly.")
        answer = asyncio.Future[CourseStatus | Refused]()
        self.waiting.append((signed, answer))
        self._arrived.set()
        return await answer

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        while await self._arrived.wait():
            started, batch, self.waiting = loop.time(), self.waiting[:MAX_BATCH], self.waiting[MAX_BATCH:]
            if not self.waiting:
                self._arrived.clear()
            try:
                outcomes = await self._database.run(summaries.receive, [signed for signed, _ in batch])
            except Exception as error:  # hosts keep what is not confirmed, and send it again
                log_failure(error)
                outcomes = [unavailable()] * len(batch)
            for (_, answer), outcome in zip(batch, outcomes, strict=True):
                if not answer.done():
                    answer.set_result(outcome)
            if not self.waiting:
                await asyncio.sleep(started + PACE_SECONDS - loop.time())
