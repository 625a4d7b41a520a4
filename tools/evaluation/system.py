"""The browser's and the site's benchmarks, which are also commands of their own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from .material import Setup
from .rows import Row

SOAK_MINUTES = 15


def figures_of(tool: str, *arguments: object) -> Any:
    command = [sys.executable, "-m", f"tools.{tool}", *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def browser_cost(_: Setup) -> Iterator[Row]:
    for name, own in figures_of("bench_browser", "--rounds", 3).items():
        name, added = name.capitalize(), own["added_cpu_points"]
        ours = f"{added}, of which the host {own['host_cpu_points']}"
        yield Row(f"{name}: points added", ours, f"the call alone: {own['call_cpu_points']}", "", "3", added <= 3)
        yield Row(f"{name}: frames read a second", str(own["hidden_fps"]), goal="14", met=own["hidden_fps"] >= 14)
        with_it, without = own["call_fps_with"], own["call_fps_without"]
        kept = with_it >= 0.98 * without
        yield Row(f"{name}: the call's frames a second", str(with_it), f"alone: {without}", "", "within 2%", kept)
        release = own.get("camera_release_seconds", 0)
        yield Row(
            f"{name}: camera released", f"{release} s" if release else "Not measured", goal="1 s", met=release <= 1
        )
        yield Row(f"{name}: the host's memory", f"{own['host_mb']} MB", goal="150 MB", met=own["host_mb"] <= 150)


def browser_blinks(setup: Setup) -> Iterator[Row]:
    counts = figures_of("browser_blinks", *(clip for clip in setup.clips("blinks") if clip.stem.endswith("FTN")))
    ours = f"Chromium {counts['chromium']}, Firefox {counts['firefox']}"
    yield Row(
        "Blinks in ten ZJU clips, through a hidden tab", ours, f"as a file: {counts['file_0']} or {counts['file_1']}"
    )


def soak(_: Setup) -> Iterator[Row]:
    own = figures_of("soak", "--minutes", SOAK_MINUTES)
    name, lost = f"{SOAK_MINUTES} minutes in Chromium, with ten kills and an outage", len(own["lost"])
    ours = f"{lost} of {own['windows']} summaries lost, {'some' if own['doubled'] else 'none'} doubled"
    yield Row(name, ours, goal="none", met=not (lost or own["doubled"]))
    memory = ", ".join(str(each["host"]) for each in own["megabytes_by_sixtieth"].values())
    yield Row("The host's memory through it", f"{memory} MB", goal="flat")


def site_load(_: Setup) -> Iterator[Row]:
    own = figures_of("bench_site", "--students", 20_000)
    confirmed, shown = own["p99_ms"], own["dashboard_p99_ms"]
    yield Row(
        "20,000 students: confirmed, median and 99%",
        f"{own['p50_ms']}, {confirmed} ms",
        goal="250 ms",
        met=confirmed <= 250,
    )
    yield Row("On the dashboard, 99%", f"{shown} ms", goal="2,000 ms", met=shown is not None and shown <= 2000)
    yield _losses("Lost or doubled", own)
    spent = f"{own['site_cpu_seconds']} s of CPU in {own['seconds']} s; {max(own['site_memory_mb'])} MB at most"
    yield Row("The site's cost", spent)


def _losses(name: str, own: Any) -> Row:
    wrong = own["lost"] + own["doubled"]
    return Row(name, f"{wrong} of {own['summaries']:,}", goal="0", met=not wrong)


def site_faults(_: Setup) -> Iterator[Row]:
    yield _losses(
        "The same for 5,000, with three SIGKILLs", figures_of("bench_site", "--students", 5000, "--fault", "kill")
    )
    outage = figures_of("bench_site", "--students", 5000, "--fault", "outage")
    yield _losses("The same, with PostgreSQL crashed for a minute", outage)


def term_report(_: Setup) -> Iterator[Row]:
    own = figures_of("bench_term")
    name = f"The term's report over {own['summaries']:,} summaries; its CSV"
    yield Row(name, f"{own['term_ms']}; {own['term_csv_ms']} ms", goal="1,000 ms", met=own["term_ms"] <= 1000)
