"""One self-contained page of curves, states and events. It holds no picture."""

import itertools
import math
from array import array
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from heedful.measurements import Reading

COLUMNS = 1000
SERIES = ("score", "ear", "mar", "yaw", "pitch", "roll")


class Plot(NamedTuple):
    title: str
    low: float
    high: float
    series: tuple[str, ...]


PLOTS = (
    Plot("Attention score", 0, 100, ("score",)),
    Plot("Eye aspect ratio (EAR)", 0, 0.5, ("ear",)),
    Plot("Mouth aspect ratio (MAR)", 0, 1.2, ("mar",)),
    Plot("Head pose, degrees", -90, 90, ("yaw", "pitch", "roll")),
)


def clock(seconds: float) -> str:
    tenths = round(seconds * 10)
    return f"{tenths // 600}:{tenths % 600 / 10:04.1f}"


class Report:
    def __init__(self) -> None:
        self._rows = array("f")

    def add(self, seconds: float, reading: Reading) -> None:
        values = (seconds, reading.score, *(getattr(reading.face, name, None) for name in SERIES[1:]))
        self._rows.extend(math.nan if value is None else value for value in values)

    def _path(self, name: str, plot: Plot, duration: float) -> str:
        """Each column of pixels gets its lowest and highest value, so that a blink shows in two hours."""
        rows = np.frombuffer(self._rows, np.float32).reshape(-1, 1 + len(SERIES))
        heights = (100 * (plot.high - rows[:, 1 + SERIES.index(name)]) / (plot.high - plot.low)).clip(0, 100)
        columns, starts = np.unique((rows[:, 0] / duration * COLUMNS).astype(int), return_index=True)
        steps, pen = [], "M"
        for column, top, bottom in zip(
            columns, np.fmin.reduceat(heights, starts), np.fmax.reduceat(heights, starts), strict=True
        ):
            if not math.isnan(top):
                steps.append(f"{pen}{column} {top:.1f}V{bottom:.1f}")
            pen = "M" if math.isnan(top) else "L"
        return "".join(steps)

    def write(self, path: Path, video_name: str, result: dict[str, Any]) -> None:
        duration, states = result["seconds"], [row["state"] for row in result["timeline"]]
        runs = [(state, len(list(run))) for state, run in itertools.groupby(states)]
        templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)
        page = templates.get_template("report.html").render(
            result,
            name=video_name,
            clock=clock,
            runs=zip(runs, itertools.accumulate((length for _, length in runs), initial=0), strict=False),
            shares=[(state, count / len(states)) for state, count in Counter(states).most_common()],
            plots=[(plot, {name: self._path(name, plot, duration) for name in plot.series}) for plot in PLOTS],
        )
        path.write_text(page, encoding="utf-8", errors="replace")
