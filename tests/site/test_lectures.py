"""Summaries, the live page and what the teacher does from it."""

import asyncio
import json
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from heedful_site import drift
from heedful_site.storage import courses, schedule
from heedful_site.tally import Point

from .people import Course


async def test_by_student_shows_each_student_and_the_counts(site, clock):
    course = await Course.make(site, "by_student")
    assert "No data yet" in (await course.page()).text
    for name, score, state in [("<script>A", 91, "attentive"), ("B", 71, "drowsy"), ("C", None, "nobody")]:
        assert await course.send(await course.join(name), course.summary(0, score, state, lost=name == "B")) == (
            201,
            None,
        )
    page = await course.page()
    assert all(words in page.text for words in ("Attentive · 91", "Drowsy · 71 · Lost", "C Away", "3 of 3"))
    figures = ("score", "attentive", "distracted", "drowsy", "away", "unknown", "lost")
    assert [page.value(f"class-{name}") for name in figures] == ["81", "1", "0", "1", "1", "0", "1"]
    assert "<script>A" not in page.html and "<b>Logic" not in page.html
    clock(10)
    for name in "DE":
        await course.send(await course.join(name), course.summary(1, None, "nobody"))
    page = await course.page()
    assert [page.value(f"class-{name}") for name in figures] == ["–", "0", "0", "0", "2", "0", "1"]
    clock(80)
    page = await course.page()
    assert page.text.count("No data") == 5 and page.value("class-score") == "–"


async def test_forged_repeated_and_malformed_summaries_count_for_nothing(site, clock):
    course = await Course.make(site, "by_student")
    student, other, good = await course.join("One"), await course.join("Two"), course.summary(0, 50)
    assert await course.send(student._replace(key=other.key), good) == (403, "forged")
    assert await course.send(student, course.summary(0, 100), signed=good) == (403, "forged")
    assert (await course.host.request("POST", f"/api/students/{student.id}/summaries", data=good)).status == 403
    assert (
        await course.host.request(
            "POST", f"/api/students/{student.id}/summaries", headers={"Heedful-Signature": "YQ=="}
        )
    ).status == 403
    assert await course.send(other._replace(id="stranger"), good) == (404, "no_student")
    for body in (
        good[:-5],
        b"[" * 9000,
        course.summary(0, 101),
        course.summary(0, 50, note="free text"),
        course.summary(0, 50, start=10**30),
        course.summary(0, 50, lecture="\0"),
        course.summary(0, 50, seconds={"attentive": 10, "drowsy": 10}),
    ):
        assert await course.send(student, body) == (400, "malformed")
    assert await course.send(student, b" " * 70_000) == (413, "oversized")
    assert await course.send(student, course.summary(9, 50)) == (422, "outside_lecture")
    elsewhere = await Course.make(site, "by_student", teacher=course.teacher)
    assert await course.send(student, elsewhere.summary(0, 50)) == (404, "outside_lecture")

    laptop = await course.join("One", student.page.rpartition("/")[2])
    results = await asyncio.gather(*(course.send(each, good) for each in [student, laptop] * 3))
    assert sorted(results) == [(201, None)] + [(409, "repeated")] * 5
    assert [(row["reporting"], row["score"]) for row in await site.rows("windows")] == [(1, 50)]

    await course.teacher.post(f"{course.path}/end")
    clock(100)
    assert await course.send(other, good) == (201, None)  # late, from an outbox
    assert await course.send(other, course.summary(5, 50)) == (422, "outside_lecture")
    assert (429, "too_many") in await asyncio.gather(*(course.send(other, good) for _ in range(101)))


async def test_a_break_judges_nothing_and_costs_no_attendance(site, clock):
    course = await Course.make(site, "by_student")
    student = await course.join("One")
    await course.send(student, course.summary(0, 90))
    clock(10)
    assert "nobody is being judged" in (await course.teacher.post(f"{course.path}/break")).text
    await course.send(student, course.summary(1, 5, "distracted"))
    assert course.answer.json["on_break"] and (await course.status())["on_break"]
    clock(290)
    await course.teacher.post(f"{course.path}/break", resume="")
    await course.send(student, course.summary(30, 80))
    assert not course.answer.json["on_break"]
    assert sorted(row["score"] for row in await site.rows("summaries")) == [80, 90]
    assert (await course.sheet())["One"]["Minutes"] == "6"


@pytest.mark.parametrize("sharing", ["class_totals", "by_student"])
async def test_a_nudge_goes_to_all_or_by_student_to_one(site, clock, sharing):
    course = await Course.make(site, sharing)
    students, chosen = [await course.join("One"), await course.join("Two")], await course.student("One")

    async def nudges(sequence):
        heard = []
        for student in students:
            await course.send(student, course.summary(sequence, 90))
            heard.append(course.answer.json["nudge"] and course.answer.json["nudge"]["personal"])
        return heard

    assert "Nudge sent" in (await course.teacher.post(f"{course.path}/nudge")).text
    assert (await course.teacher.post(f"{course.path}/nudge")).status == 429
    assert await nudges(0) == [False, False]
    clock(40)
    await course.teacher.post(f"{course.path}/nudge", student=chosen.rpartition("/")[2])
    assert await nudges(4) == [True if sharing == "by_student" else None, None]


