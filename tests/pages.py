"""Using pages in a real browser, as a person would."""

import asyncio
import contextlib
import json
import os
from pathlib import Path

from heedful import HeedfulError
from heedful_demo import footage
from heedful_demo.firefox import Firefox
from heedful_site.storage import lectures
from heedful_site.storage.database import sql
from tools.calls import count_readings, counts

from .helpers import eventually

AXE = Path(__file__).parent.parent / "node_modules/axe-core/axe.min.js"
OFF = "Your camera is not on"


class Page:
    def __init__(self, browser, page):
        self.browser, self.page = browser, page

    @classmethod
    async def open(cls, browser, url, window=None):
        return cls(browser, await browser.open(url, window))

    async def run(self, expression):
        return await self.browser.evaluate(self.page, expression)

    async def shows(self, text):
        async def check():
            try:
                return text in await self.run("document.body.innerText")
            except HeedfulError:  # between two pages
                return False

        try:
            await eventually(check)
        except AssertionError:
            raise AssertionError(f"{text!r} is not in {await self.run('document.body.innerText')!r}") from None

    async def keep_screenshot(self, name):
        """With HEEDFUL_SCREENSHOTS set to a folder, it is saved there to be looked at."""
        if folder := os.getenv("HEEDFUL_SCREENSHOTS"):
            Path(folder, f"{name}.png").write_bytes(await self.browser.screenshot(self.page))

    async def fill(self, selector, value):
        await self.run(f"document.querySelector({json.dumps(selector)}).value = {json.dumps(value)}")

    async def tick(self, name):
        await self.run(f"document.querySelector('input[name={name}]').click()")

    async def go(self, url):
        await self.run(f"void setTimeout(() => location.assign({json.dumps(url)})), window.left = true")
        await self.loaded()

    async def loaded(self):
        async def check():
            with contextlib.suppress(HeedfulError):
                return await self.run("!window.left && document.readyState === 'complete'")

        await eventually(check)

    async def keys(self, text):
        """Real key presses."""
        if isinstance(self.browser, Firefox):
            named = text.translate({9: "\ue004", 10: "\ue007"})
            keys = [{"type": kind, "value": key} for key in named for kind in ("keyDown", "keyUp")]
            actions = [{"type": "key", "id": "keyboard", "actions": keys}]
            await self.browser.remote.call("input.performActions", context=self.page, actions=actions)
            return
        for key in text:
            pressed = {"\t": {"key": "Tab", "windowsVirtualKeyCode": 9}, "\n": {"key": "Enter", "text": "\r"}}
            await self.browser.call_in(
                self.page, "Input.dispatchKeyEvent", type="keyDown", **pressed.get(key, {"text": key})
            )

    async def press_enter_in(self, selector):
        await self.run(f"document.querySelector({json.dumps(selector)}).focus()")
        await self.keys("\n")

    async def _tab_until(self, condition):
        for _ in range(60):
            if await self.run(f"document.activeElement.{condition}"):
                return
            await self.keys("\t")
        raise AssertionError(f"The Tab key reaches nothing with {condition}")

    async def tab_to(self, label):
        await self.shows(label)
        await self._tab_until(f"innerText === {json.dumps(label)}")

    async def _enter(self):
        await self.run("window.left = document.activeElement.tagName !== 'SUMMARY'")
        await self.keys("\n")
        await self.loaded()

    async def use(self, label):
        """A link, button or fold, by keyboard."""
        await self.tab_to(label)
        await self._enter()

    async def type(self, selector, text):
        await self._tab_until(f"matches({json.dumps(selector)})")
        await self.keys(text.rstrip("\n"))
        if text.endswith("\n"):
            await self._enter()

    @contextlib.asynccontextmanager
    async def emulating(self, width, scheme="light", media="screen"):
        """Chromium only. Yields a way to run scripts, since any other connection to the page ends the emulation."""
        remote = self.browser.remote
        session = (await remote.call("Target.attachToTarget", targetId=self.page, flatten=True))["sessionId"]

        async def run(script):
            reply = await remote.call(
                "Runtime.evaluate", session, expression=script, awaitPromise=True, returnByValue=True
            )
            return reply["result"]["value"]

        features, height = [{"name": "prefers-color-scheme", "value": scheme}], 600
        await remote.call("Emulation.setEmulatedMedia", session, media=media, features=features)
        for _ in range(2):  # as tall as the page, so that a screenshot holds all of it
            size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            await remote.call("Emulation.setDeviceMetricsOverride", session, **size)
            height = await run("document.documentElement.scrollHeight")
        yield run
        await remote.call("Target.detachFromTarget", sessionId=session)

    async def click(self, label):
        await self.shows(label)
        shown = "[...document.querySelectorAll('button')].filter((each) => each.checkVisibility())"
        button = f"{shown}.find((each) => each.innerText === {json.dumps(label)})"
        await eventually(lambda: self.run(f"Boolean({button})"))
        await self.run(f"void setTimeout(() => {button}.click())")


@contextlib.asynccontextmanager
async def student_browser(kind, room, frames=None, headless=True):
    browser = kind(room.folder, headless=headless, scripted=True)
    browser.use_footage(frames or footage.animate(4))
    count_readings(browser)
    async with browser.running():
        yield browser


def own_page(browser, name, window=(0, 0, 500, 700)):
    return Page.open(browser, f"{browser.pages_url}/{name}.html", window)


async def lecture_at(room, address):
    await room.database.run(lambda db: sql(db, "UPDATE courses SET meeting = :address", address=address))
    await room.enrol("Student")
    return await room.database.run(lectures.start_lecture, room.course, address)


def frames_read(popup):
    return counts(popup.browser).frames


async def assert_watched(popup):
    """Fresh frames, and long enough that a frozen picture would have been found out."""
    await popup.shows("Attentive")
    enough = frames_read(popup) + 40
    await eventually(lambda: frames_read(popup) > enough)
    assert await popup.run("document.getElementById('title').innerText") == "Attentive"


async def assert_not_watched(popup, notice):
    await popup.shows(notice)
    before = frames_read(popup)
    await asyncio.sleep(1.5)
    assert frames_read(popup) == before
