"""The real host process against the real site, with footage in place of a browser."""

import asyncio
import contextlib
import json
import re
import sqlite3
import time

import msgspec
import pytest

from heedful_contract import Summary
from heedful_host.install.registration import host_program
from heedful_host.protocol import messages, wire
from heedful_host.protocol.client import running_host
from heedful_host.store.database import Store
from heedful_site.server import serving
from heedful_site.storage import attendance, lectures, personal_data, settings, students
from heedful_site.storage.database import sql
from heedful_site.storage.summaries import stored_summaries

from .helpers import eventually
from .hosts import Relay, assert_looks_at_nothing, attending, change_store, host_in, reply_of

pytestmark = pytest.mark.slow


async def test_all_that_the_host_sends_is_summaries(room, tmp_path):
    """An audit hook in the host's process logs its connections and the files that it writes."""
    log = tmp_path / "audit.log"
    (tmp_path / "audit").mkdir()
    (tmp_path / "audit/sitecustomize.py").write_text(f"""if True:
        import json, os, sys
        log = open({str(log)!r}, "a", buffering=1)
        def audit(event, arguments):
            if event in ("socket.connect", "socket.sendto", "socket.sendmsg") and arguments[1]:
                print(json.dumps([event, *arguments[1]]), file=log)
            elif event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                print(json.dumps([event, arguments[0]]), file=log)
        sys.dont_write_bytecode = True
        sys.addaudithook(audit)""")
    relay, lecture = Relay(room.site), await room.start_lecture()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path / "audit"))
        async with serving(relay.app) as address, running_host(host_program(), tmp_path / "student") as host:
            host.send(messages.Join(f"{address}/join/{room.course.code}", "Student", "by_student", True, True))
            async with attending(host, room):
                await eventually(lambda: room.database.run(stored_summaries, lecture.id))
                await asyncio.sleep(2)

    events = {tuple(json.loads(line)) for line in log.read_text().splitlines()}
    store, own_log = tmp_path / "student/student.sqlite3", tmp_path / "student/host.log"
    assert events == {
        ("socket.connect", "127.0.0.1", int(address.rsplit(":")[-1])),
        *(("open", str(each)) for each in (store, own_log)),
    }
    assert set(store.parent.iterdir()) == {store, own_log} and store.stat().st_size < 60_000
    logged = [line.split(": ", 1)[1].strip() for line in own_log.read_text().splitlines()[1:]]
    assert "watching" in logged and not re.search(r"\d|attentive|Student|Demo", " ".join(logged))

    (_, _, _, joining), *summaries = (request for request in relay.requests if request[0] == "POST")
    assert json.loads(joining).keys() == {"name", "public_key", "sharing"}
    assert {(path, body) for method, path, _, body in relay.requests if method != "POST"} == {
        (f"/api/courses/{room.course.code}", b"")
    }
    usual_headers = {"Host", "User-Agent", "Accept", "Accept-Encoding", "Content-Type", "Content-Length"}
    assert {name for _, _, headers, _ in relay.requests for name in headers} == usual_headers | {"Heedful-Signature"}
    assert len(summaries) == len(await room.database.run(stored_summaries, lecture.id)) >= 2
    with contextlib.closing(Store(store.parent)) as kept:  # what the student is shown is the same, byte for byte
        shown = [(entry.request.url, entry.request.body) for entry in reversed(kept.entries_before(None))]
    assert shown == [(address + path, body) for method, path, _, body in relay.requests if method == "POST"]
    for _, path, _, body in summaries:
        assert path.endswith("/summaries") and len(body) < 300
        assert msgspec.json.decode(body, type=Summary).score > 90


@pytest.mark.parametrize("fault", ["down", "reply_lost"])
async def test_the_outbox_outlives_a_fault_and_a_kill_and_doubles_nothing(room, relayed, fault):
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room) as statuses:
        relayed.fault = fault
        await eventually(lambda: statuses[-1].waiting and statuses[-1].courses[0].problem)
        assert statuses[-1].activity == "watching"
        host.process.kill()
    relayed.fault = None
    async with host_in(room) as host:
        await reply_of(host, messages.Status, waiting=0)
    assert await room.database.run(stored_summaries, lecture.id)
    assert await room.database.run(lambda db: sql(db, "SELECT max(reporting) FROM windows").scalar()) == 1


async def test_a_host_restarted_in_an_outage_goes_on_and_keeps_the_window_it_died_in(room, relayed):
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room):
        with contextlib.closing(sqlite3.connect(room.folder / "student.sqlite3")) as db:
            (unfinished,) = await eventually(
                lambda: db.execute("SELECT sequence FROM outbox WHERE outcome = 'draft'").fetchone()
            )
        host.process.kill()
    relayed.fault = "down"
    await asyncio.sleep(lecture.started + 10 * (unfinished + 1) - time.time())
    async with host_in(room) as host, attending(host, room):
        relayed.fault = None

        async def arrived():
            return unfinished in [each["sequence"] for each in await room.database.run(stored_summaries, lecture.id)]

        await eventually(arrived)


