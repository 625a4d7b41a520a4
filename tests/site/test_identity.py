"""Enrolments, a teacher's confirmation, and verdicts on the attendance sheet."""

import re

import pytest

from heedful_site.storage.database import sql

from .people import BOTH_SIGNALS, Course

ALL_SIGNALS = BOTH_SIGNALS | {"identity": "on"}


async def with_identity(site, sharing="class_totals"):
    course = await Course.make(site, sharing)
    await course.teacher.post("/operator/policy", retention_days=180, **ALL_SIGNALS)
    await course.teacher.post(f"{course.home}/settings", **course.fields, **ALL_SIGNALS, open="on")
    await site.database.run(sql, "UPDATE lectures SET started = started - 600")
    (course.lecture,) = await site.rows("lectures")
    return course


def enrol(course, computer, name, **options):
    body = b'{"enrolment":%s}' % (b'"%s"' % name.encode() if name else b"null")
    return course.send(computer, body, kind="enrolment", **options)


async def waiting(course):
    return re.findall(r'name="enrolment" value="(\w+)"', (await course.teacher.get(f"{course.path}/attendance")).html)


async def confirm_all(course):
    for enrolment in await waiting(course):
        assert (await course.teacher.post(f"{course.path}/confirm", enrolment=enrolment)).status == 200


async def verdicts(course):
    return {name: row["Identity"] for name, row in (await course.sheet()).items()}


async def test_identity_is_off_until_the_course_turns_it_on(site):
    course = await Course.make(site, "by_student")
    await course.teacher.post("/operator/policy", retention_days=180, **ALL_SIGNALS)
    assert re.search(r'name="identity"\s*>', (await course.teacher.get("/")).html)
    computer = await course.join("A")
    await enrol(course, computer, "first")
    await course.send(computer, course.summary(0, 80, identity="not_verified"))
    assert "identity" not in (await course.status())["signals"] and "Identity" not in (await course.sheet())["A"]
    assert not await site.rows("verdicts") and (await site.rows("summaries"))[0]["identity"] == "unknown"


@pytest.mark.parametrize("sharing", ["class_totals", "by_student"])
async def test_only_a_confirmed_enrolment_gives_a_verdict(site, sharing):
    course = await with_identity(site, sharing)
    own, swapped, declined = [await course.join(name) for name in ("Own", "Swapped", "Declined")]
    for computer in (own, swapped):
        assert await enrol(course, computer, "first") == (201, None)
    for computer in (own, swapped, declined):
        await course.send(computer, course.summary(0, 80, identity="verified"))
    await course.send(swapped, course.summary(1, 80, identity="not_verified"))
    await course.send(swapped, course.summary(2, 80, identity="verified"))
    assert set((await verdicts(course)).values()) == {"unknown"}
    await confirm_all(course)
    await enrol(course, own, "first")  # sent again, since its answer was lost
    assert await verdicts(course) == {"Own": "verified", "Swapped": "not verified", "Declined": "unknown"}
    assert {row["Status"] for row in (await course.sheet()).values()} == {"attended"} and not await waiting(course)
    assert "not verified In 1 min; verified at other times" in (await course.host.get(swapped.page)).text
    exported = (await course.host.get(f"{own.page}/export.json")).json
    assert exported["lectures"][0]["identity"]["verdict"] == "verified" and exported["enrolments"][0]["confirmed_by"]
    await course.host.post(f"{own.page}/erase")
    assert len(await site.rows("enrolments")) == len(await site.rows("verdicts")) == 1


async def test_enrolling_again_needs_confirming_again(site):
    course = await with_identity(site)
    computer = await course.join("A")
    await enrol(course, computer, "first")
    await confirm_all(course)
    await enrol(course, computer, "second")
    (seen_by_the_teacher,) = await waiting(course)
    await course.send(computer, course.summary(0, 80, identity="verified"))
    await enrol(course, computer, "third")
    stale = await course.teacher.post(f"{course.path}/confirm", enrolment=seen_by_the_teacher)
    assert "replaced or erased" in stale.text
    await confirm_all(course)
    assert await verdicts(course) == {"A": "unknown"}

    await course.send(computer, course.summary(1, 80, identity="verified"))
    await enrol(course, computer, None)
    assert await verdicts(course) == {"A": "verified"}  # what it vouched for stands
    (enrolment,) = await site.rows("enrolments")
    await course.teacher.post(f"{await course.student('A')}/unconfirm", enrolment=enrolment["id"])
    assert await verdicts(course) == {"A": "unknown"} and not await waiting(course)


async def test_an_enrolment_is_its_own_computers_and_its_own_teachers(site):
    course = await with_identity(site)
    computer = await course.join("A")
    assert await enrol(course, computer, "first", signed=b"other") == (403, "forged")
    assert (await course.send(computer, b'{"enrolment":"a","numbers":[1]}', kind="enrolment"))[1] == "malformed"
    await enrol(course, computer, "first")
    other = await Course.make(site, teacher=await site.teacher("other@example.org"))
    assert (await other.teacher.post(f"{other.path}/confirm", enrolment=(await waiting(course))[0])).status == 404
    assert await waiting(course)


async def test_a_course_tells_its_last_day(site):
    course = await with_identity(site)

    def set_last_day(day):
        fields = course.fields | {"time_zone": "Asia/Tokyo", "last_day": day}
        return course.teacher.post(f"{course.home}/settings", **fields, **ALL_SIGNALS)

    assert "year-month-day" in (await set_last_day("1/2/2100")).text
    assert "Check its year" in (await set_last_day("9999-12-31")).text
    await set_last_day("2099-12-31")
    assert (await course.status())["ends"] == 4102412400
