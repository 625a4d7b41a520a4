"""The real host, when another host, its disk, its clock, its network or its site lets it down."""

import asyncio
import contextlib
import sqlite3
import ssl
import time

import pytest
import trustme
from aiohttp import web

from heedful_demo.classroom import open_classroom
from heedful_host.protocol import messages
from heedful_host.store.database import Store
from heedful_site.server import serving
from heedful_site.storage import lectures
from heedful_site.storage.summaries import stored_summaries

from .helpers import eventually, eyes_shut, heedful, live, require, seated
from .hosts import Relay, attending, done, host_in, reply_of, stored, the_course
from .test_enrolment import already_enrolled

pytestmark = pytest.mark.slow
STUDY = messages.Page(1, "", own="study")


async def sequences(room, lecture):
    return [each["sequence"] for each in await room.database.read(stored_summaries, lecture.id)]


async def until_received(room, lecture, sequence):
    """Returns the numbers of all that the site then has."""

    async def received():
        found = await sequences(room, lecture)
        return found if found and found[-1] >= sequence else None

    return await eventually(received)


def window_now(lecture):
    return lecture.sequence_at(time.time())


async def test_sleep_in_a_study_session_does_not_reach_a_lecture(room, relayed):
    asleep = live(seated(), 1, 30) + live(eyes_shut(seated()), 0.2, 30) * 150
    async with host_in(room) as host:
        async with attending(host, room, "drowsy", frames=asleep, page=STUDY) as statuses:
            await eventually(lambda: statuses[-1].fatigue_alert)
        lecture = await room.start_lecture()
        async with attending(host, room):
            await asyncio.sleep(2.5)
    summaries = await room.database.read(stored_summaries, lecture.id)
    assert summaries and not any(each["fatigue_alert"] or each["seconds"]["drowsy"] for each in summaries)


async def test_what_is_chosen_in_another_browser_holds_in_this_one(room, relayed):
    await room.start_lecture()
    async with host_in(room) as watching, host_in(room) as other, attending(watching, room) as statuses:
        await done(other, messages.Consent(the_course(room).device, attention=False))
        await eventually(lambda: (statuses[-1].state, statuses[-1].score) == ("present", None))
        await done(other, messages.Pause(True))
        watching.send(messages.Reminders(nudges=False))
        await eventually(lambda: statuses[-1].activity == "paused" and not statuses[-1].nudges)
        assert stored(room).choices.paused and the_course(room).agreed == (False, True)

        await done(other, messages.Pause(False))
        await eventually(lambda: statuses[-1].state == "present")
        await asyncio.sleep(1.5)
        await done(other, messages.Command("erase"))
        await eventually(lambda: statuses[-1].activity == "no_course")
    assert not (stored(room, Store.sittings) or stored(room, Store.entries_before, None) or stored(room).courses)


async def test_erasing_in_another_browser_ends_a_study_session(room):
    async with host_in(room) as watching, host_in(room) as other, attending(watching, room, page=STUDY) as statuses:
        await asyncio.sleep(1.5)
        await done(other, messages.Command("erase"))
        await eventually(lambda: statuses[-1].activity == "no_course")
        await asyncio.sleep(1.5)
        assert statuses[-1].activity == "no_course"
    assert not stored(room, Store.sittings)


@contextlib.contextmanager
def locked(room, _host):
    with contextlib.closing(sqlite3.connect(room.folder / "student.sqlite3")) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield "store_locked"


@contextlib.contextmanager
def full(_room, host):
    resource = pytest.importorskip("resource")
    require(hasattr(resource, "prlimit"), "Linux")
    limits = resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    yield "store_unwritable"
    resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("trouble", [locked, full])
async def test_watching_outlasts_a_bad_disk_and_loses_nothing(room, relayed, trouble):
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room) as statuses:
        first = window_now(lecture) + 1
        with trouble(room, host) as code:
            await asyncio.sleep(22)
            assert (statuses[-1].state, statuses[-1].problem.code) == ("attentive", code)
        last = window_now(lecture) - 1
        assert set(range(first, last + 1)) <= set(await until_received(room, lecture, last))
        await eventually(lambda: statuses[-1].problem is None)


