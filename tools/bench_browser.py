"""What Heedful adds to a call in a hidden tab: the same call with and without it, in each browser."""

import argparse
import asyncio
import json
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent.parent))  # so that it also runs as a plain script

from heedful_demo import footage
from heedful_demo.browser import Browser
from heedful_demo.show import BROWSERS
from heedful_site.storage.summaries import stored_summaries
from tools.calls import Call, counts, enrolled_classroom, hidden_call, total

SETTLE_SECONDS = 25  # browsers throttle a hidden tab, and finish starting, only after some seconds
CALL_FRAME_RATE = """new Promise((resolve) => {
  const [sender, receiver] = [new RTCPeerConnection(), new RTCPeerConnection()];
  sender.onicecandidate = ({ candidate }) => receiver.addIceCandidate(candidate);
  receiver.onicecandidate = ({ candidate }) => sender.addIceCandidate(candidate);
  sender.addTrack(document.querySelector("video").srcObject.getVideoTracks()[0]);
  const sent = async () => [...(await sender.getStats()).values()].find((stat) => stat.type === "outbound-rtp");
  const wait = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));
  resolve((async () => {
    await sender.setLocalDescription();
    await receiver.setRemoteDescription(sender.localDescription);
    await receiver.setLocalDescription();
    await sender.setRemoteDescription(receiver.localDescription);
    await wait(4);
    const before = await sent();
    await wait(12);
    const after = await sent();
    return (1000 * (after.framesEncoded - before.framesEncoded)) / (after.timestamp - before.timestamp);
  })());
})"""


class Run(NamedTuple):
    cpu_points: float
    call_fps: float
    host_points: float = 0
    fps: float = 0
    host_mb: float = 0
    release_seconds: float = 0


async def release_seconds(call: Call) -> float:
    """From the page's stopping its track to the device's closing. 0 where the device cannot be watched."""
    if not call.camera_open():
        return 0
    started = time.monotonic()
    await call.browser.evaluate(call.meeting, "document.querySelector('button').click()")
    while call.camera_open() and time.monotonic() - started < 30:
        await asyncio.sleep(0.02)
    return time.monotonic() - started


async def measure(kind: type[Browser], seconds: float, together: asyncio.Barrier, *, heedful: bool) -> Run:
    async with enrolled_classroom() as room, hidden_call(room, kind, footage.animate(8), heedful=heedful) as call:
        lecture = await room.start_lecture()
        await asyncio.sleep(SETTLE_SECONDS)
        await together.wait()
        first = counts(call.browser)

        host = [call.host()] if heedful else []
        before, started = (total(call.processes(), "cpu"), total(host, "cpu")), time.monotonic()
        await asyncio.sleep(seconds)
        after, elapsed = (total(call.processes(), "cpu"), total(host, "cpu")), time.monotonic() - started
        points, host_points = (100 * (new - old) / elapsed for new, old in zip(after, before, strict=True))
        if not await call.browser.evaluate(call.meeting, "document.hidden"):
            sys.exit("The meeting's tab was not hidden.")
        fps = 0.0
        if heedful:
            last = counts(call.browser)
            fps = (last.frames - first.frames) / (last.seconds - first.seconds)
            summaries = await room.database.run(stored_summaries, lecture.id)
            if not (summaries and all(summary["score"] for summary in summaries)):
                sys.exit("The face was not followed, so the cost would mean nothing.")
        # Encoding would drown the figures above, so the call is sent only now, and the other one before it.
        if heedful:
            await together.wait()
        call_fps = await call.browser.evaluate(call.meeting, CALL_FRAME_RATE)
        run = Run(points, call_fps, host_points, fps, total(host, "memory"), await release_seconds(call))
    if not heedful:
        await together.wait()
    return run


async def side_by_side(kind: type[Browser], seconds: float) -> tuple[Run, Run]:
    """At the same time, since a machine's speed drifts by more than Heedful adds."""
    together = asyncio.Barrier(2)
    runs = await asyncio.gather(
        measure(kind, seconds, together, heedful=False), measure(kind, seconds, together, heedful=True)
    )
    print(kind.__name__, "without and with:", *runs, file=sys.stderr)
    return runs


async def bench(names: list[str], seconds: float, rounds: int) -> dict[str, dict[str, float]]:
    results = {}
    for name in names:
        pairs = [await side_by_side(BROWSERS[name], seconds) for _ in range(rounds)]
        plain, watched = (Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*pairs, strict=True))
        results[name] = {
            "added_cpu_points": round(watched.cpu_points - plain.cpu_points, 1),
            "hidden_fps": round(watched.fps, 1),
            "host_cpu_points": round(watched.host_points, 1),
            "host_mb": round(watched.host_mb),
            "call_cpu_points": round(plain.cpu_points, 1),
            "call_fps_without": round(plain.call_fps, 1),
            "call_fps_with": round(watched.call_fps, 1),
        }
        if watched.release_seconds:
            results[name]["camera_release_seconds"] = round(watched.release_seconds, 2)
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
