"""Class totals, the signal switches, retention and erasure."""

import asyncio
import logging
import re

import pytest
import sqlalchemy
from hypothesis import given
from hypothesis import strategies as st

from heedful_contract import StateSeconds, Summary
from heedful_site import anonymity, tally
from heedful_site.storage import personal_data

from .people import BOTH_SIGNALS, Course

DAY = 86_400


async def everything_stored(site):
    tables = await site.database.read(lambda db: sqlalchemy.inspect(db).get_table_names())
    return {table: await site.rows(table) for table in tables}


async def test_the_teacher_cannot_work_out_who_joins_pauses_or_leaves(site, clock):
    """The teacher sees two lectures in which Ann's score is as different as can be, and cannot tell them apart.

    In each, Ben has the other score. Whenever Ann alone comes or goes, subtraction would give hers away.
    """
    course = await Course.make(site, live=False)
    steady = [await course.join(f"Student {number}") for number in range(5)]
    ann, ben = await course.join("Ann"), await course.join("Ben")
    story = [[], [], [ann], [ann], [ann], [ann, ben], [ann, ben], [ann, ben], [], [ben], [ben], [ann], [], []]
    seen = []
    for asleep in (ann, ben):
        await course.start()
        views = []
        for sequence, others in enumerate(story):
            clock(4 if sequence else 10)
            states = {each.id: (0, "drowsy") if each is asleep else (100, "attentive") for each in others}
            for together in (others, steady):
                summaries = [course.summary(sequence, *states.get(each.id, (68,))) for each in together]
                await asyncio.gather(*map(course.send, together, summaries))
            clock(6)
            page = await course.page()
            views.append(
                (re.findall(r'id="class-\w+">([^<]*)|class="\w+" d="([^"]*)', page.html), page.value("class-score"))
            )
        await course.teacher.post(f"{course.path}/end")
        rows = (await course.teacher.get(f"{course.path}/timeline.csv")).table
        seen.append((views, [list(row.values())[1:] for row in rows]))
    assert seen[0] == seen[1]
    assert [score for _, score in seen[0][0]].count("60") >= 10  # and not because nothing is shown


@given(st.lists(st.sets(st.integers(0, 11), min_size=3), max_size=25))
def test_no_two_groups_that_are_shown_differ_by_one_student(windows):
    groups, shown = tally.Groups(), []
    for sequence, seats in enumerate(windows):
        sums, point = tally.Tally(), tally.Point(sequence)
        for seat in seats:
            summary = Summary("a", sequence, 0, 9 * seat, StateSeconds(attentive=10), False, "unknown", False)
            tally.add_secretly(sums, point, groups, 1 << seat, summary)
        tally.settle(sums, point, groups)
        if point.score is not None:
            shown.append(group := groups.scored.shown[-1][0])
            members = [seat for seat in range(12) if group >> seat & 1]
            assert len(members) >= 5 and point.score == anonymity.coarse_score(9 * sum(members), len(members))
    assert all((first ^ second).bit_count() != 1 for first in shown for second in shown)


def test_in_a_larger_class_one_who_comes_or_goes_leaves_no_gap():
    groups, summary = tally.Groups(), Summary("a", 0, 0, 80, StateSeconds(attentive=10), False, "unknown", False)
    for sequence, size in enumerate([20, 20, 21, 21, 21]):
        sums, point = tally.Tally(), tally.Point(sequence)
        for seat in range(size):
            tally.add_secretly(sums, point, groups, 1 << seat, summary)
        tally.settle(sums, point, groups)
        assert point.score == 80


def test_a_count_is_never_exact():
    for size in range(5, 60):
        for count in range(size + 1):
            low, high = anonymity.count_range(count, size)
            assert low <= count <= high <= size and low < high and anonymity.count_range(low, size) == (low, high)


