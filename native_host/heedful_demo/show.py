"""Runs the demo."""

import asyncio
import contextlib
import json
import os
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cv2.typing import MatLike

from heedful.errors import HeedfulError
from heedful.monitor import Monitor
from heedful_contract import WINDOW_SECONDS
from heedful_host.install.registration import host_program
from heedful_host.protocol import messages
from heedful_host.protocol.client import running_host
from heedful_site.storage.students import students_of
from heedful_site.storage.summaries import stored_summaries

from . import footage, playback, simulation
from .browser import Browser
from .chromium import Chromium
from .classroom import Classroom, open_classroom
from .firefox import Firefox

BROWSERS: dict[str, type[Browser]] = {"chromium": Chromium, "firefox": Firefox}
VIDEO_SECONDS = 120  # a browser plays its footage from a file that we must write first
UNATTENDED_SECONDS = 30
STUDENT = "Demo student"
Footage = Callable[[], Iterator[MatLike]]

say = partial(print, flush=True)


def choose_browser(name: str | None) -> type[Browser] | None:
    if name and not BROWSERS[name].find():
        say(f"{name.title()} was not found.")
    elif found := BROWSERS[name] if name else next((kind for kind in BROWSERS.values() if kind.find()), None):
        return found
    else:
        say("No browser was found.")
    say("Get Firefox from https://www.firefox.com or Chrome from https://www.google.com/chrome")
    say("(on Debian: sudo apt install chromium firefox-esr), then run this again.")
    say("Meanwhile the pictures go straight to the host, and its summaries to the site.")
    return None


def choose_footage(video: Path | None, seconds: float | None, *, can_use_camera: bool) -> Footage | None:
    if video:
        length = min(seconds or VIDEO_SECONDS, VIDEO_SECONDS)
        footage.from_file(video, length)  # refuses a bad file before anything starts
        say(f"Playing {video} in place of the camera: at most its first {length:g} seconds, looped.")
        return partial(footage.from_file, video, length)
    if can_use_camera and footage.camera_present():
        say("Using your camera. No picture is saved or sent.")
        return None
    say("With no camera and no --video, this plays a sample, animated from scikit-image's public-domain portrait.")
    return footage.sample


@contextlib.asynccontextmanager
async def in_browser(room: Classroom, browser: Browser) -> AsyncIterator[Callable[[], Any]]:
    async def window_closed() -> None:
        with contextlib.suppress(HeedfulError, OSError):
            while await browser.evaluate(meeting, "true"):
                await asyncio.sleep(1)

    async with browser.running():
        await room.start_lecture()
        meeting = await browser.open(room.course.meeting, (0, 0, 680, 800))
        await browser.open(room.teacher_link, (680, 0, 680, 800))
        yield window_closed


@contextlib.asynccontextmanager
async def without_browser(room: Classroom, frames: Footage) -> AsyncIterator[Callable[[], Any]]:
    async with running_host(host_program(), room.folder) as host:
        await room.start_lecture()
        yield partial(playback.play, host, messages.Page(0, room.course.meeting), frames, lambda _: None)


async def narrate(room: Classroom, lecture: str) -> None:
    told = 0
    enrolled = await room.database.read(students_of, room.course.id)
    student = next(each.id for each in enrolled if each.name == STUDENT)
    while True:
        for summary in (await room.database.read(stored_summaries, lecture, student))[told:]:
            states = ", ".join(f"{state} {seconds:g} s" for state, seconds in summary["seconds"].items() if seconds)
            say(f"Summary {summary['sequence']}: score {summary['score']} ({states})")
            told += 1
        await asyncio.sleep(1)


async def run(
    video: Path | None, browser_name: str | None, headless: bool, seconds: float | None, simulated: int
) -> None:
    Monitor()  # refuses a missing model before anything starts
    kind = choose_browser(browser_name)
    if kind and not headless and sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        say("There is no screen, so the browser runs headless.")
        headless = True
    if headless or not kind:
        seconds = seconds or UNATTENDED_SECONDS
    frames = choose_footage(video, seconds, can_use_camera=kind is not None)

    async with open_classroom("Simulated class (demo)" if simulated else "Demo course") as room:
        await room.enrol(STUDENT)
        classmates = await simulation.gather(room.database, room.course, simulated)
        began = time.time()
        if kind:
            browser = kind(room.folder, headless=headless)
            if frames:
                browser.use_footage(frames())
            student = in_browser(room, browser)
        else:
            student = without_browser(room, frames or footage.sample)
        async with student as attend:
            lecture = await room.start_lecture()
            say(f"The teacher's page: {room.teacher_link}")
            say(
                f"Running for {seconds:g} seconds."
                if seconds
                else "Close the meeting's window or press Ctrl+C to stop."
            )
            background = asyncio.gather(
                narrate(room, lecture.id), simulation.attend(room.database, lecture, classmates)
            )
            try:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(attend(), seconds)
            finally:
                background.cancel()
                await asyncio.gather(background, return_exceptions=True)
        await asyncio.sleep(0.5)  # the host sends its last summary as the browser closes
        stored = await room.database.read(stored_summaries, lecture.id)
    summaries = [each for each in stored if each["start"] + WINDOW_SECONDS > began]
    if not any(each["student"] == STUDENT for each in summaries):
        raise HeedfulError(
            "No summary reached the site. Run it for longer; a Snap or Flatpak browser cannot start the host."
        )
    say(json.dumps(summaries))
