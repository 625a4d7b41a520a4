"""Real site processes: first start, several at once, being killed, migrations, and backups."""

import asyncio
import contextlib
import time

import aiohttp
import pytest

from heedful_site.storage import reports, students
from heedful_site.storage.database import Database, insert
from heedful_site.storage.lectures import find
from heedful_site.storage.windows import curve
from tools import site_load

from ..helpers import eventually, heedful
from .people import PASSWORD, Course, Visitor
from .test_privacy import everything_stored


async def test_a_fresh_site_is_claimed_only_by_the_link_on_its_console(database_url):
    async with (
        site_load.running_site(database_url) as site,
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http,
    ):
        visitor, account = Visitor(site.url, http), {"email": "operator@example.org", "password": PASSWORD}
        link = (await site.process.stdout.readline()).decode().split()[-1]
        assert (await visitor.get("/")).path == "/sign-in" and (
            await visitor.post("/welcome/guess", **account)
        ).status == 404
        assert (await visitor.post(link, **account)).path == "/operator"
        assert (await visitor.get(link)).status == 404
        reset = heedful("site", "invite", account["email"], "--database", database_url, "--public-url", site.url)
        await visitor.post(reset.stdout.strip(), **account | {"password": "another password"})
        assert (await visitor.post("/sign-in", **account)).status == 403
        site.process.terminate()
        assert await site.process.wait() == 0
        await site.start()


@pytest.mark.slow
async def test_two_processes_killed_and_without_their_database_count_each_summary_once(database_url, request):
    async with (
        site_load.running_site(database_url) as first,
        site_load.running_site(database_url) as second,
        aiohttp.ClientSession() as http,
    ):
        with contextlib.closing(Database(database_url)) as database:
            classes = await database.run(site_load.enrol_classes, [40, 40], ["class_totals", "by_student"], 30)
            following = asyncio.create_task(site_load.follow(http, second, classes[1]))
            sending = asyncio.create_task(site_load.Hosts(http, [first, second]).attend(classes, range(25)))
            await eventually(lambda: len(classes[0].confirmed) > 100)
            await first.kill()
            if database_url.startswith("postgresql"):
                (server := request.getfixturevalue("postgres_server")).crash()
                try:
                    assert (await Visitor(second.url, http).get("/health")).status == 503
                finally:
                    server.start()
            await first.start()
            await sending

            async def settled():
                return (found := await database.read(site_load.counted))[2] == 0 and found

            assert await eventually(settled) == (2000, 2000, 0)
            await eventually(lambda: classes[1].shown and classes[1].shown[-1][1] == 1000)
            following.cancel()


async def test_a_backup_of_a_running_site_restores_whole_into_either_database(
    site, database_url, postgres_server, tmp_path
):
    course, backup = await Course.make(site, "by_student"), tmp_path / "backup"
    await course.send(await course.join("Zoë"), course.summary(0, 50))
    assert heedful("site", "backup", backup, "--database", database_url).returncode == 0
    assert backup.stat().st_mode & 0o077 == 0
    original = await everything_stored(site)
    for arguments, cause in [(["backup", backup], "exists already"), (["restore", backup], "is in use")]:
        assert cause in heedful("site", *arguments, "--database", database_url).stderr
    other_kind = postgres_server.new_database() if database_url.startswith("sqlite") else str(tmp_path / "new")
    assert heedful("site", "restore", backup, "--database", other_kind).returncode == 0
    with contextlib.closing(Database(other_kind)) as site.database:
        assert await everything_stored(site) == original


async def test_the_first_format_is_carried_over(database_url):
    now, states = (
        int(time.time()) - 100,
        dict.fromkeys(("attentive", "present", "distracted", "drowsy", "nobody", "several", "unknown"), 0),
    )

    def fill(db):
        insert(db, "teachers", id="t", email="t@example.org", password_hash="h")
        insert(db, "courses", id="c", teacher="t", name="Logic", sharing="by_student", meeting="m", code="k")
        insert(
            db, "students", id="s", course="c", name="One", public_key=b"key", agreed_sharing="by_student", agreed_at=1
        )
        insert(db, "lectures", id="l", course="c", meeting="m", started=now, ends=now + 60)
        window = {"lecture": "l", "sequence": 2}
        insert(db, "receipts", **window, student="s", scored=True, in_group=True)
        insert(db, "window_sums", **window, reporting=1, scored=1, score=70, fatigue_alerts=1, lost=0, **states)
        insert(
            db,
            "summaries",
            **window,
            student="s",
            score=70,
            fatigue_alert=True,
            identity="unknown",
            lost=False,
            **states,
        )

    with contextlib.closing(Database(database_url, revision="1")) as old:
        await old.run(fill)
    with contextlib.closing(Database(database_url)) as database:
        lecture = await database.read(find, "c", "l")
        ((student, record),) = await database.read(reports.sheet, lecture)
        (point,) = await database.read(curve, lecture)
        assert (record.joined, record.left, point.score, point.tired_percent) == (now + 20, now + 30, 70, 100)
        assert [each["id"] for each in await database.read(students.devices_of, student)] == ["s"]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("notes", "file is not a database"),
        ("mysql://host/name", "should be like"),
        ("postgresql://u:secret@/d?host=/none", "cannot be opened"),
    ],
)
def test_a_database_that_cannot_be_used_is_named(tmp_path, address, cause):
    (tmp_path / "notes").write_text("my notes" * 100)
    result = heedful("site", "serve", "--database", address, cwd=tmp_path)
    assert result.returncode == 1 and cause in result.stderr and "secret" not in result.stderr