async def test_an_alert_with_no_drowsy_time_is_called_tired(site):
    course = await Course.make(site, "by_student")
    await course.send(await course.join("A"), course.summary(0, 88, fatigue_alert=True))
    page = await course.page()
    assert "Tired · 88" in page.text and "1 tired or drowsy" in page.text


async def test_one_alert_then_a_timeline_with_markers(site, clock):
    course = await Course.make(site, "by_student", time_zone="Asia/Kolkata")
    student = await course.join("One")
    for sequence in range(24):
        clock(10)
        if sequence == 5:
            await course.teacher.post(f"{course.path}/marks", text="=started <recursion>")
        await course.send(student, course.summary(sequence, 40 if 6 <= sequence < 18 else 90))
        if sequence in (10, 11, 17, 23):
            assert (await course.page()).text.count("has been drifting") == (sequence in (11, 17))
    review = await course.teacher.post(f"{course.path}/end")
    assert "Drifted from minute 1 to 3, after “=started <recursion>”" in review.text
    rows = (await course.teacher.get(f"{course.path}/timeline.csv")).table
    assert [rows[6][name] for name in ("Attention", "Class", "Marker")] == ["40", "drifted", "'=started <recursion>"]
    assert rows[0]["Time"] == f"{datetime.fromtimestamp(course.lecture['started'], ZoneInfo('Asia/Kolkata')):%F %T}"
    assert (await course.teacher.post(f"{course.path}/marks", text="late")).status == 409
    assert " 1 65 0% 0 " in (await course.teacher.get(f"{course.home}/term")).text


def test_a_brief_recovery_does_not_make_a_second_stretch():
    scores = [90] * 30 + [70] * 8 + [90] * 2 + [70] * 8 + [90] * 9 + [20] * 5
    curve = [Point(at, 9, score=score, seen=8, drowsy=2 * (at > 50)) for at, score in enumerate(scores)]
    assert drift.stretches(curve) == [("drifted", 30, 48), ("tired", 51, 62)]


async def test_the_live_page_is_pushed_and_ends_with_the_teachers_access(site):
    course = await Course.make(site, "by_student")
    async with course.teacher.http.get(f"{site.url}{course.path}/live") as stream:
        events = (json.loads(line[5:]) async for line in stream.content if line.startswith(b"data:"))
        assert (await anext(events))["counted"] == 0
        await course.send(await course.join("One"), course.summary(0, 77))
        assert "Attentive · 77" in (await anext(events))["parts"]["tiles"]
        await course.teacher.post("/sign-out")
        await course.send(await course.join("Two"), course.summary(0, 33))
        assert [event async for event in events] == []


async def test_lectures_end_by_themselves_unless_extended(site, clock):
    course = await Course.make(site, live=False)
    await course.start(minutes=20)
    await course.teacher.post(f"{course.path}/extend")
    clock(34 * 60)
    assert (await course.status())["lecture"]
    clock(60)
    assert not (await course.status())["lecture"] and "has ended" in (await course.page()).text


async def test_a_weekly_time_starts_one_lecture_however_many_processes_look(site, clock):
    course, zone = await Course.make(site, live=False, time_zone="Pacific/Auckland"), ZoneInfo("Pacific/Auckland")
    now = (await course.status())["now"]
    soon = datetime.fromtimestamp(now // 60 * 60 + 3600, zone)
    slot = {"weekday": soon.weekday(), "time": f"{soon:%H:%M}", "minutes": 50}
    assert "later last day" in (await course.teacher.post(f"{course.home}/slots", **slot, last_day="2020-01-01")).text
    await course.teacher.post(f"{course.home}/slots", **slot, last_day=soon.date().isoformat())
    for wait, held in [(soon.timestamp() - now - 1, 0), (11, 1), (50 * 60, 1), (7 * 86_400 - 3000, 1)]:
        clock(wait)
        await asyncio.gather(*(site.database.run(schedule.start_due) for _ in range(3)))
        assert len(await site.rows("lectures")) == held
    (lecture,) = await site.rows("lectures")
    assert 0 <= lecture["started"] - soon.timestamp() < 10 and lecture["ends"] == soon.timestamp() + 3000


def test_a_weekly_time_follows_the_wall_clock_into_summer_time():
    course = courses.Course("", "", "class_totals", "", "", "", "Europe/Paris", True)
    slot = schedule.Slot("", "", 0, 600, 90, date(2027, 6, 1).isoformat(), None)
    winter = schedule.next_start(slot, course, datetime.fromisoformat("2027-03-21T12:00Z").timestamp())
    assert winter == datetime.fromisoformat("2027-03-22T09:00Z").timestamp()
    assert schedule.next_start(slot, course, winter) == datetime.fromisoformat("2027-03-29T08:00Z").timestamp()


@pytest.mark.parametrize("meeting", ["javascript://alert(1)", "http://meet.example/a", "two words"])
async def test_a_bad_meeting_address_is_explained_and_the_form_kept(site, meeting):
    reply = await (await site.teacher()).post("/courses", name="Logic", meeting=meeting)
    assert reply.status == 400 and "should look like" in reply.text and 'value="Logic"' in reply.html
