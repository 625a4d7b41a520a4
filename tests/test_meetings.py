"""Each way that a meeting page treats a camera, and each way that the chain can break, in real browsers."""

import asyncio
import contextlib
import itertools
import subprocess

import pytest
from aiohttp import web

from heedful_demo import footage
from heedful_demo.chromium import Chromium
from heedful_demo.classroom import meeting_app
from heedful_demo.firefox import Firefox
from heedful_site.server import serving
from heedful_site.storage import lectures, students
from heedful_site.storage.database import sql
from heedful_site.storage.summaries import stored_summaries
from tools.calls import Call, counts

from .helpers import eventually, eyes_shut, live, seated
from .pages import OFF, Page, assert_not_watched, assert_watched, frames_read, lecture_at, own_page, student_browser

# Only what Firefox's stand-in camera needs is allowed.
STRICT = "default-src 'none'; connect-src 'self'; worker-src 'self'; require-trusted-types-for 'script'"
OPEN = "navigator.mediaDevices.getUserMedia({video: true}).then((s) => void (window.track = s.getVideoTracks()[0]))"
BLUR = """(() => {
  const video = Object.assign(document.createElement("video"), { muted: true, srcObject: new MediaStream([track]) });
  const context = document.createElement("canvas").getContext("2d");
  context.filter = "blur(30px)";
  setInterval(() => context.drawImage(video, 0, 0), 100);
  window.blurred = context.canvas.captureStream().getVideoTracks()[0];
  return video.play();
})()"""
RECEIVE = """(async () => {
  const [sender, receiver] = [new RTCPeerConnection(), new RTCPeerConnection()];
  sender.addTrack(blurred);
  await sender.setLocalDescription();
  await receiver.setRemoteDescription(sender.localDescription);
  window.remote = receiver.getReceivers()[0].track.clone();
})()"""


@pytest.fixture
async def meetings(room):
    """A bare meeting page under a strict policy, and one that holds it in a cross-origin frame."""

    async def bare(_):
        return web.Response(
            text="<body>Call</body>", content_type="text/html", headers={"Content-Security-Policy": STRICT}
        )

    async def framed(request):
        frame = f"<iframe allow=camera src='http://localhost:{request.url.port}/inner'></iframe>"
        return web.Response(text=frame, content_type="text/html")

    async def inner(_):
        return web.Response(
            text=f"<script>{OPEN}</script>",
            content_type="text/html",
            headers={"Content-Security-Policy": STRICT + "; script-src 'unsafe-inline'"},
        )

    app = meeting_app(room.folder)
    app.add_routes([web.get("/bare/{name}", bare), web.get("/framed", framed), web.get("/inner", inner)])
    async with serving(app) as address:
        yield address


async def test_each_way_that_a_page_treats_its_camera(browser_kind, room, meetings):
    await lecture_at(room, f"{meetings}/bare/logic")
    async with student_browser(browser_kind, room) as browser:
        meeting = await Page.open(browser, f"{meetings}/bare/private", (0, 0, 700, 800))
        await meeting.run(OPEN)
        popup = await own_page(browser, "popup", window=None)
        await assert_not_watched(popup, "this call is not its meeting")
        assert frames_read(popup) == 0 and await meeting.run("document.hidden")

        for action, notice in [
            ("history.pushState(null, '', '/bare/logic')", None),
            ("track.enabled = false", OFF),
            ("track.enabled = true", None),
            ("(window.first = track, track = track.clone(), first.stop())", None),
            ("(first = track, track = new MediaStream([first]).clone().getTracks()[0], first.stop())", None),
            ("track.applyConstraints({width: 320, height: 240}).catch(() => {})", None),
            (f"(first = track, {OPEN}.then(() => first.stop()))", None),  # another camera
            (BLUR, None),
            (RECEIVE + ".then(() => track.stop())", OFF),  # the blurred copy and a remote person's track are still live
            (OPEN, None),
            ("history.pushState(null, '', '/bare/logic/breakout-1')", None),
            ("history.pushState(null, '', '/bare/group-two')", "this call is not its meeting"),
        ]:
            await meeting.run(action)
            await asyncio.sleep(1.2)
            await (assert_not_watched(popup, notice) if notice else assert_watched(popup))
        await popup.click("This call is part of my lecture")
        await assert_watched(popup)


async def test_a_cross_origin_frame_and_two_tabs(browser_kind, room, meetings):
    lecture = await lecture_at(room, f"{meetings}/framed")
    async with student_browser(browser_kind, room) as browser:
        first = await Page.open(browser, f"{meetings}/framed", (0, 0, 700, 800))
        popup = await own_page(browser, "popup")
        await assert_watched(popup)
        second = await Page.open(browser, f"{meetings}/framed")
        await assert_watched(popup)
        await browser.close(second.page)
        await assert_watched(popup)
        await eventually(lambda: room.database.run(stored_summaries, lecture.id))
        await first.run("history.pushState(null, '', '/elsewhere')")
        await assert_not_watched(popup, "this call is not its meeting")


