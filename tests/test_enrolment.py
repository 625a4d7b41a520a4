"""A face template's life, in the real host and against the real site."""

import asyncio
import base64
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time

import cv2
import pytest

from heedful.identity.photographs import central_embedding
from heedful.student import outbox
from heedful.student.courses import StoredTemplate
from heedful_contract import Enrolling, StateSeconds, Summary
from heedful_demo import footage, playback
from heedful_demo.firefox import Firefox
from heedful_host.protocol import messages
from heedful_host.store import keys, sealing
from heedful_host.store.database import Store
from heedful_host.system import SIGNER
from heedful_site.server import serving
from heedful_site.storage import attendance, enrolments
from heedful_site.storage.database import sql, update

from . import hosts
from .helpers import blinking, enrolling, eventually, require, seated
from .hosts import Relay, attending, done, host_in, reply_of
from .pages import Page, own_page, student_browser

pytestmark = pytest.mark.slow
DAY = 24 * 3600
LOCAL_CAMERA = """void (navigator.mediaDevices.getUserMedia = async () => {
  const frames = await Promise.all(%s.map((text) => createImageBitmap(new Blob([Uint8Array.fromBase64(text)]))));
  const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
  let index = 0;
  setInterval(() => canvas.getContext("2d").drawImage(frames[index++ %% frames.length], 0, 0), 100);
  canvas.getContext("2d");
  return canvas.captureStream();
})"""


def as_data(frame):
    return base64.b64encode(cv2.imencode(".jpg", frame)[1]).decode()


async def ask_for_identity(room, signals="attention fatigue identity", **changes):
    await room.database.run(update, "courses", room.course.id, signals=signals, **changes)


def stored(room):
    return hosts.the_course(room), next(iter(hosts.stored(room).templates.values()), None)


async def already_enrolled(room, used_at=None):
    await ask_for_identity(room)
    await room.enrol("Student")
    (course, _), key, now = stored(room), sealing.new_key(), time.time()
    keys.keep(room.folder, "name", key)
    sealed = sealing.seal(central_embedding(seated(), ""), key, course.device)
    template = StoredTemplate("name", course.device, "Words", now, used_at or now, sealed)
    hosts.stored(room, Store.set_template, course.device, template, outbox.signed(course, Enrolling("name"), SIGNER))
    return course, sealed


def on_site(room):
    return room.database.read(lambda db: sql(db, "SELECT * FROM enrolments WHERE device IS NOT NULL").all())


async def test_enrolling_sends_a_name_and_then_verdicts(room):
    await ask_for_identity(room)
    relay, lecture, frames = Relay(room.site), await room.start_lecture(), enrolling(footage.FPS)
    async with serving(relay.app) as address:
        await room._replace(site=address).enrol("Student")
        course, _ = stored(room)
        async with host_in(room) as host:
            host.send(messages.Cameras([own := messages.Page(1, "", own="enrol")]))
            await reply_of(host, messages.Status, activity="no_lecture")  # not without consent
            host.send(messages.Enrol(course.device, "The words shown"))
            playing = asyncio.create_task(playback.play(host, own, lambda: frames, lambda _: None))
            (enrolment,) = await eventually(lambda: on_site(room))
            playing.cancel()
        async with host_in(room) as host, attending(host, room, frames=blinking(seated(), 2, footage.FPS)) as statuses:
            await eventually(lambda: statuses[-1].identity == "verified")
            await room.database.run(enrolments.set_confirmed, room.course.id, enrolment.id, "Teacher")

            async def verified():
                records = await room.database.read(attendance.records, [lecture])
                return [each.identity.verdict for each in records.values()] == ["verified"]

            await eventually(verified)

    kept = stored(room)[1]
    bodies = [json.loads(body) for _, path, _, body in relay.requests if path.endswith("/enrolment")]
    assert bodies == [{"enrolment": kept.id}] and max(len(request[3]) for request in relay.requests) < 300
    key_file = room.folder / f"{kept.id}.key"
    assert key_file.stat().st_mode & 0o777 == 0o600 and kept.consent == "The words shown"
    template = sealing.unseal(kept.sealed, key_file.read_bytes(), course.device)
    assert template.embedding.tobytes()[:16] not in (room.folder / "student.sqlite3").read_bytes()


@pytest.mark.parametrize("how", ["one click", "leaving", "erasing everything", "unused", "ended", "course deleted"])
async def test_a_template_and_its_key_are_erased(room, how):
    course, sealed = await already_enrolled(room, time.time() - 121 * DAY if how == "unused" else None)
    if how == "ended":
        await ask_for_identity(room, last_day="2020-01-01")
    if how == "course deleted":
        await room.database.run(sql, "DELETE FROM courses")
    requests = {"one click": messages.Unenrol(course.device), "leaving": messages.Leave(course.device)}
    async with host_in(room) as host:
        if how in ("one click", "leaving", "erasing everything"):
            await eventually(lambda: on_site(room))
        host.send((requests | {"erasing everything": messages.Command("erase")}).get(how, messages.Echo()))
        await eventually(lambda: not list(room.folder.glob("*.key")))
    assert sealed[:32] not in (room.folder / "student.sqlite3").read_bytes()
    assert not await on_site(room)