async def test_no_table_or_log_keeps_a_score_beside_a_student(site, clock, caplog):
    caplog.set_level(logging.INFO, "heedful_site")
    course = await Course.make(site)
    students = [await course.join(f"Student {number}") for number in range(6)]
    clock(20)
    await course.send(students[0], course.summary(0, 37, "drowsy", lost=True))  # alone
    await asyncio.gather(*(course.send(each, course.summary(1, 77)) for each in students[:5]))
    clock(6)
    assert (await course.page()).value("class-score") == "80"
    await course.send(students[5], course.summary(1, 37))  # late
    stored = await everything_stored(site)
    assert not stored["summaries"] and not caplog.text
    assert {row[name] for row in stored["attendance"] for name in ("state", "score", "score_sum", "lost_in")} == {None}
    assert not any(b"score" in (row["tally"] or b"") for row in stored["windows"])
    clock(6)
    await course.page()
    points = sorted(
        (row["reporting"], row["score"], row["drowsy"], row["lost"], row["tally"]) for row in await site.rows("windows")
    )
    assert points == [(1, None, None, 0, None), (6, 80, 0, 0, None)]


async def test_a_small_seminar_is_told_why_and_what_it_can_do(site):
    course = await Course.make(site)
    assert "Class totals need 5 students" in (page := await course.page()).text and "shares by student" in page.text


async def test_a_new_site_allows_nothing_until_its_operator_is_asked(site):
    operator = await site.teacher(operator=True)
    assert "In the EU, leave attention off" in (await operator.get("/")).text
    assert (await (await Course.make(site, teacher=await site.teacher("other@example.org"))).status())["signals"] == []


@pytest.mark.parametrize("switched_by", ["operator", "course"])
async def test_a_signal_that_is_off_is_not_asked_for_and_not_kept(site, switched_by):
    course = await Course.make(site, "by_student")
    path, fields = (
        ("/operator/policy", {"retention_days": 9})
        if switched_by == "operator"
        else (f"{course.home}/settings", course.fields | {"open": ""})
    )
    for kept, expected in [("fatigue", (None, 0, 6, 4, True)), ("attention", (55, 6, 4, 0, False))]:
        await course.teacher.post(path, **fields, **{kept: "on"})
        summary = course.summary(0, 55, seconds={"attentive": 6, "drowsy": 4}, fatigue_alert=True)
        await course.send(student := await course.join(kept), summary)
        assert course.answer.json["signals"] == [kept]
        (stored,) = (await course.host.get(f"{student.page}/export.json")).json["lectures"][0]["summaries"]
        seconds = (stored["seconds"][state] for state in ("attentive", "present", "drowsy"))
        assert (stored["score"], *seconds, stored["fatigue_alert"]) == expected


async def test_a_student_exports_and_erases_all_of_their_data(site):
    course = await Course.make(site, "by_student")
    student, other = await course.join("Erased Person"), await course.join("Other")
    await course.send(student, course.summary(0, 37))
    own_id = (await course.student("Erased Person")).rpartition("/")[2]
    await course.teacher.post(f"{course.path}/attendance/{own_id}", status="excused", reason="Ill")
    exported = (await course.host.get(f"{student.page}/export.json")).json
    (lecture,) = exported["lectures"]
    assert (exported["name"], lecture["summaries"][0]["score"], lecture["corrections"][0]["reason"]) == (
        "Erased Person",
        37,
        "Ill",
    )
    assert "Erased" not in (await course.host.get(f"{other.page}/export.json")).html

    assert "has been erased" in (await course.host.post(f"{student.page}/erase")).text
    stored = await everything_stored(site)
    assert not re.search(f"Erased|{own_id}|{student.id}", repr(stored))
    assert [(row["score"], row["tally"]) for row in stored["windows"]] == [(None, None)]
    assert (await course.host.get(student.page)).status == 404
    assert await course.send(student, course.summary(0, 37)) == (404, "no_student")


async def test_lectures_and_then_students_expire(site, clock):
    course = await Course.make(site, "by_student")
    await course.teacher.post("/operator/policy", retention_days=3, **BOTH_SIGNALS)
    gone, kept = await course.join("Gone"), await course.join("Kept")
    await course.send(gone, course.summary(0, 50))
    clock(2 * DAY)
    await course.start()
    await course.send(kept, course.summary(0, 60))
    both = ["Gone", "Kept"]
    for wait, names, scores in [
        (0, both, [50, 60]),
        (1.5 * DAY, both, [60]),
        (87 * DAY, ["Kept"], []),
        (2 * DAY, [], []),
    ]:
        clock(wait)
        while await site.database.run(personal_data.expire_some):
            pass
        assert sorted(row["name"] for row in await site.rows("students")) == names
        assert sorted(row["score"] for row in await site.rows("summaries")) == scores
    assert not await site.rows("windows") and "erased 3 days after" in (await course.host.get("/privacy")).text
