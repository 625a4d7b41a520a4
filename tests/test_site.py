"""The course site over HTTP, on a real database."""

import asyncio
import base64
import contextlib
import re
import sys
import time

import aiohttp
import msgspec
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from heedful.contract import Joining, StateSeconds, Summary
from heedful_site import anonymity
from heedful_site.app import create_app
from heedful_site.storage import accounts, totals
from heedful_site.storage.database import Database, sql
from heedful_site.web.context import DATABASE

from .helpers import heedful

PASSWORD = "a long password"


@pytest.fixture
async def site(tmp_path, aiohttp_client):
    with contextlib.closing(Database(str(tmp_path / "site.sqlite3"))) as database:
        client = await aiohttp_client(create_app(database))
        yield client
        await client.close()


@pytest.fixture
def clock(monkeypatch):
    """Moves the site's time on."""
    real_time, ahead = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real_time() + sum(ahead))
    return ahead.append


async def become_teacher(site, email="teacher@example.org"):
    token = await site.app[DATABASE].run(accounts.invite, None)
    assert (await site.post(f"/welcome/{token}", data={"email": email, "password": PASSWORD})).url.path == "/"
    return token


async def submit(site, path, **fields):
    token = re.search(r'name="form_token" value="(\w+)"', await (await site.get("/")).text())[1]
    return await site.post(path, data={"form_token": token, **fields})


class Lecture:
    @classmethod
    async def start(cls, site, sharing):
        self = cls()
        await become_teacher(site)
        course = await submit(site, "/courses", name="<b>Logic</b>", meeting="meet.example/abc", sharing=sharing)
        self.site, self.sharing, self.course = site, sharing, course.url.path
        self.code = re.search(r"/join/(\w+)", await course.text())[1]
        self.path = (await submit(site, f"{self.course}/lectures")).url.path
        self.lecture = (await (await site.get(f"/api/courses/{self.code}")).json())["lecture"]
        return self

    async def join(self, name):
        key = Ed25519PrivateKey.generate()
        body = msgspec.json.encode(Joining(name, key.public_key().public_bytes_raw(), self.sharing))
        return (await (await self.site.post(f"/api/courses/{self.code}/students", data=body)).json())["student"], key

    def summary(self, sequence, score, alert=False, **changes):
        seconds = StateSeconds(drowsy=10) if alert else StateSeconds(attentive=10)
        summary = Summary(
            self.lecture["id"],
            sequence,
            self.lecture["started"] + 10 * sequence,
            score,
            seconds,
            alert,
            "unknown",
            False,
        )
        return msgspec.json.encode(msgspec.to_builtins(summary) | changes)

    async def send(self, student, body, signed=None):
        signature = base64.b64encode(student[1].sign(signed or body)).decode()
        reply = await self.site.post(
            f"/api/students/{student[0]}/summaries", data=body, headers={"Heedful-Signature": signature}
        )
        return reply.status, (await reply.json()).get("code")

    async def page(self):
        await self.site.app[DATABASE].run(totals.seal_windows, time.time())
        return await (await self.site.get(self.path)).text()

    async def shown(self, figure="score"):
        digits = re.search(rf'id="class-{figure}">(\d*)', await self.page())[1]
        return int(digits) if digits else None

    async def rows(self, table):
        return await self.site.app[DATABASE].run(lambda db: sql(db, f"SELECT * FROM {table}").mappings().all())


async def test_by_student_shows_each_student_and_fatigue(site, clock):
    lecture = await Lecture.start(site, "by_student")
    assert "No data yet" in await lecture.page()
    first, second = await lecture.join("<script>First"), await lecture.join("Second")
    assert await lecture.send(first, lecture.summary(0, 91)) == (201, None)
    await lecture.send(second, lecture.summary(0, 71, alert=True))
    page = await lecture.page()
    assert "Attentive · 91" in page and "Drowsy · 71" in page and "2 of 2" in page
    assert (await lecture.shown(), await lecture.shown("tired")) == (81, 50)
    assert "<script>First" not in page and "<b>" not in page
    clock(60)
    assert (await lecture.page()).count("No data") == 2 and await lecture.shown() is None


async def test_forged_repeated_and_malformed_summaries_count_for_nothing(site, clock):
    lecture = await Lecture.start(site, "by_student")
    student, other, good = await lecture.join("One"), await lecture.join("Two"), lecture.summary(0, 50)
    assert await lecture.send((student[0], other[1]), good) == (403, "forged")
    assert await lecture.send(student, lecture.summary(0, 100), signed=good) == (403, "forged")
    assert (await site.post(f"/api/students/{student[0]}/summaries", data=good)).status == 403
    assert await lecture.send(("stranger", other[1]), good) == (404, "no_student")
    for body in (
        good[:-5],
        b"[" * 9000,
        lecture.summary(0, 101),
        lecture.summary(0, 50, note="free text"),
        lecture.summary(0, 50, start=10**30),
        lecture.summary(0, 50, seconds={"attentive": 10, "drowsy": 10}),
    ):
        assert await lecture.send(student, body) == (400, "malformed")
    assert await lecture.send(student, b" " * 20_000) == (413, "oversized")
    assert await lecture.send(student, lecture.summary(9, 50)) == (422, "outside_lecture")
    assert await lecture.send(student, lecture.summary(0, 50, lecture="another")) == (404, "outside_lecture")

    results = await asyncio.gather(*(lecture.send(student, good) for _ in range(5)))
    assert sorted(results) == [(201, None)] + [(409, "repeated")] * 4
    assert [(row["reporting"], row["score"]) for row in await lecture.rows("window_sums")] == [(1, 50)]

    await submit(site, f"{lecture.path}/end")
    clock(100)
    assert await lecture.send(other, good) == (201, None)  # late, from an outbox
    assert await lecture.send(other, lecture.summary(5, 50)) == (422, "outside_lecture")


