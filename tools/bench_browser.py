"""What Heedful adds to a call in a hidden tab: the same call with and without it, in each browser."""

import argparse
import asyncio
import contextlib
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import psutil

from heedful.demo import footage
from heedful.demo.browser import Browser
from heedful.demo.classroom import open_classroom
from heedful.demo.show import BROWSERS
from heedful_site.storage.summaries import stored_summaries

SETTLE_SECONDS = 20  # browsers throttle a hidden tab only after some seconds


class Run(NamedTuple):
    cpu_points: float
    host_points: float = 0
    fps: float = 0
    host_mb: float = 0


def cpu_seconds(processes: list[psutil.Process]) -> dict[int, float]:
    spent = {}
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            spent[process.pid] = sum(process.cpu_times()[:2])
    return spent


async def frames_read(browser: Browser) -> tuple[int, float]:
    """The host's own count, as the popup is told it."""
    page = await browser.open(browser.popup_url)
    count, seconds = await browser.evaluate(
        page,
        """new Promise((resolve) => {
          const port = chrome.runtime.connect({ name: "popup" });
          port.onMessage.addListener((reply) => {
            if (reply.type === "counters") resolve([reply.frames, reply.seconds]);
          });
          port.postMessage({ type: "count" });
        }).finally(() => setTimeout(() => location.replace("about:blank"), 200))""",
    )
    return count, seconds


async def measure(kind: type[Browser], seconds: float, *, heedful: bool) -> Run:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        async with open_classroom(Path(scratch)) as room:
            await room.enrol("Benchmark")
            browser = kind(room.folder, headless=True, extension=heedful, scripted=True)
            browser.footage_step = 1
            browser.use_footage(footage.animate(8))
            async with browser.running():
                lecture = await room.start_lecture()
                meeting = await browser.open(room.course.meeting)
                await asyncio.sleep(2)
                await browser.open("about:blank")
                await asyncio.sleep(SETTLE_SECONDS)
                before_frames = await frames_read(browser) if heedful else None
                await asyncio.sleep(3)

                root = psutil.Process(browser.process.pid)
                family = [root, *root.children(recursive=True)]
                before, started = cpu_seconds(family), time.monotonic()
                await asyncio.sleep(seconds)
                points = {
                    pid: 100 * (spent - before[pid]) / (time.monotonic() - started)
                    for pid, spent in cpu_seconds(family).items()
                }
                if not await browser.evaluate(
                    meeting, "document.hidden && !!document.querySelector('video').srcObject"
                ):
                    sys.exit("The meeting's tab was not hidden, or its camera was not on.")
                if not before_frames:
                    return Run(sum(points.values()))

                frames, elapsed = (
                    new - old for new, old in zip(await frames_read(browser), before_frames, strict=True)
                )
                if not all(summary["score"] for summary in await room.database.run(stored_summaries, lecture.id)):
                    sys.exit("The face was not followed, so the cost would mean nothing.")
                (host,) = (process for process in family if process.pid in points and "heedful-host" in process.name())
                return Run(sum(points.values()), points[host.pid], frames / elapsed, host.memory_info().rss / 1e6)


async def bench(names: list[str], seconds: float, rounds: int) -> dict[str, dict[str, float]]:
    results = {}
    for name in names:
        runs = defaultdict(list)
        for heedful in (False, True) * rounds:
            runs[heedful].append(await measure(BROWSERS[name], seconds, heedful=heedful))
            print(name, "with" if heedful else "without", runs[heedful][-1], file=sys.stderr)
        plain, watched = (Run(*map(statistics.median, zip(*runs[heedful], strict=True))) for heedful in (False, True))
        results[name] = {
            "added_cpu_points": round(watched.cpu_points - plain.cpu_points, 1),
            "hidden_fps": round(watched.fps, 1),
            "call_cpu_points": round(plain.cpu_points, 1),
            "host_cpu_points": round(watched.host_points, 1),
            "host_mb": round(watched.host_mb),
        }
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browser", choices=BROWSERS, action="append", help="default: both")
    parser.add_argument("--seconds", type=float, default=30, help="how long each run is measured")
    parser.add_argument("--rounds", type=int, default=1, help="pairs of runs; the medians are reported")
    args = parser.parse_args()
    print(json.dumps(asyncio.run(bench(args.browser or list(BROWSERS), args.seconds, args.rounds))))


if __name__ == "__main__":
    main()
