"""Each interface's time, on small and large inputs made from the demo's portrait."""

import asyncio
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import psutil
from cv2.typing import MatLike

from heedful import Monitor, face_distance, find_faces
from heedful.analysis.media import write_video
from heedful_demo import footage, playback
from heedful_host.install.registration import host_program
from heedful_host.protocol import messages
from heedful_host.protocol.client import running_host
from models.training.teachers import BoxTeacher
from tools.bench_monitor import compare
from tools.calls import enrolled_classroom
from tools.peers import DlibResNet, FaceMesh

from .material import FPS, SINGLE_PERSON, Setup, back_and_forth, clip_frames, waved, with_noise
from .rows import Row

SIZES = ((320, 240), (640, 480), (1920, 1080), (3840, 2160))
DECODE_ONLY = "import cv2, sys\nvideo = cv2.VideoCapture(sys.argv[1])\nwhile video.read()[0]: pass"


def cpu_time(setup: Setup) -> Iterator[Row]:
    for name, folders in (("all 69 clips", SINGLE_PERSON), ("the signers alone, who never keep still", ("hands",))):
        ours, theirs, ratio = list(compare(map(clip_frames, setup.clips(*folders)), setup.models).values())[1:]
        figures = f"{ours:.2f} ms, {ratio:.3f} of the peer's", f"MediaPipe: {theirs:.2f} ms"
        yield Row(f"`Monitor.update`, {name}", *figures, goal="0.1", met=ratio <= 0.1)


def at_size(frame: MatLike, size: tuple[int, int]) -> MatLike:
    """Cut to the size's shape, not stretched."""
    rows = frame.shape[1] * size[1] // size[0]
    return cv2.resize(frame[(len(frame) - rows) // 2 :][:rows], size)


def frame_sizes(setup: Setup) -> Iterator[Row]:
    mesh, portrait = FaceMesh(), next(footage.animate(1))
    scenes: dict[str, Callable[[], Iterable[MatLike]]] = {
        "a still student": lambda: waved(portrait, 2, 0.01, 0),
        "a restless one": lambda: waved(portrait, 2, 0.7, 0),
        "nobody": lambda: [next(footage.animate(1, away=(0, 1)))] * 2 * FPS,
    }
    for name, scene in scenes.items():
        ours, theirs = [], []
        for size in SIZES:
            frames = [at_size(frame, size) for frame in with_noise(scene())]
            monitor, started = Monitor(models=setup.models), time.process_time()
            for index, frame in enumerate(back_and_forth(frames, 30)):
                monitor.update(frame, index / FPS)
            ours.append(f"{1000 * (time.process_time() - started) / 30 / FPS:.2f}")
            mesh.read(frames[:2])
            theirs.append(f"{1000 * mesh.read(frames[2:14]).cpu_seconds / 12:.1f}")
        yield Row(f"`Monitor.update` at the four sizes: {name}", f"{', '.join(ours)} ms", f"{', '.join(theirs)} ms")


def cpu_milliseconds(work: Callable[..., object], *arguments: object) -> float:
    spent = []
    for _ in range(5):
        started = time.process_time()
        work(*arguments)
        spent.append(1000 * (time.process_time() - started))
    return statistics.median(spent)


def photograph_sizes(setup: Setup) -> Iterator[Row]:
    peer, portrait = BoxTeacher(setup.data, 0.6), next(footage.animate(1))
    scenes = {"nobody": next(footage.animate(1, away=(0, 1))), "one face": portrait}
    scenes["50 faces"] = np.tile(portrait[60:380, 180:464], (5, 10, 1))
    for name, scene in scenes.items():
        images = [cv2.resize(scene, size) if name == "50 faces" else at_size(scene, size) for size in SIZES]
        ours = [cpu_milliseconds(lambda each: find_faces(each, models=setup.models), image) for image in images]
        theirs = [cpu_milliseconds(peer.faces, image, image.shape[1]) for image in images]
        figures = (f"{', '.join(f'{each:.0f}' for each in times)} ms" for times in (ours, theirs))
        ahead = all(mine < its for mine, its in zip(ours, theirs, strict=True))
        yield Row(
            f"`find_faces` at the four sizes: {name}", next(figures), f"YuNet: {next(figures)}", "", "ahead", ahead
        )
    small = portrait[60:310, 195:445]
    pair = cpu_milliseconds(lambda: face_distance(small, small, models=setup.models))
    embedding = DlibResNet().embed(small, find_faces(small)[0].box)[1]
    yield Row(
        "`face_distance`, two 250×250 pictures", f"{pair:.0f} ms", f"dlib, given the faces: {2000 * embedding:.0f} ms"
    )


def ran(*command: object) -> tuple[float, float, float]:
    """Seconds, cores kept busy, and the most megabytes."""
    started, megabytes, cpu = time.monotonic(), 0.0, sum(psutil.Process().cpu_times()[2:4])
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        megabytes = max(megabytes, process.memory_info().rss / 1e6)
        time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{command} failed")
    seconds = time.monotonic() - started
    return seconds, (sum(psutil.Process().cpu_times()[2:4]) - cpu) / seconds, megabytes


def commands(setup: Setup) -> Iterator[Row]:
    """Needs FFmpeg, to encode as cameras do and to repeat a video without encoding it again."""
    heedful = (sys.executable, "-m", "heedful")
    seconds = statistics.median(ran(*heedful, "--help")[0] for _ in range(5))
    yield Row("`heedful --help`", f"{seconds:.2f} s", goal="0.2 s", met=seconds <= 0.2)
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(picture := f"{folder}/portrait.jpg", next(footage.animate(1)))
        yield Row("`heedful compare`", f"{ran(*heedful, 'compare', picture, picture)[0]:.2f} s")
        cases = zip(("2 hours", "1 minute", "1 minute", "20 s"), (1800, 15, 15, 5), SIZES, strict=True)
        for length, turns, size in cases:
            raw, turn, video = (Path(folder, f"{name}{size[0]}.mp4") for name in ("raw", "turn", "video"))
            write_video(raw, footage.FPS, (at_size(frame, size) for frame in itertools.islice(footage.animate(8), 120)))
            subprocess.run(["ffmpeg", "-v", "error", "-i", raw, "-preset", "veryfast", turn], check=True)
            looped = ["-stream_loop", str(turns - 1), "-i", str(turn), "-c", "copy"]
            subprocess.run(["ffmpeg", "-v", "error", *looped, video], check=True)
            seconds, cores, megabytes = ran(*heedful, "analyze", video, "--json")
            yield Row(
                f"`heedful analyze`, {length} at {size[0]}×{size[1]}",
                f"{seconds:.1f} s on {cores:.1f} cores, {megabytes:.0f} MB",
                f"decoding alone: {ran(sys.executable, '-c', DECODE_ONLY, video)[0]:.1f} s",
            )


async def _first_reading() -> float:
    frames, read = list(footage.animate(1)), asyncio.Event()
    async with enrolled_classroom() as room:
        await room.start_lecture()
        await asyncio.sleep(1)  # the site repeats its last answer for a moment
        started = time.monotonic()
        async with running_host(host_program(), room.folder) as host:
            page = messages.Page(0, room.course.meeting)
            playing = playback.play(host, page, lambda: iter(frames), lambda said: read.set() if said.state else None)
            task = asyncio.create_task(playing)
            await read.wait()
            task.cancel()
            return time.monotonic() - started


def host_start(_: Setup) -> Iterator[Row]:
    seconds = statistics.median(asyncio.run(_first_reading()) for _ in range(3))
    yield Row("From starting the host to its first reading", f"{seconds:.2f} s", goal="1 s", met=seconds <= 1)
