"""One self-contained page of curves, states and events. It holds no picture."""

import itertools
import math
from array import array
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
from numpy.typing import NDArray

from heedful.measurements import Reading

COLUMNS = 1000
SERIES = ("score", "ear", "mar", "yaw", "pitch", "roll")

Numbers = NDArray[np.float32]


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


def curve(times: Numbers, values: Numbers, plot: Plot, duration: float) -> str:
    """Each column of pixels gets its lowest and highest value, so that a blink shows in two hours."""
    heights = (100 * (plot.high - values) / (plot.high - plot.low)).clip(0, 100)
    columns, starts = np.unique((times / duration * COLUMNS).astype(int), return_index=True)
    steps = []
    pen = "M"
    for column, top, bottom in zip(
        columns, np.fmin.reduceat(heights, starts), np.fmax.reduceat(heights, starts), strict=True
    ):
        if not math.isnan(top):
            steps.append(f"{pen}{column} {top:.1f}V{bottom:.1f}")
        pen = "M" if math.isnan(top) else "L"
    return "".join(steps)


def _write(path: Path, template: str, columns: dict[str, Numbers], plots: tuple[Plot, ...], **values: Any) -> None:
    curves = [
        (plot, {name: curve(columns["seconds"], columns[name], plot, values["seconds"]) for name in plot.series})
        for plot in plots
    ]
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
    page = templates.get_template(template).render(values, clock=clock, plots=curves)
    path.write_text(page, encoding="utf-8", errors="replace")


def write_room_report(path: Path, video_name: str, result: dict[str, Any]) -> None:
    columns = {
        name: np.array([row[name] for row in result["timeline"]], np.float32) for name in ("score", "faces", "facing")
    }
    columns["seconds"] = (np.arange(len(result["timeline"]), dtype=np.float32) + 0.5).clip(max=result["seconds"])
    plots = (
        Plot("Share of the faces seen that face the front, %", 0, 100, ("score",)),
        Plot("Faces seen, and facing the front", 0, int(columns["faces"].max()) + 1, ("faces", "facing")),
    )
    _write(path, "room.html", columns, plots, name=video_name, **result)


class Report:
    def __init__(self) -> None:
        self._rows = array("f")

    def add(self, seconds: float, reading: Reading) -> None:
        values = (seconds, reading.score, *(getattr(reading.face, name, None) for name in SERIES[1:]))
        self._rows.extend(math.nan if value is None else value for value in values)

    def write(self, path: Path, video_name: str, result: dict[str, Any]) -> None:
        states = [row["state"] for row in result["timeline"]]
        runs = [(state, len(list(run))) for state, run in itertools.groupby(states)]
        rows = np.frombuffer(self._rows, np.float32).reshape(-1, 1 + len(SERIES))
        _write(
            path,
            "person.html",
            dict(zip(("seconds", *SERIES), rows.T, strict=True)),
            PLOTS,
            name=video_name,
            runs=zip(runs, itertools.accumulate((length for _, length in runs), initial=0), strict=False),
            shares=[(state, count / len(states)) for state, count in Counter(states).most_common()],
            **result,
        )
