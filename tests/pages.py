"""Using pages in a real browser, as a person would."""

import contextlib
import json

from heedful import HeedfulError
from heedful.demo import footage
from heedful.demo.firefox import Firefox

from .helpers import eventually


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

    async def fill(self, selector, value):
        await self.run(f"document.querySelector({json.dumps(selector)}).value = {json.dumps(value)}")

    async def press_enter_in(self, selector):
        """A real key press, which a request for permission needs."""
        await self.run(f"document.querySelector({json.dumps(selector)}).focus()")
        if isinstance(self.browser, Firefox):
            keys = [{"type": kind, "value": "\ue007"} for kind in ("keyDown", "keyUp")]
            actions = [{"type": "key", "id": "keyboard", "actions": keys}]
            await self.browser.remote.call("input.performActions", context=self.page, actions=actions)
        else:
            await self.browser.call_in(self.page, "Input.dispatchKeyEvent", type="keyDown", key="Enter", text="\r")

    async def click(self, label):
        await self.shows(label)
        button = f"[...document.querySelectorAll('button')].find((each) => each.innerText === {json.dumps(label)})"
        await self.run(f"void setTimeout(() => {button}.click())")


@contextlib.asynccontextmanager
async def student_browser(kind, room, frames=None, headless=True):
    browser = kind(room.folder, headless=headless, scripted=True)
    browser.use_footage(frames or footage.animate(4))
    async with browser.running():
        yield browser


def own_page(browser, name, window=(0, 0, 500, 700)):
    return Page.open(browser, f"{browser.pages_url}/{name}.html", window)
