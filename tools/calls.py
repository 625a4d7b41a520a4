"""A student in a call, in a real browser, for the tools that measure one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from cv2.typing import MatLike

from heedful.demo.browser import Browser
from heedful.demo.classroom import Classroom, open_classroom

ASK_FOR_COUNTERS = """new Promise((resolve) => {
  const port = chrome.runtime.connect({ name: "page" });
  port.onMessage.addListener((reply) => reply.type === "counters" && resolve(reply));
  port.postMessage({ type: "command", name: "count" });
})"""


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

    async def counters(self) -> Any:
        """The host's own count of frames and blinks, asked for from a page that is then closed."""
        page = await self.browser.open(f"{self.browser.pages_url}/popup.html")
        try:
            return await self.browser.evaluate(page, ASK_FOR_COUNTERS)
        finally:
            await self.browser.close(page)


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