async def test_a_damaged_store_is_named_with_its_fix_and_erasing_mends_it(room):
    await already_enrolled(room)
    (room.folder / "student.sqlite3").write_bytes(b"damaged" * 1000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEEDFUL_HOME", str(room.folder))
        report = (await asyncio.to_thread(heedful, "doctor")).stdout
    assert "Erase everything" in report and "ok    Host" in report and str(room.folder / "host.log") in report
    async with host_in(room) as host:
        assert (await reply_of(host, messages.Status, activity="broken")).problem.code == "store_damaged"
        join = messages.Join(room.join_link, "Student", "by_student", True, True)
        assert (await done(host, join)).code == "store_damaged"
        for request in (messages.Command("erase"), join):
            assert isinstance(await done(host, request), messages.Done)
    assert the_course(room).name == "Demo course" and not list(room.folder.glob("*.key"))


@pytest.mark.parametrize("step", [600, -600])
async def test_summaries_go_on_when_the_clock_is_set(room, relayed, tmp_path, monkeypatch, step):
    (tmp_path / "sitecustomize.py").write_text(f"""if True:
        import os, time
        real = time.time
        time.time = lambda: real() + {step} * os.path.exists({str(tmp_path / "set")!r})""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    lecture = await room.start_lecture()
    async with host_in(room) as host, attending(host, room):
        (tmp_path / "set").touch()
        first = window_now(lecture) + 1
        assert (await until_received(room, lecture, first + 1))[-2:] == [first, first + 1]
    assert not [entry for entry in stored(room, Store.entries_before, None) if entry.outcome != "confirmed"]


async def test_a_site_on_the_wrong_database_removes_nobody_and_erases_nothing(room):
    relay, lecture = Relay(room.site), await room.start_lecture()
    async with serving(relay.app) as address, open_classroom() as wrong:
        await already_enrolled(room._replace(site=address))
        async with host_in(room) as host, attending(host, room) as statuses:
            relay.site, first = wrong.site, window_now(lecture) + 1
            await eventually(lambda: statuses[-1].waiting >= 2)
            assert (statuses[-1].state, statuses[-1].problem.code) == ("attentive", "wrong_site")
            relay.site = room.site
            assert first in await until_received(room, lecture, first)
            await eventually(lambda: statuses[-1].problem is None)
    assert stored(room).templates and list(room.folder.glob("*.key"))


async def test_offline_it_says_so_and_stops_at_the_planned_end(room, relayed):
    lecture = await room.start_lecture()
    await room.database.run(lectures.move_end, lecture, int(time.time()) + 25)
    async with host_in(room) as host, attending(host, room) as statuses:
        relayed.fault = "down"
        assert await eventually(lambda: statuses[-1].offline_until) == pytest.approx(lecture.ends, abs=2)
        await eventually(lambda: statuses[-1].activity == "not_counted")
        relayed.fault = None
        await eventually(lambda: (statuses[-1].activity, statuses[-1].waiting) == ("no_lecture", 0))
    assert {entry.outcome for entry in stored(room, Store.entries_before, None)} == {"confirmed"}


async def test_arriving_with_the_site_down_is_not_called_no_lecture(room, relayed):
    await room.start_lecture()
    relayed.fault = "down"
    async with host_in(room) as host, attending(host, room, None) as statuses:
        await eventually(lambda: statuses[-1].activity == "not_counted")
        assert (statuses[-1].problem.code, statuses[-1].waiting) == ("unreachable", 0)
        relayed.fault = None
        await eventually(lambda: statuses[-1].state == "attentive")
    assert "no_lecture" not in {each.activity for each in statuses}


async def test_the_systems_proxy_and_certificates_are_used(room, tmp_path, monkeypatch):
    """`site.example` exists only behind the proxy, with a certificate from the institution's own authority."""
    authority, context, tunnelled = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("site.example").configure_cert(context)
    runner = web.AppRunner(Relay(room.site).app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()

    async def copy(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while chunk := await reader.read(65536):
                writer.write(chunk)

    async def tunnel(reader, writer):
        tunnelled.append((await reader.readuntil(b"\r\n\r\n")).split()[:2])
        site_reader, site_writer = await asyncio.open_connection(*runner.addresses[0])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(reader, site_writer), copy(site_reader, writer))

    link = f"https://site.example/join/{room.course.code}"
    async with await asyncio.start_server(tunnel, "127.0.0.1") as proxy:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("HEEDFUL_HOME", str(room.folder))
        assert "does not trust the certificate" in (await asyncio.to_thread(heedful, "doctor", link)).stdout
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        async with host_in(room) as host:
            assert isinstance(await done(host, messages.Join(link, "Student", "by_student", True, True)), messages.Done)
        report = (await asyncio.to_thread(heedful, "doctor")).stdout
    await runner.cleanup()
    assert "ok    Site of Demo course: https://site.example answers, through the proxy" in report
    assert {tuple(each) for each in tunnelled} == {(b"CONNECT", b"site.example:443")}
