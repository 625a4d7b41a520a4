"""What students and teachers do, in real Chromium and Firefox with the real extension, host process and site."""

import json
import re

import pytest

from heedful.assets import asset_folder
from heedful_demo import footage
from heedful_demo.chromium import Chromium
from heedful_demo.firefox import Firefox
from heedful_host.install import registration
from heedful_host.protocol import wire
from heedful_site.storage import accounts, lectures
from heedful_site.storage.summaries import stored_summaries

from .helpers import eventually, require
from .pages import AXE, Page, own_page, student_browser


async def test_from_a_new_course_to_a_face_and_its_absence(browser_kind, room):
    async with student_browser(browser_kind, room, footage.animate(30, away=(18, 30))) as browser:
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

        popup = await own_page(browser, "popup")
        await popup.shows("No course yet")
        await popup.fill("#link", await teacher.run("document.getElementById('join-link').value"))
        await popup.click("Next")
        await popup.shows("Your teacher sees your own score")
        await popup.fill("#name", "Student One")
        assert await popup.run("[...document.querySelectorAll('#join :checked')].map((box) => box.name)") == [
            "presence"
        ]
        await popup.tick("attention")
        await popup.keep_screenshot("popup-consent")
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
        await teacher.shows("Away")

        await popup.click("Pause")
        await popup.shows("Paused")
        await popup.click("Resume")
        await popup.shows("I’m lost")
        await popup.run("document.querySelector('summary').click()")
        await popup.click("Leave")
        await popup.click("Really leave?")
        await popup.shows("No course yet")
        await popup.shows("You left Logic.")
        await teacher.go(await popup.run("document.querySelector('#former-courses a').href"))
        await teacher.shows("Student One")


async def test_own_camera_self_view_timeline_and_records(browser_kind, room, monkeypatch):
    """Firefox's footage does not reach extension pages, so there the camera is its own, which shows one colour."""
    monkeypatch.setattr(Firefox, "preferences", {"media.navigator.streams.fake": True})
    seen = "Attentive" if browser_kind is Chromium else "Cannot see"
    await room.enrol("Student")
    async with student_browser(browser_kind, room, (frame // 6 for frame in footage.animate(4))) as browser:
        home = await own_page(browser, "home")
        await home.click("Start a study session")
        await home.shows(seen)
        await home.shows("The room, about once a second")
        if browser_kind is Chromium:
            await home.shows("Your face, with the outlines found")
            await home.shows("The light is dim")
        await home.click("I’m lost")
        await home.shows("Noted")
        await home.click("Turn Heedful’s camera off")
        await home.shows("Your camera is not on")
        await home.shows("· I’m lost")
        assert await home.run("document.querySelectorAll('#requests li').length") == 1  # joining, and no summary

        lecture = await room.start_lecture()
        await home.click("Count me in Demo course")
        await eventually(lambda: room.database.run(stored_summaries, lecture.id))
        await room.database.run(lectures.end_lecture, lecture)
        await home.shows("The camera is off again. No lecture of yours is live.")
        await home.shows(f'{{"lecture":"{lecture.id}","sequence":')

        await home.run("void (URL.createObjectURL = (file) => String((window.exported = file)))")
        await home.run("void (HTMLAnchorElement.prototype.click = () => {})")
        await home.click("Export as JSON")
        exported = json.loads(await eventually(lambda: home.run("window.exported?.text()")))
        assert [each["course"] for each in exported["timelines"]] == ["Demo course", None]
        assert len(exported["sent"]) == 1 + len(await room.database.run(stored_summaries, lecture.id))

        await home.click("Erase everything")
        await home.click("Really erase?")
        await home.shows("Nothing has been sent")
        await home.shows("No course yet")
        assert not re.search(rb"Demo course|Student|study-", (room.folder / "student.sqlite3").read_bytes())


async def test_the_welcome_page_finds_a_missing_or_mismatched_host(browser_kind, room, tmp_path, monkeypatch):
    program = tmp_path / "a folder with é" / "host"
    program.parent.mkdir()
    real = registration.host_program()
    monkeypatch.setattr(registration, "host_program", lambda: program)

    def install(script):
        (partial := tmp_path / "partial").write_text(f"#!/bin/sh\n{script}\n")
        partial.chmod(0o755)
        partial.replace(program)

    async with student_browser(browser_kind, room) as browser:
        welcome = await own_page(browser, "welcome")
        await welcome.shows("program is not installed")
        await welcome.shows("sh install.sh")
        (tmp_path / "status").write_bytes(wire.frame({"type": "status", "version": 99}))
        install(f"cat '{tmp_path}/status' - ")
        await welcome.shows("are different versions")
        install(f"exec '{real}'")
        await welcome.shows("is installed and answers")


@pytest.mark.parametrize("browser_kind", ["chromium"], indirect=True)
@pytest.mark.parametrize("language", ["en", "zh_CN"])
async def test_the_students_pages_pass_axe_in_light_and_dark(browser_kind, room, language, monkeypatch):
    require(AXE.exists(), "npm ci")
    monkeypatch.setenv("LANGUAGE", language)
    await room.enrol("Student")
    await room.start_lecture()
    async with student_browser(browser_kind, room) as browser:
        await Page.open(browser, room.course.meeting)
        for name in ("welcome", "popup", "home"):
            page = await own_page(browser, name)
            await page.shows("Demo course")
            await page.fill("#link", room.join_link)
            await page.click({"en": "Next", "zh_CN": "下一步"}[language])
            await page.shows({"en": "Agree and join", "zh_CN": "同意并加入"}[language])
            await page.run(AXE.read_text() + ";0")
            for scheme in ("light", "dark"):
                await page.run(f"document.documentElement.style.colorScheme = '{scheme}'")
                assert await page.run("axe.run().then((r) => r.violations.map((v) => [v.id, v.nodes[0].html]))") == []


def test_both_languages_have_every_string():
    extension = asset_folder("extension")
    english, chinese = (
        json.loads((extension / f"_locales/{name}/messages.json").read_bytes()) for name in ("en", "zh_CN")
    )
    assert english.keys() == chinese.keys()
    assert all(("$1" in english[key]["message"]) == ("$1" in chinese[key]["message"]) for key in english)
    source = "".join(path.read_text() for path in extension.rglob("*") if path.suffix in (".js", ".html"))
    assert set(re.findall(r'(?:\btext\(|data-text=)"(\w+)"', source)) <= english.keys()