async def test_a_shared_screen_is_never_read_and_a_hostile_page_gets_nowhere(browser_kind, room, meetings, screen):
    await lecture_at(room, f"{meetings}/bare/logic")
    async with student_browser(browser_kind, room, headless=browser_kind is Chromium) as browser:
        popup = await own_page(browser, "popup")
        meeting = await Page.open(browser, f"{meetings}/bare/logic", (0, 0, 700, 800))
        await meeting.run(
            "navigator.mediaDevices.getDisplayMedia().then((s) => void ([window.screenTrack] = s.getVideoTracks()))"
        )
        await meeting.run(
            "document.dispatchEvent(new MediaStreamTrackEvent('heedful-camera', {track: screenTrack.clone()}))"
        )
        await assert_not_watched(popup, OFF)
        assert frames_read(popup) == 0

        await meeting.run("""(() => {
          window.heard = [];
          addEventListener("message", (event) => heard.push(event.data));
          new MutationObserver((changes) => heard.push(changes.length))
            .observe(document, {subtree: true, childList: true, attributes: true});
        })()""")
        await meeting.run(OPEN)
        await assert_watched(popup)
        assert await meeting.run("heard") == []
        assert (
            await meeting.run(
                "[globalThis.chrome?.runtime, globalThis.browser, globalThis.views].filter(Boolean).length"
            )
            == 0
        )

        hostile = await Page.open(browser, f"{meetings}/room/hostile")
        await meeting.run("track.stop()")
        assert (
            await hostile.run(f"fetch('{browser.pages_url}/popup.html').then(() => 'read', () => 'refused')")
            == "refused"
        )
        await hostile.run(f"""(async () => {{
          document.documentElement.dataset.own = "study";
          for (const order of [{{type: "command", name: "claim"}}, {{type: "join", link: "{room.join_link}"}}]) {{
            postMessage(order, "*");
            document.dispatchEvent(new CustomEvent("heedful-camera", {{detail: order}}));
          }}
          await {OPEN};
        }})()""")
        await asyncio.sleep(1.5)
        await assert_not_watched(popup, "this call is not its meeting")
        assert await room.database.read(students.count, room.course.id) == 1


async def test_the_pages_own_results_and_errors_are_unchanged(browser_kind, room, meetings, monkeypatch):
    monkeypatch.setattr(Firefox, "preferences", {"media.navigator.streams.fake": True})
    await lecture_at(room, f"{meetings}/bare/logic")
    experiments = """(async () => {
      const devices = navigator.mediaDevices, legacy = navigator.getUserMedia ?? navigator.mozGetUserMedia;
      const seen = (stream) => stream.getTracks().map((t) => [t.kind, t.readyState, t.getSettings().width]);
      const results = [devices.getUserMedia.name, devices.getUserMedia.length, Object.keys(devices)];
      for (const attempt of [
        () => devices.getUserMedia({video: {width: 320}}),
        () => devices.getUserMedia({video: true, audio: true}),
        () => devices.getUserMedia({}),
        () => devices.getUserMedia(),
        () => devices.getUserMedia({video: {width: {min: 99999}}}),
        () => devices.getUserMedia({video: {deviceId: {exact: "none"}}}),
        () => devices.getUserMedia.call({}, {video: true}),
        () => new Promise((good, bad) => legacy.call(navigator, {video: true}, good, bad)),
        async () => legacy.call(navigator, {video: true}),
        async () => MediaStream.prototype.clone.call({}),
      ]) results.push(await attempt().then(seen, (error) => [error.name, error.message, error.constraint]));
      return results;
    })()"""
    results = []
    for extension in (False, True):
        browser = browser_kind(room.folder / str(extension), headless=True, extension=extension)
        if browser_kind is Chromium:
            browser.use_footage(footage.animate(1))
        async with browser.running():
            results.append(await (await Page.open(browser, f"{meetings}/bare/logic")).run(experiments))
    assert results[0] == results[1] and results[0][3][0][0] == "video" and results[0][5][0] == "TypeError"


@pytest.mark.parametrize("browser_kind", ["chromium"], indirect=True)
async def test_the_camera_is_released_with_the_page(browser_kind, room):
    await lecture_at(room, room.course.meeting)
    async with student_browser(browser_kind, room) as browser:
        meeting, popup = await Page.open(browser, room.course.meeting), await own_page(browser, "popup")
        call = Call(browser, meeting.page)
        await assert_watched(popup)
        assert call.camera_open()
        await meeting.click("Turn the camera off")
        await eventually(lambda: not call.camera_open())