async def test_declined_signals_are_not_sent(room, relayed):
    lecture = await room.start_lecture()
    async with host_in(room) as host:
        host.send(messages.Consent((await reply_of(host, messages.Status)).courses[0].id, False, False))
        await reply_of(host, messages.Status)
    async with host_in(room) as host, attending(host, room, "present"):
        await asyncio.sleep(2.5)
    summaries = await room.database.run(stored_summaries, lecture.id)
    assert summaries and {(each["score"], each["seconds"]["attentive"]) for each in summaries} == {(None, 0)}
    assert summaries[0]["seconds"]["present"] > 0


async def test_the_host_obeys_the_sites_switches_and_never_widens_its_own(room):
    await room.database.run(settings.change, signals=("fatigue",))
    await room.enrol("Student")
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room, "present") as statuses:
        await room.database.run(settings.change, signals=("attention", "fatigue"))
        await eventually(lambda: "attention" in statuses[-1].courses[0].asked)
        assert {each.score for each in statuses} == {None}  # the student has not agreed to it
        host.send(messages.Consent(statuses[-1].courses[0].id, True, True))
        await eventually(lambda: statuses[-1].score)
        await room.database.run(settings.change, signals=())
        await eventually(lambda: statuses[-1].state == "present")
    assert (await room.database.run(stored_summaries, lecture.id))[0]["score"] is None


async def test_a_break_stops_the_looking_and_a_nudge_shows_only_where_it_is_meant(room, relayed):
    lecture, nudges = await room.start_lecture(), []
    (student,) = await room.database.read(students.students_of, room.course.id)
    await room.database.run(lectures.nudge_class, lecture)
    async with host_in(room) as host, attending(host, room, nudges=nudges) as statuses:
        await asyncio.sleep(1)
        assert not nudges  # this student is attentive
        await room.database.run(attendance.nudge_student, lecture, student.id)
        await eventually(lambda: nudges)
        await room.database.run(lectures.set_break, lecture, True)
        await eventually(lambda: (statuses[-1].activity, statuses[-1].state) == ("on_break", None))
        await room.database.run(lectures.set_break, lecture, False)
        await eventually(lambda: statuses[-1].state == "attentive")
    assert nudges == [messages.Nudge("teacher")]


async def test_a_student_whom_the_site_has_erased_is_no_longer_watched(room, relayed):
    await room.start_lecture()
    async with host_in(room) as host, attending(host, room) as statuses:
        await room.database.run(personal_data.erase, *await room.database.read(students.students_of, room.course.id))
        await eventually(lambda: statuses[-1].activity == "not_counted")
        assert statuses[-1].problem.code == statuses[-1].courses[0].problem.code == "removed"


async def test_a_personal_link_joins_that_student_and_is_not_used_again(room):
    student, relay = await room.database.run(students.join, room.course, "On The Roster"), Relay(room.site)
    async with serving(relay.app) as address, host_in(room) as host:
        host.send(messages.Preview(link := f"{address}/join/{student.code}"))
        host.send(messages.Join(link, (await reply_of(host, messages.Invitation)).student, "by_student", True, True))
        assert (await reply_of(host, messages.Status, activity="no_camera")).courses[0].page == link
        relay.requests.clear()
        host.send(messages.Cameras([messages.Page(1, room.course.meeting)]))
        await eventually(lambda: relay.requests)
    assert relay.requests[0][1] == f"/api/courses/{room.course.code}"  # which names nobody
    assert await room.database.read(students.count, room.course.id) == 1


async def test_a_slow_browser_or_host_never_has_two_requests_out(room, relayed):
    await room.start_lecture()
    async with host_in(room) as host:
        host.send(messages.Cameras([messages.Page(1, room.course.meeting)]))
        await reply_of(host, messages.Look)
        await reply_of(host, messages.Status, state="unknown")  # only once the first is given up
        assert isinstance(await host.receive(), messages.Look)


async def test_a_claimed_call_counts_in_its_tab_alone_and_outlives_the_host(room, relayed):
    breakout = messages.Page(1, room.course.meeting + "-group-2", tab=7)
    await room.start_lecture()
    async with host_in(room) as host:
        host.send(messages.Cameras([breakout]))
        await assert_looks_at_nothing(host, "other_meeting")
        host.send(messages.Command("claim"))
        await reply_of(host, messages.Look)
    async with host_in(room) as host:
        host.send(messages.Cameras([breakout]))
        await reply_of(host, messages.Look)
        host.send(messages.Cameras([messages.Page(2, breakout.url, tab=8)]))
        await assert_looks_at_nothing(host, "other_meeting")


