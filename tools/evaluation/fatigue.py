"""`reading.fatigue` on UTA-RLDD's real drowsiness. There are no pictures, so its closures are told to the judge."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from heedful import Face
from heedful.geometry import Box
from heedful.judge import Judge
from heedful.judge.settings import Settings
from heedful.measurements import Observation

from .material import FPS, Setup
from .rows import Row

OPEN = Observation(Face(Box(240, 140, 160, 200), 1, 0, 0, 0, 4, 0, closure=0.01, ear=0.3))
assert OPEN.face
SHUT = Observation(replace(OPEN.face, closure=0.99, ear=0.02))
WINDOW_SECONDS = 2


def closure_shares(setup: Setup) -> dict[int, dict[str, list[float]]]:
    """By person, and "alert" or "drowsy": the closed share of each window."""
    shares: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with (setup.data / "rldd/windows/features_window_level.csv").open() as file:
        for row in csv.DictReader(file):
            if int(row["subject_id"]) % 2 == (setup.use == "training"):
                shares[int(row["subject_id"])][row["label"]].append(float(row["blink_ratio"] or 0))
    return shares


def fatigue_levels(settings: Settings, shares: list[float]) -> list[float]:
    """At the end of each window, whose closed frames are told as one closure."""
    judge = Judge(settings)
    frames = WINDOW_SECONDS * FPS
    levels = []
    owed = 0.0  # the part of a frame that rounding left over
    for window, share in enumerate(shares):
        closed = min(frames, round(share * frames + owed))
        owed += share * frames - closed
        for frame in range(frames):
            reading = judge.step((window * frames + frame) / FPS, SHUT if frame >= frames - closed else OPEN)
        levels.append(reading.fatigue or 0)
    return levels


def perclos_fires(shares: list[float], limit: float) -> bool:
    minute = 60 // WINDOW_SECONDS
    return any(fmean(shares[start : start + minute]) > limit for start in range(len(shares) - minute))


def real_drowsiness(setup: Setup) -> Iterator[Row]:
    """Each person's alert video is followed by their drowsy one."""
    settings = Settings()
    people = closure_shares(setup).values()
    fired = {"alert": 0, "drowsy": 0}
    for videos in people:
        levels = fatigue_levels(settings, videos["alert"] + videos["drowsy"])
        fired["alert"] += max(levels[: len(videos["alert"])]) >= settings.tired_from
        fired["drowsy"] += max(levels[len(videos["alert"]) :]) >= settings.tired_from
    for state in ("drowsy", "alert"):
        low, published = (sum(perclos_fires(videos[state], limit) for videos in people) for limit in (0.04, 0.2))
        name = f"People whose fatigue reaches {settings.tired_from:g} when really {state}"
        yield Row(name, f"{fired[state]} of {len(people)}", f"a PERCLOS of 0.04: {low}", f"its 0.20, here: {published}")