async def end_background(browser, popup):
    if isinstance(browser, Chromium):
        targets = (await browser.remote.call("Target.getTargets"))["targetInfos"]
        await browser.close(next(each["targetId"] for each in targets if each["url"].endswith("background/main.js")))
    else:
        window = (await browser.remote.call("browsingContext.getTree", **{"moz:scope": "chrome"}))["contexts"][0][
            "context"
        ]
        extension = f"WebExtensionPolicy.getByHostname('{browser.pages_url.split('/')[2]}').extension"
        await browser.evaluate(window, f"{extension}.terminateBackground({{disableResetIdleForTest: true}})")


async def test_it_comes_back_by_itself_and_so_does_a_pause(browser_kind, room):
    await lecture_at(room, room.course.meeting)
    async with student_browser(browser_kind, room) as browser:
        call = Call(browser, await browser.open(room.course.meeting, (0, 0, 700, 800)))
        popup = await own_page(browser, "popup", window=None)

        async def replace_host(end):
            old = call.host()
            await end(old)

            def replaced():
                with contextlib.suppress(RuntimeError):
                    return call.host() != old

            await eventually(replaced)
            await asyncio.sleep(1)

        async def kill(host):
            host.kill()

        async def sleep_laptop():
            processes = call.processes()
            for process in processes:
                process.suspend()
            await asyncio.sleep(4)
            for process in processes:
                process.resume()

        for paused in (False, True):
            for mishap in (
                sleep_laptop,
                lambda: replace_host(kill),
                lambda: replace_host(lambda _: end_background(browser, popup)),
            ):
                await popup.shows("Paused" if paused else "Attentive")
                await mishap()
                await (assert_not_watched(popup, "Paused") if paused else assert_watched(popup))
            await popup.click("Resume" if paused else "Pause")
        await assert_watched(popup)


async def test_it_goes_on_in_a_minimised_window(browser_kind, room, screen):
    await lecture_at(room, room.course.meeting)
    async with student_browser(browser_kind, room, headless=False) as browser:
        meeting = await Page.open(browser, room.course.meeting, (0, 0, 700, 600))
        popup = await own_page(browser, "popup")
        await popup.shows("Attentive")
        subprocess.run(["xdotool", "search", "--name", "Demo meeting", "windowminimize", "%@"], check=True)
        await eventually(lambda: meeting.run("document.hidden"))
        await assert_watched(popup)


async def test_blinks_come_through_a_hidden_tab(browser_kind, room):
    await lecture_at(room, room.course.meeting)
    blinking = itertools.chain(live(seated(), 1.3, 30), live(eyes_shut(seated()), 0.2, 30))
    async with student_browser(browser_kind, room, blinking) as browser:
        await browser.open(room.course.meeting, (0, 0, 700, 800))
        popup = await own_page(browser, "popup", window=None)
        await popup.shows("Attentive")
        await eventually(lambda: counts(browser).blinks >= 4)


async def test_a_courses_own_meeting_site_is_allowed_when_joining(browser_kind, room, meetings, monkeypatch):
    monkeypatch.setattr(Firefox, "preferences", {"extensions.webextOptionalPermissionPrompts": False})
    address = meetings.replace("127.0.0.1", "meet.localhost") + "/room/logic"
    await room.database.run(lambda db: sql(db, "UPDATE courses SET meeting = :address", address=address))
    await room.database.run(lectures.start_lecture, room.course, address)
    async with student_browser(browser_kind, room) as browser:
        early = await Page.open(browser, address)
        if browser_kind is Chromium:  # stands in for the click on its prompt, which no driver can reach
            settings = await Page.open(browser, "chrome://extensions")
            await settings.run(
                f"chrome.developerPrivate.addHostPermission('{browser.pages_url.split('/')[2]}', 'http://meet.localhost/*')"
            )
        popup = await own_page(browser, "popup")
        await popup.shows("No course yet")
        await popup.fill("#link", room.join_link)
        await popup.click("Next")
        await popup.shows("Agree and join")
        await popup.fill("#name", "Student")
        await popup.tick("attention")
        await popup.press_enter_in("#name")
        await popup.shows("was opened before Heedful could work there. Reload it.")
        assert await popup.run("chrome.action.getBadgeText({})") == "!"
        await eventually(lambda: popup.run("chrome.scripting.getRegisteredContentScripts().then((all) => all.length)"))
        await early.run("void setTimeout(() => location.reload())")
        await assert_watched(popup)
        assert not await popup.run("chrome.permissions.contains({origins: ['https://example.org/*']})")