async def test_it_watches_only_when_it_may(room, relayed):
    def camera(url):
        return messages.Cameras([messages.Page(1, url)])

    async with host_in(room) as host:
        relayed.requests.clear()
        host.send(camera("https://elsewhere.example/call"))
        await assert_looks_at_nothing(host, "no_lecture")
        assert not relayed.requests  # the site does not even learn of a call elsewhere

        lecture = await room.start_lecture()
        host.send(camera(room.course.meeting + "-private"))
        await assert_looks_at_nothing(host, "other_meeting")

        host.send(camera(room.course.meeting))
        await reply_of(host, messages.Look, page=1)
        host.send(messages.Cameras([]))
        await assert_looks_at_nothing(host, "no_camera")

        host.send(camera(room.course.meeting))
        await reply_of(host, messages.Look)
        host.send(messages.Pause(True))
        await assert_looks_at_nothing(host, "paused")

    async with host_in(room) as host:
        host.send(camera(room.course.meeting))
        await assert_looks_at_nothing(host, "paused")
        host.send(messages.Pause(False))
        await reply_of(host, messages.Look)
        await room.database.run(lectures.end_lecture, lecture)
        await assert_looks_at_nothing(host, "no_lecture")

        await room.start_lecture()
        status = await reply_of(host, messages.Status, activity="watching")
        host.send(messages.Leave(status.courses[0].id))
        await assert_looks_at_nothing(host, "no_course")


async def test_a_course_that_widens_is_not_watched(room, relayed):
    change_store(room, "UPDATE courses SET sharing = 'class_totals'")
    await room.start_lecture()
    async with host_in(room) as host:
        host.send(messages.Cameras([messages.Page(1, room.course.meeting)]))
        while not (status := await reply_of(host, messages.Status)).courses[0].problem:
            pass
        assert "shares more than you agreed" in status.courses[0].problem.message and status.activity == "not_counted"


async def test_lost_and_a_second_screen(room, relayed):
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room) as statuses:
        host.send(messages.Command("lost"))
        host.send(messages.Command("mark_screen"))
        await eventually(lambda: statuses[-1].second_screens == 1)
    assert any(summary["lost"] for summary in await room.database.run(stored_summaries, lecture.id))
    async with host_in(room) as host:
        await reply_of(host, messages.Status, second_screens=1)


async def test_a_wrong_clock_loses_nothing(room, relayed, monkeypatch):
    real_time = time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + 3600)  # the site's; the host is another process
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room):
        await asyncio.sleep(2.5)
    assert (await room.database.run(stored_summaries, lecture.id))[0]["score"] > 90


async def test_bad_messages_get_clear_errors_and_the_host_goes_on(room, relayed):
    def framed(body):
        return wire.LENGTH.pack(len(body)) + body

    bad = [
        (framed(b""), "malformed"),
        (framed(b"{not json"), "malformed"),
        (framed(b'{"type": "echo", "text": "\xff"}'), "malformed"),
        (framed(b'{"text":' + b"[" * 100_000), "malformed"),
        (wire.frame({"type": "dance"}), "dance"),
        (wire.frame({"type": "pause", "paused": "yes"}), "paused"),
        (framed(b" " * (wire.MAX_MESSAGE_BYTES + 1)), "over the limit"),
        (wire.frame(messages.Preview("http://uni.example/join/a")), "https"),
        (wire.frame(messages.Preview(f"{room.site}/join/none")), "No course has this join link"),
        (wire.frame(messages.Join(room.join_link, " ", "by_student", True, True)), "name"),
        (wire.frame(messages.Command("mark_screen")), "could not see"),
    ]
    await room.start_lecture()
    async with host_in(room) as host:
        for content, cause in bad:
            host.input.write(content)
            error = await reply_of(host, messages.Error)
            assert cause in f"{error.code} {error.message}"

        host.send(messages.Cameras([messages.Page(1, room.course.meeting)]))
        while not isinstance(reply := await host.receive(), messages.Error):
            if isinstance(reply, messages.Look):
                host.send(messages.Pixels(reply.id, 640, 480, [b"short"]))
        assert "not of the sizes" in reply.message
        async with attending(host, room):
            pass

        host.input.write(wire.frame(messages.Echo())[:-3])
        host.input.write_eof()
        await reply_of(host, messages.Error, code="truncated")
        assert await host.process.wait() == 0


async def test_a_missing_model_is_named_and_the_host_goes_on(room, relayed, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import heedful.assets, pathlib\nheedful.assets.asset_folder = pathlib.Path"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    await room.start_lecture()
    async with host_in(room) as host:
        host.send(messages.Cameras([messages.Page(1, room.course.meeting)]))
        assert "model is missing" in (await reply_of(host, messages.Status, activity="broken")).problem.message
        host.send(messages.Echo("still here"))
        await reply_of(host, messages.Echo)


async def test_without_fatigue_a_third_of_the_frames_is_asked_for(room):
    await room.start_lecture()
    async with host_in(room) as host:
        host.send(messages.Join(room.join_link, "Student", "by_student", True, False))
        async with attending(host, room) as statuses:
            assert statuses[-1].score > 90
        assert (await reply_of(host, messages.Look)).frame_ms == 200
