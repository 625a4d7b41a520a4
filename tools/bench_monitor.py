"""CPU time a frame of `Monitor.update` and of MediaPipe Face Mesh, on the same 640x480 frames, taking turns."""

import argparse
import json
import time
from collections.abc import Iterable
from pathlib import Path

from cv2.typing import MatLike

from heedful import Monitor
from heedful_demo import footage

from .evaluation.material import FPS, at_webcam_size, back_and_forth, clip_frames, with_noise
from .peers import FaceMesh

SECONDS_A_CLIP = 10


def compare(clips: Iterable[list[MatLike]], models: Path | None = None) -> dict[str, float]:
    """Scene passes and finding the face are counted; loading the models is not."""
    mesh, ours, theirs, count = FaceMesh(), 0.0, 0.0, 0
    for clip in clips:
        frames = list(with_noise(back_and_forth([at_webcam_size(frame) for frame in clip], SECONDS_A_CLIP)))
        if not count:
            mesh.read(frames[:10])
        monitor, started = Monitor(models=models), time.process_time()
        for index, frame in enumerate(frames):
            monitor.update(frame, index / FPS)
        ours += time.process_time() - started
        theirs += mesh.read(frames).cpu_seconds
        count += len(frames)
    milliseconds = {"heedful_ms": round(1000 * ours / count, 3), "mediapipe_ms": round(1000 * theirs / count, 3)}
    return {"frames": count, **milliseconds, "ratio": round(ours / theirs, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="*", help="default: the demo's sample")
    parser.add_argument("--models", type=Path)
    args = parser.parse_args()
    clips = map(clip_frames, args.videos) if args.videos else [list(footage.animate(8))[::2]] * 10
    print(json.dumps(compare(clips, args.models)))


if __name__ == "__main__":
    main()
