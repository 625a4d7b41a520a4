"""What the popup and "My Heedful" say stays true, in real browsers."""

import asyncio
import time

import pytest

from heedful.student.timeline import BREAK, Moment
from heedful_contract import Lecture
from heedful_demo.chromium import Chromium
from heedful_host.install import registration
from tools.postgres import free_port

from .helpers import eventually
from .hosts import stored, the_course
from .pages import Page, own_page, student_browser

TICKED = "[...document.querySelectorAll('#courses :checked')].map((box) => box.name).join()"


async def until(page, expression, expected):
    async def equal():
        return await page.run(expression) == expected

    await eventually(equal)


async def error_in(page, selector):
    """The words of an error that is inside that element, and on the screen."""
    script = f"""(() => {{
      const error = document.querySelector("{selector} .error");
      const box = error?.getBoundingClientRect();
      return box && box.top >= 0 && box.bottom <= innerHeight + 1 && error.innerText;
    }})()"""
    return await eventually(lambda: page.run(script))


async def test_open_pages_stay_current_and_a_double_click_confirms_nothing(browser_kind, room):
    await room.enrol("Student")
    async with student_browser(browser_kind, room) as browser:
        home, popup = await own_page(browser, "home", (500, 0, 900, 800)), await own_page(browser, "popup")
        for page in (home, popup):
            await until(page, TICKED, "attention,fatigue")
        await popup.tick("attention")
        await until(home, TICKED, "fatigue")
        await home.tick("fatigue")
        await until(popup, TICKED, "")
        assert the_course(room).agreed == (False, False)

        await home.run("document.querySelector('summary').click()")
        await home.run("document.querySelectorAll('.careful > button').forEach((each) => [each.click(), each.click()])")
        await home.shows("Really leave?")
        await home.shows("This cannot be undone")
        await asyncio.sleep(1)
        assert the_course(room)


async def test_the_site_being_down_is_said_as_it_is(browser_kind, room, relayed):
    await room.start_lecture()
    relayed.fault = "down"
    async with student_browser(browser_kind, room) as browser:
        await Page.open(browser, room.course.meeting, (500, 0, 600, 600))
        popup = await own_page(browser, "popup")
        await popup.shows("You are not being counted")
        await popup.keep_screenshot("popup-site-down")
        words = await popup.run("document.body.innerText")
        assert "cannot be reached" in words and "aiting" not in words and "No lecture" not in words
        assert await popup.run("chrome.action.getBadgeText({})") == "!"

        for link, reason in [
            ("hello", "That is not a join link"),
            (f"http://127.0.0.1:{free_port()}/join/abc", "cannot be reached"),
            (room.course.meeting.replace("/room/", "/join/"), "does not answer as a Heedful course site"),
            (f"{room.site}/join/abc", "No course has this join link"),
        ]:
            await popup.fill("#link", link)
            await popup.click("Next")
            await until(popup, f"document.querySelector('#join form .error')?.innerText.includes({reason!r})", True)

        relayed.fault = None
        await popup.shows("Attentive")
        relayed.fault = "down"
        await popup.shows("Attentive · offline")
        await popup.shows("Heedful goes on until")
        await popup.keep_screenshot("popup-offline")
        assert await popup.run("chrome.action.getBadgeText({})") == "offl"


async def test_buttons_with_no_host_say_that_nothing_was_done(browser_kind, room, tmp_path, monkeypatch):
    monkeypatch.setattr(registration, "host_program", lambda: tmp_path / "none")
    async with student_browser(browser_kind, room) as browser:
        home = await own_page(browser, "home")
        await home.shows("program is not installed")
        await home.click("Start a study session")
        assert "That was not done" in await error_in(home, "#own-camera")
        await home.click("Erase everything")
        await home.click("Really erase?")
        assert "That was not done" in await error_in(home, "#data")


@pytest.mark.parametrize("browser_kind", ["chromium"], indirect=True)
async def test_a_refused_camera_is_not_blamed_on_another_app(browser_kind, room, monkeypatch):
    prepare = Chromium._prepare

    def refusing(self, cleanup):
        return [flag.replace("ui-for-media-stream", "ui-for-media-stream=deny") for flag in prepare(self, cleanup)]

    monkeypatch.setattr(Chromium, "_prepare", refusing)
    async with student_browser(browser_kind, room) as browser:
        home = await own_page(browser, "home")
        await home.shows("No course yet")
        await home.click("Start a study session")
        assert "The camera was refused" in await error_in(home, "#own-camera")


async def test_a_late_student_sees_what_they_missed(browser_kind, room):
    await room.enrol("Student")
    await room.start_lecture()
    earlier = Lecture("earlier", int(time.time()) + 60, "")
    story = [("attentive", 92)] * 40 + [("distracted", 35)] * 9 + [(BREAK, None)] * 30 + [("attentive", 85)] * 50
    story += [("drowsy", 10)] * 6 + [("nobody", None)] * 8 + [("unknown", None)] * 5 + [("attentive", 97)] * 30

    def fill(store):
        for sequence, (state, score) in enumerate(story, 120):
            store.remember("", "Demo course", earlier, Moment(sequence, state, score, sequence == 150))

    async with student_browser(browser_kind, room) as browser:
        await Page.open(browser, room.course.meeting, (0, 0, 400, 400))
        home = await own_page(browser, "home", (0, 0, 1300, 1500))
        await home.shows("Your face, with the outlines found")
        stored(room, fill)  # as another browser's host would
        await home.shows("0:00–20:00 · Before Heedful saw you join")
        await home.shows("/summaries")
        await home.keep_screenshot(f"home-{browser_kind.__name__}")
        key = await home.run("document.getElementById('key').innerText")
        assert all(
            name in key for name in ("Attentive", "Looking away", "Break", "I’m lost", "Heedful was not watching")
        )
        assert "Break" not in await home.run("document.getElementById('missed').innerText")
