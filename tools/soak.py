"""A long lecture in a real browser, with the host killed ten times and the site down for a sixth of it."""

import argparse
import asyncio
import contextlib
import json
import random
import sys
import time

from yarl import URL

from heedful_contract import WINDOW_SECONDS
from heedful_demo import footage
from heedful_demo.classroom import open_classroom
from heedful_demo.show import BROWSERS
from heedful_site.app import create_app
from heedful_site.server import serving
from heedful_site.storage.database import sql
from heedful_site.storage.summaries import stored_summaries

from .calls import hidden_call, total

# In sixtieths of the run. Two kills fall in the outage, and the last host lives long enough to show a leak.
KILLS = (2, 4, 6, 8, 11, 15, 21, 24, 27, 30)
OUTAGE = (10, 20)


async def soak(browser: str, minutes: float) -> dict[str, object]:
    async with open_classroom() as room, contextlib.AsyncExitStack() as site:
        address = await site.enter_async_context(serving(create_app(room.database)))
        await room._replace(site=address).enrol("Student")
        async with hidden_call(room, BROWSERS[browser], footage.animate(8)) as call:
            lecture, started = await room.start_lecture(), time.monotonic()
            memory = {}
            for step in range(1, 61):
                await asyncio.sleep(started + step * minutes - time.monotonic())
                host_mb = total([call.host()], "memory")
                memory[step] = {"host": round(host_mb), "browser": round(total(call.processes(), "memory") - host_mb)}
                print(step, memory[step], file=sys.stderr, flush=True)
                if step in KILLS:
                    await asyncio.sleep(random.uniform(0, min(WINDOW_SECONDS, minutes / 4)))
                    call.host().kill()
                if step == OUTAGE[0]:
                    await site.aclose()
                elif step == OUTAGE[1]:
                    await site.enter_async_context(serving(create_app(room.database), port=URL(address).port or 0))
            summaries = await room.database.run(stored_summaries, lecture.id)
        counted = await room.database.run(lambda db: sql(db, "SELECT max(reporting) FROM windows").scalar_one())
    expected = range(1, int(minutes * 60 / WINDOW_SECONDS) - 1)  # the first and last windows are partial
    return {
        "windows": len(expected),
        "lost": sorted(set(expected) - {summary["sequence"] for summary in summaries}),
        "doubled": counted > 1,
        "attentive_seconds": round(sum(summary["seconds"]["attentive"] for summary in summaries)),
        "megabytes_by_sixtieth": {step: memory[step] for step in (5, 32, 45, 60)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browser", choices=BROWSERS, default="chromium")
    parser.add_argument("--minutes", type=float, default=60)
    args = parser.parse_args()
    print(json.dumps(asyncio.run(soak(args.browser, args.minutes))))


if __name__ == "__main__":
    main()
