"""Prints each accuracy figure of docs/benchmarks.md, beside the peer's on the same data."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2

from .bench_monitor import compare
from .evaluation import eyes, identity, pose, scene, states, verdicts, wider
from .evaluation.material import SINGLE_PERSON, Setup, clip_frames


def cpu_time(setup: Setup) -> Iterator[str]:
    yield str(compare(map(clip_frames, setup.clips(*SINGLE_PERSON)), setup.models))


MEASURES: dict[str, Callable[[Setup], Iterator[str]]] = {
    measure.__name__: measure
    for measure in (
        cpu_time,
        states.faces_held,
        states.empty_rooms,
        pose.head_pose,
        eyes.eye_state,
        eyes.blinks,
        eyes.shut_eyes,
        eyes.dimmed_portraits,
        states.yawns,
        states.turned_heads,
        states.awake,
        wider.wider,
        scene.webcam_range,
        scene.false_faces,
        scene.one_pass_pose,
        scene.masks,
        scene.scene_time,
        identity.lfw,
        identity.lfw_peer,
        identity.mfr2,
        identity.strangers_by_group,
        identity.embedding_time,
        verdicts.own_clips,
        verdicts.swaps,
        verdicts.photographs,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public sets")
    parser.add_argument("--lists", type=Path, required=True, help="the folder with open-eyes.txt and clips/")
    parser.add_argument("--models", type=Path, help="default: the shipped ones")
    parser.add_argument(
        "--only", nargs="+", choices=MEASURES, default=MEASURES, metavar="MEASURE", help=", ".join(MEASURES)
    )
    args = parser.parse_args()
    for name, measure in MEASURES.items():
        if name in args.only:
            cv2.setNumThreads(-1 if measure is cpu_time else 1)
            print(name.replace("_", " ").capitalize())
            for line in measure(Setup(args.data, args.lists, args.models)):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