@pytest.mark.parametrize("how", ["one click", "leaving", "erasing everything"])
async def test_a_not_verified_reaches_the_site_before_word_that_the_template_is_gone(room, how):
    """The site is down, and the verdict is in a window that is still open."""
    relay, lecture = Relay(room.site), await room.start_lecture()
    async with serving(relay.app) as address:
        course, _ = await already_enrolled(room._replace(site=address))
        async with host_in(room) as host:
            await reply_of(host, messages.Status, waiting=0)
            relay.fault = "down"
            summary = Summary(
                lecture.id, 0, lecture.started, 90, StateSeconds(attentive=5), False, "not_verified", False
            )
            with contextlib.closing(Store(room.folder)) as store:
                store.post(course.device, summary, outbox.signed(course, summary, SIGNER), draft=True)
            requests = {"one click": messages.Unenrol(course.device), "leaving": messages.Leave(course.device)}
            assert await done(host, requests.get(how, messages.Command("erase"))) == messages.Done(ref="the ref")
        relay.fault = None
        relay.requests.clear()
        async with host_in(room) as host:
            await eventually(lambda: len(relay.requests) == 2 and not hosts.stored(room).waiting)
    assert [json.loads(body).get("identity") for *_, body in relay.requests] == ["not_verified", None]
    assert not await on_site(room)
    if how == "erasing everything":
        assert course.device.encode() not in (room.folder / "student.sqlite3").read_bytes()


@pytest.mark.parametrize("fault", ["key_lost", "template_damaged"])
async def test_a_template_that_cannot_be_opened_is_named_and_watching_goes_on(room, fault):
    await already_enrolled(room)
    await room.start_lecture()
    if fault == "key_lost":
        (room.folder / "name.key").unlink()
    else:
        with contextlib.closing(sqlite3.connect(room.folder / "student.sqlite3")) as db, db:
            db.execute("UPDATE enrolments SET sealed = substr(sealed, 2)")
    async with host_in(room) as host, attending(host, room) as statuses:
        problem = await eventually(lambda: statuses[-1].courses[0].enrolled.problem)
        assert (problem.code, statuses[-1].state, statuses[-1].identity) == (fault, "attentive", None)
        assert "Enrol again" in problem.message


async def test_nothing_is_checked_or_enrolled_unless_the_course_asks(room):
    course, _ = await already_enrolled(room)
    await ask_for_identity(room, "attention")
    await room.start_lecture()
    async with host_in(room) as host:
        async with attending(host, room, frames=blinking(seated(), 2, footage.FPS)) as statuses:
            await eventually(lambda: len(statuses) > 3)
            await asyncio.sleep(4)
            assert {each.identity for each in statuses} == {None}
        host.send(messages.Enrol(course.device, "Words"))
        await reply_of(host, messages.Error, code="not_asked")


def test_the_key_goes_in_the_keyring_where_there_is_one(tmp_path):
    require(shutil.which("gnome-keyring-daemon") and shutil.which("dbus-run-session"), "gnome-keyring and dbus")
    script = """if True:
        import subprocess, sys
        from pathlib import Path
        from heedful import HeedfulError
        from heedful_host.store import keys
        unlock = ["gnome-keyring-daemon", "--unlock", "--components=secrets"]
        subprocess.run(unlock, input=b"a password", stdout=subprocess.DEVNULL, check=True)
        folder = Path(sys.argv[1])
        keys.keep(folder, "name", b"secret")
        print(keys.fetch(folder, "name"), list(folder.glob("*.key")))
        keys.forget(folder, "name")
        try:
            keys.fetch(folder, "name")
        except HeedfulError as error:
            print(error.code)"""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON_KEYRING", "XDG", "GNOME"))}
    command = ["dbus-run-session", sys.executable, "-c", script, tmp_path]
    done = subprocess.run(command, env=own, stdout=subprocess.PIPE, text=True, timeout=60, check=True)
    assert done.stdout == "b'secret' []\nkey_lost\n"


async def test_a_student_enrols_and_a_teacher_confirms_in_a_browser(room, browser_kind):
    await ask_for_identity(room)
    await room.enrol("Student")
    lecture = await room.start_lecture()
    async with student_browser(browser_kind, room, enrolling(footage.FPS)) as browser:
        popup = await own_page(browser, "popup")
        await popup.shows("Enrol your face")
        address = await popup.run("document.querySelector('a[href^=enrol]').href")
        page = await Page.open(browser, address, (500, 0, 800, 900))
        await page.shows("biometric data")
        await page.keep_screenshot("enrol-consent")
        if isinstance(browser, Firefox):  # its stand-in camera does not reach an extension's own page by itself
            await page.run(LOCAL_CAMERA % json.dumps([as_data(frame) for frame in enrolling(10)]))
        await page.click("I agree: open the camera")
        await page.shows("turn your head")
        await page.keep_screenshot("enrol-guide")
        await page.shows("You are enrolled")
        assert "You may say no" in stored(room)[1].consent

        await browser.open(room.course.meeting, (0, 0, 400, 400))
        await popup.shows("Identity: verified")
        await popup.keep_screenshot("popup-identity")
        await eventually(lambda: room.database.read(lambda db: sql(db, "SELECT * FROM verdicts").all()))
        teacher = await Page.open(browser, room.teacher_link, (500, 0, 900, 900))
        await teacher.shows("Student")
        await teacher.go(f"{room.site}/courses/{room.course.id}/lectures/{lecture.id}/attendance")
        await teacher.shows("The face in this lecture matches it")
        await teacher.keep_screenshot("sheet-to-confirm")
        await teacher.click("Confirm")
        await teacher.shows("\tverified")

        await popup.click("Erase my face template")
        await popup.shows("Enrol your face")
        await eventually(lambda: not list(room.folder.glob("*.key")))
