"""Blinks counted through each browser's hidden tab, beside those counted from the same footage as a file."""

import argparse
import asyncio
import json
from pathlib import Path

from heedful import Monitor
from heedful_demo import footage
from heedful_demo.show import BROWSERS

from .calls import counts as counts_in
from .calls import enrolled_classroom, hidden_call

MAX_CLIP_SECONDS = 60


async def compare(videos: list[Path]) -> dict[str, int]:
    """The clips are joined into a loop, and one whole turn of it is counted."""
    frames = [frame for video in videos for frame in footage.from_file(video, MAX_CLIP_SECONDS)]
    seconds, counts = len(frames) / footage.FPS, {}
    for phase in (0, 1):  # which of each two frames is read changes the count a little
        monitor = Monitor()
        readings = [monitor.update(frame, index / 15) for index, frame in enumerate((2 * frames)[phase::2])]
        turn = readings[len(readings) // 2 :]
        counts[f"file_{phase}"] = sum(event.kind == "blink" for reading in turn for event in reading.events)
    for name, kind in BROWSERS.items():
        async with enrolled_classroom() as room, hidden_call(room, kind, iter(frames)) as call:
            await room.start_lecture()
            await asyncio.sleep(12)
            first = counts_in(call.browser)
            await asyncio.sleep(seconds)
            counts[name] = counts_in(call.browser).blinks - first.blinks
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+", help="all of one size")
    print(json.dumps(asyncio.run(compare(parser.parse_args().videos))))


if __name__ == "__main__":
    main()