async def test_class_totals_keep_no_students_score_and_show_only_groups(site, clock):
    lecture = await Lecture.start(site, "class_totals")
    students = [await lecture.join(f"Student {number}") for number in range(12)]
    clock(6)

    async def window(sequence, present):
        clock(4)
        for student in present:
            await lecture.send(student, lecture.summary(sequence, 3 if student is students[10] else 83))
        clock(6)
        return await lecture.shown()

    assert await window(0, students[:4]) is None
    assert await window(1, students[:10]) == 80
    assert await window(2, students[:11]) is None  # one came: the difference would be their score
    assert await window(3, students[:11]) == 80  # so they sit out
    assert await window(4, students) is None  # until a second has come
    assert await window(5, students) == 80 and "12 of 12" in await lecture.page()
    assert (await lecture.rows("window_sums"))[5]["scored"] == 12
    assert await window(6, students[1:]) is None
    assert await window(7, students[1:]) is not None  # without a second student, chosen at random
    assert (await lecture.rows("window_sums"))[7]["scored"] == 10

    before = re.search(r'class="attention" d="[^"]+"', await lecture.page())[0]
    await lecture.send(students[10], lecture.summary(1, 3))
    assert before in await lecture.page()  # a late summary does not move what was shown
    assert await lecture.rows("summaries") == []
    assert set((await lecture.rows("receipts"))[0]) == {"lecture", "sequence", "student", "scored", "in_group"}
    assert "Attentive ·" not in await lecture.page()


@given(st.lists(st.sets(st.sampled_from("abcdefghij"), min_size=3)))
def test_groups_shown_in_turn_never_differ_by_one(windows):
    shown, out = set(), set()
    for reporting in windows:
        for _ in range(2):
            group = reporting - out
            if visible := anonymity.may_show(group, shown):
                assert len(group) >= 5 and len(group ^ shown) != 1
                shown = group
            out = anonymity.who_sits_out(reporting, shown)
        assert visible or len(reporting) <= 6  # a steady class gets its curve back


async def test_only_a_courses_own_teacher_gets_in(site):
    lecture = await Lecture.start(site, "by_student")
    pages, forms = (
        [lecture.course, lecture.path, f"{lecture.path}/live"],
        [f"{lecture.course}/lectures", f"{lecture.path}/end"],
    )
    assert [(await site.post(path)).status for path in forms] == [403, 403]  # no form token
    await submit(site, "/sign-out")
    for reply in [await site.get(path) for path in ["/", *pages]] + [
        await site.post(path) for path in ["/courses", *forms]
    ]:
        assert reply.url.path == "/sign-in"
    await become_teacher(site, "other@example.org")
    assert {(await site.get(path)).status for path in pages} | {
        (await submit(site, path)).status for path in forms
    } == {404}


async def test_signing_in(site):
    token = await become_teacher(site)
    assert (await site.get(f"/welcome/{token}")).status == 404
    await submit(site, "/sign-out")

    async def sign_in(password, **options):
        return await site.post("/sign-in", data={"email": " Teacher@Example.org", "password": password}, **options)

    assert (await sign_in("wrong")).status == 403
    assert (await sign_in(PASSWORD, headers={"Sec-Fetch-Site": "cross-site"})).status == 403
    assert (await sign_in(PASSWORD)).url.path == "/"
    assert 429 in [(await sign_in("wrong")).status for _ in range(21)]


@pytest.mark.parametrize("meeting", ["javascript://alert(1)", "http://meet.example/a", "two words", ""])
async def test_a_bad_meeting_address_is_explained_and_the_form_kept(site, meeting):
    await become_teacher(site)
    reply = await submit(site, "/courses", name="Logic", meeting=meeting)
    assert reply.status == 400 and "should look like" in await reply.text() and 'value="Logic"' in await reply.text()


async def test_site_serve_invites_its_first_teacher_and_keeps_its_data(tmp_path):
    url = f"sqlite:///{tmp_path}/site.sqlite3"

    @contextlib.asynccontextmanager
    async def served():
        command = [sys.executable, "-m", "heedful", "site", "serve", "--database", url, "--port", "0"]
        process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        try:
            async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
                yield http, process.stdout
        finally:
            process.terminate()
            assert await process.wait() == 0

    async def link(output):
        return (await output.readline()).decode().split()[-1]

    account = {"email": "teacher@example.org", "password": PASSWORD}
    async with served() as (http, output):
        address, invitation = await link(output), await link(output)
        assert (await http.get(address)).url.path == "/sign-in"
        assert (await http.post(invitation, data=account)).url.path == "/"
    async with served() as (http, output):
        address = await link(output)
        assert (await http.post(f"{address}/sign-in", data=account)).url.path == "/"
        reset = heedful("site", "invite", account["email"], "--database", url, "--public-url", address).stdout.strip()
        await http.post(reset, data=account | {"password": "another password"})
        assert (await http.post(f"{address}/sign-in", data=account)).status == 403


def test_a_file_that_is_not_a_database_is_named(tmp_path):
    (tmp_path / "notes").write_text("my notes" * 100)
    result = heedful("site", "serve", "--database", tmp_path / "notes")
    assert result.returncode == 1 and "cannot be opened: file is not a database" in result.stderr
