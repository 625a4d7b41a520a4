"""Real Chromium and Firefox, with the real extension, host process and site."""

import asyncio
import json

import psutil

from heedful.demo import footage
from heedful_site.storage import accounts
from heedful_site.storage.summaries import stored_summaries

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
            except Exception:  # between two pages
                return False

        try:
            await eventually(check)
        except AssertionError:
            raise AssertionError(f"{text!r} is not in {await self.run('document.body.innerText')!r}") from None

    async def fill(self, selector, value):
        await self.run(f"document.querySelector({json.dumps(selector)}).value = {json.dumps(value)}")

    async def click(self, label):
        await self.shows(label)
        button = f"[...document.querySelectorAll('button')].find((each) => each.innerText === {json.dumps(label)})"
        await self.run(f"void setTimeout(() => {button}.click())")


async def test_from_a_new_course_to_a_face_and_its_absence(browser_kind, room):
    browser = browser_kind(room.folder, headless=True, scripted=True)
    browser.use_footage(footage.animate(32, away=(16, 32)))
    async with browser.running():
        token = await room.database.run(accounts.invite, "new@example.org")
        teacher = await Page.open(browser, f"{room.site}/welcome/{token}", (0, 0, 700, 800))
        await teacher.fill("[name=password]", "a long password")
        await teacher.click("Save and sign in")
        await teacher.shows("New course")
        await teacher.fill("[name=name]", "Logic")
        await teacher.fill("[name=meeting]", room.course.meeting)
        await teacher.run("document.querySelector('[value=by_student]').click()")
        await teacher.click("Make the course")
        await teacher.shows("Nobody has joined yet")

        popup = await Page.open(browser, browser.popup_url, (0, 0, 500, 700))
        await popup.shows("No course yet")
        await popup.fill("#link", await teacher.run("document.getElementById('join-link').value"))
        await popup.click("Next")
        await popup.shows("Your teacher sees your own score")
        await popup.fill("#name", "Student One")
        await popup.click("Agree and join")
        await popup.shows("Your camera is not on")

        await teacher.click("Start a lecture")
        await teacher.shows("No data yet")
        await Page.open(browser, room.course.meeting, (700, 0, 700, 800))
        await popup.shows("Attentive")
        assert await popup.run("chrome.action.getBadgeText({})") == "on"
        await teacher.shows("Attentive ·")
        assert await teacher.run("document.querySelector('path.attention').getAttribute('d')")
        await popup.shows("Nobody in view")
        await teacher.shows("Nobody in view")

        await popup.click("Pause")
        await popup.shows("Paused")
        await popup.click("Resume")
        await popup.shows("I’m lost")
        await popup.click("Leave")
        await popup.click("Really leave?")
        await popup.shows("No course yet")


async def test_it_follows_the_pages_camera_and_recovers(browser_kind, room):
    await room.enrol("Student")
    lecture = await room.start_lecture()
    browser = browser_kind(room.folder, headless=True, scripted=True)
    browser.use_footage(footage.animate(4))
    async with browser.running():
        meeting = await Page.open(browser, room.course.meeting.replace("demo", "private"), (0, 0, 700, 800))
        popup = await Page.open(browser, browser.popup_url)
        await popup.shows("this call is not its meeting")
        assert await meeting.run("document.hidden")

        track = "document.querySelector('video').srcObject.getVideoTracks()[0]"
        for action, expected in [
            ("history.pushState(null, '', '/room/demo')", "Attentive"),
            (f"{track}.enabled = false", "Your camera is not on"),
            (f"{track}.enabled = true", "Attentive"),
            (f"(window.copy = {track}.clone(), {track}.stop())", "Attentive"),
            ("copy.stop()", "Your camera is not on"),
            ("navigator.mediaDevices.getUserMedia({video: true}).then((s) => void (window.again = s))", "Attentive"),
        ]:
            await meeting.run(action)
            await asyncio.sleep(1.5)
            await popup.shows(expected)

        (host,) = (each for each in psutil.Process(browser.process.pid).children(True) if "heedful-host" in each.name())
        host.kill()
        await popup.shows("program is not running")
        await popup.shows("Attentive")
        await eventually(lambda: room.database.run(stored_summaries, lecture.id))

        await meeting.run("history.pushState(null, '', '/room/private')")
        await popup.shows("this call is not its meeting")
