"""Measures each figure of docs/benchmarks.md, beside the peer's on the same data."""

import argparse
import multiprocessing
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2

from .evaluation import (
    attention,
    eyes,
    fatigue,
    gaze,
    identity,
    pose,
    presence,
    scene,
    speed,
    states,
    system,
    verdicts,
    wider,
)
from .evaluation.material import Setup
from .evaluation.rows import Row, with_rows

Measure = Callable[[Setup], Iterator[Row]]

# These have the machine to themselves.
TIMED: tuple[Measure, ...] = (
    *(speed.cpu_time, speed.frame_sizes, speed.photograph_sizes, speed.commands, speed.host_start),
    *(scene.scene_time, identity.embedding_time, system.browser_cost, system.browser_blinks, system.site_load),
)
# These share it, the longest first.
COUNTED: tuple[Measure, ...] = (
    *(identity.lfw_peer, system.soak, system.term_report, states.awake, system.site_faults, wider.wider),
    *(verdicts.own_clips, verdicts.swaps, verdicts.photographs),
    *(identity.lfw, identity.mfr2, identity.strangers_by_group),
    *(scene.webcam_range, scene.false_faces, scene.one_pass_pose, scene.masks, pose.head_pose),
    *(states.faces_held, states.empty_rooms, states.yawns, states.turned_heads),
    *(attention.rated_students, attention.looking_down, attention.lowered_and_laughing, attention.baselines),
    *(attention.low_frame_rate, attention.sunglasses, gaze.gaze_error, gaze.by_group, fatigue.real_drowsiness),
    *(presence.other_faces, presence.hard_to_see, presence.pets),
    *(eyes.eye_state, eyes.blinks, eyes.shut_eyes, eyes.dimmed_portraits),
)
MEASURES = {measure.__name__: measure for measure in (*TIMED, *COUNTED)}


def measured(setup: Setup, name: str) -> tuple[str, list[Row]]:
    cv2.setNumThreads(-1 if name in ("cpu_time", "frame_sizes") else 1)
    try:
        return name, list(MEASURES[name](setup))
    except Exception as error:  # a missing set or browser must not lose the other measures
        traceback.print_exc()
        return name, [Row(name.replace("_", " ").capitalize(), f"Not measured: {type(error).__name__}")]


def results(setup: Setup, names: list[str], jobs: int | None) -> Iterator[tuple[str, list[Row]]]:
    for group, processes in ((TIMED, 1), (COUNTED, jobs)):
        wanted = [measure.__name__ for measure in group if measure.__name__ in names]
        with multiprocessing.get_context("spawn").Pool(processes, maxtasksperchild=1) as pool:
            yield from pool.imap_unordered(partial(measured, setup), wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public sets")
    parser.add_argument("--lists", type=Path, required=True, help="the folder with open-eyes.txt and clips/")
    parser.add_argument("--models", type=Path, help="default: the shipped ones")
    parser.add_argument("--page", type=Path, metavar="FILE", help="also write the figures into docs/benchmarks.md")
    parser.add_argument(
        "--use",
        choices=("training", "evaluation"),
        default="evaluation",
        help="whose pictures; choose settings only with training",
    )
    parser.add_argument("--jobs", type=int, help="measures of accuracy at once; default: one a core")
    parser.add_argument(
        "--only", nargs="+", choices=MEASURES, default=list(MEASURES), metavar="MEASURE", help=", ".join(MEASURES)
    )
    args = parser.parse_args()
    failed = False
    for name, rows in results(Setup(args.data, args.lists, args.models, args.use), args.only, args.jobs):
        print(name, *(f"  {' | '.join(filter(None, row.cells()))}" for row in rows), sep="\n", flush=True)
        failed |= rows[0].heedful.startswith("Not measured")
        if args.page:
            args.page.write_text(with_rows(args.page.read_text("utf-8"), name, rows), "utf-8")
    sys.exit(failed)


if __name__ == "__main__":
    main()
