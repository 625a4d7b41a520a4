"""One site process under load, on loopback. The last line is JSON. See docs/benchmarks.md."""

import argparse
import asyncio
import bisect
import contextlib
import json
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp
import psutil
from sqlalchemy import Connection

sys.path.insert(0, str(Path(__file__).parent.parent))

from heedful_contract import WINDOW_SECONDS, Sharing
from heedful_site.server import collect_seldom, new_event_loop
from heedful_site.storage.database import Database, sql
from tools import postgres
from tools.site_history import add_past
from tools.site_load import Class, Hosts, Site, counted, enrol_classes, follow, running_site

CLASS_SIZE = 100
OUTAGE_SECONDS = 60


def percentile(seconds: list[float], share: float) -> int | None:
    found = sorted(seconds)[int(share * (len(seconds) - 1))]
    return round(1000 * found) if found < math.inf else None


def waits_for_dashboard(group: Class, from_sequence: int) -> Iterator[float]:
    """The nth summary has reached the dashboard when that holds n."""
    before = group.shown[0][1] if group.shown else 0
    for number, (due, _, sequence) in enumerate(sorted(group.confirmed), before + 1):
        if sequence >= from_sequence:
            first = bisect.bisect_left(group.shown, number, key=lambda shown: shown[1])
            yield group.shown[first][0] - due if first < len(group.shown) else math.inf


async def cause_fault(fault: str | None, site: Site, server: postgres.Postgres | None) -> None:
    await asyncio.sleep(20.4)
    if fault == "kill":
        for _ in range(3):
            await site.kill()
            await site.start()
            await asyncio.sleep(7.3)
    elif server and fault == "outage":
        await asyncio.to_thread(server.crash)
        await asyncio.sleep(OUTAGE_SECONDS)
        await asyncio.to_thread(server.start)


def begin_soon(db: Connection, classes: list[Class], sequence: int) -> None:
    """Setting up took a while, so the lectures are moved to where that window ends in three seconds."""
    delay = round(time.time()) + 3 - classes[0].lecture.time_of(sequence + 1)
    sql(db, "UPDATE lectures SET started = started + :delay", delay=delay)
    for group in classes:
        group.lecture.started += delay


async def note_memory(site: Site, megabytes: list[int]) -> None:
    while True:
        await asyncio.sleep(WINDOW_SECONDS)
        with contextlib.suppress(psutil.NoSuchProcess):
            megabytes.append(psutil.Process(site.process.pid).memory_info().rss >> 20)


async def measure(args: argparse.Namespace, address: str, server: postgres.Postgres | None) -> dict[str, object]:
    sizes = [min(CLASS_SIZE, args.students - first) for first in range(0, args.students, CLASS_SIZE)]
    levels: list[Sharing] = [args.sharing] if args.sharing else ["class_totals", "by_student"]
    past, megabytes = args.minutes_in * 60 // WINDOW_SECONDS, list[int]()
    sequences, no_limit = range(past, past + 1 + args.seconds // WINDOW_SECONDS), aiohttp.ClientTimeout()
    with contextlib.closing(Database(address)) as database:
        classes = await database.run(enrol_classes, sizes, levels, past)
        await database.run(add_past, [group.lecture for group in classes], past)
        async with (
            running_site(address) as site,
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=500)) as proxy,
            aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), timeout=no_limit) as teachers,
        ):
            await database.run(begin_soon, classes, past)
            before = await database.read(counted)
            collect_seldom()
            watching = [follow(teachers, site, group) for group in classes]
            background = asyncio.gather(note_memory(site, megabytes), *watching)
            started, own_cpu = time.time(), time.process_time()
            site_cpu = sum(psutil.Process(site.process.pid).cpu_times()[:2])
            hosts = Hosts(proxy, [site]).attend(classes, sequences)
            await asyncio.gather(hosts, *[cause_fault(args.fault, site, server)] if args.fault else [])
            seconds, own_cpu = time.time() - started, time.process_time() - own_cpu
            site_cpu = sum(psutil.Process(site.process.pid).cpu_times()[:2]) - site_cpu
            while (after := await database.read(counted))[2]:
                await asyncio.sleep(1)
            await asyncio.sleep(2)
            background.cancel()
            await asyncio.gather(background, return_exceptions=True)
    sent, stored = args.students * len(sequences), [after[kind] - before[kind] for kind in (0, 1)]
    waits = [confirmed - due for group in classes for due, confirmed, _ in group.confirmed]
    # A first window of class totals cannot know whom to wait for, so it always takes its full five seconds.
    displayed = [wait for group in classes for wait in waits_for_dashboard(group, past + 1)]
    return {
        "students": args.students,
        "lectures": len(classes),
        "summaries": sent,
        "seconds": round(seconds, 1),
        "p50_ms": percentile(waits, 0.5),
        "p99_ms": percentile(waits, 0.99),
        "dashboard_p99_ms": percentile(displayed, 0.99),
        "lost": max(0, sent - min(stored)),
        "doubled": max(0, max(stored) - sent),
        "site_cpu_seconds": None if args.fault == "kill" else round(site_cpu, 1),
        "generator_cpu_seconds": round(own_cpu, 1),
        "site_memory_mb": megabytes,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=20_000)
    parser.add_argument("--seconds", type=int, default=60, help="after the first window; default: %(default)s")
    parser.add_argument("--minutes-in", type=int, default=45, help="the length of the curves so far")
    parser.add_argument("--sharing", choices=("class_totals", "by_student"), help="default: half of each")
    parser.add_argument("--postgres", action="store_true", help="start a PostgreSQL server, in place of SQLite")
    parser.add_argument("--fault", choices=("kill", "outage"), help="SIGKILL thrice, or no PostgreSQL for a minute")
    args = parser.parse_args()
    if args.students < 1 or args.seconds < WINDOW_SECONDS or not 0 <= args.minutes_in < 300:
        parser.error("it needs at least 1 student and 10 seconds, and under 300 minutes so far")
    with contextlib.ExitStack() as cleanup:
        server = cleanup.enter_context(postgres.running()) if args.postgres or args.fault == "outage" else None
        address = server.new_database() if server else f"{cleanup.enter_context(tempfile.TemporaryDirectory())}/site"
        runner = cleanup.enter_context(asyncio.Runner(loop_factory=new_event_loop))
        print(json.dumps(runner.run(measure(args, address, server))))


if __name__ == "__main__":
    main()
