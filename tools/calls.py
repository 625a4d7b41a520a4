"""A student in a call, in a real browser, for the tools that measure one."""

import asyncio
import contextlib
import struct
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
from cv2.typing import MatLike

from heedful_demo.browser import Browser
from heedful_demo.classroom import Classroom, open_classroom

COUNTS = struct.Struct("qq")


class Counts(NamedTuple):
    frames: int
    blinks: int
    seconds: float


def count_readings(browser: Browser) -> None:
    """Before it runs."""
    file = browser.folder / "counts"
    file.write_bytes(COUNTS.pack(0, 0))
    browser.environment |= {"PYTHONPATH": str(Path(__file__).with_name("probe")), "HEEDFUL_COUNTS": str(file)}


def counts(browser: Browser) -> Counts:
    """Of all that its hosts have read so far."""
    frames, blinks = COUNTS.unpack((browser.folder / "counts").read_bytes())
    return Counts(frames, blinks, time.monotonic())


class Call(NamedTuple):
    browser: Browser
    meeting: str

    def processes(self) -> list[psutil.Process]:
        root = psutil.Process(self.browser.process.pid)
        return [root, *root.children(recursive=True)]

    def host(self) -> psutil.Process:
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                if "heedful-host" in process.name() and process.status() != psutil.STATUS_ZOMBIE:
                    return process
        raise RuntimeError("the host is not running")

    def camera_open(self) -> bool:
        """Chromium on Linux has its footage mapped for just as long as the device is open."""
        for process in self.processes():
            with contextlib.suppress(OSError):
                if "camera.mjpeg" in Path(f"/proc/{process.pid}/maps").read_text():
                    return True
        return False


def total(processes: list[psutil.Process], measure: str) -> float:
    """CPU seconds, with those of children that have ended, or resident megabytes."""
    amounts = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            amounts.append(sum(process.cpu_times()[:4]) if measure == "cpu" else process.memory_info().rss / 1e6)
    return sum(amounts)


@contextlib.asynccontextmanager
async def hidden_call(
    room: Classroom, kind: type[Browser], frames: Iterator[MatLike], *, heedful: bool = True
) -> AsyncIterator[Call]:
    """The meeting page with its camera on, in a hidden tab."""
    browser = kind(room.folder, headless=True, extension=heedful, scripted=True)
    browser.use_footage(frames)
    count_readings(browser)
    async with browser.running():
        meeting = await browser.open(room.course.meeting)
        await asyncio.sleep(2)
        await browser.open("about:blank")
        yield Call(browser, meeting)


@contextlib.asynccontextmanager
async def enrolled_classroom() -> AsyncIterator[Classroom]:
    async with open_classroom() as room:
        await room.enrol("Student")
        yield room
