"""Talking to a site, as stories with a made-up clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from heedful.errors import SiteError
from heedful.student import outbox, targets
from heedful.student.courses import Course
from heedful.student.site_link import LinkState, SiteLink
from heedful.student.targets import Page
from heedful_contract import CourseStatus, Lecture

MEETING = "https://meet.example/logic"
COURSE = Course("device", "https://site", "code", "Logic", "class_totals", MEETING, b"")
CALL = Page(1, MEETING)
START = 1_000_000
DOWN = SiteError("down")


class Clock:
    def __init__(self):
        self.seconds, self.error = 0, 0

    def wall(self):
        return START + self.seconds + self.error

    def steady(self):
        return self.seconds


def status(clock, minutes=120, **changes):
    lecture = Lecture("lecture", START, MEETING, START + 60 * minutes)
    return replace(
        CourseStatus("Logic", "class_totals", MEETING, (), lecture, False, None, START + clock.seconds), **changes
    )


def in_lecture(minutes=120):
    link = SiteLink(COURSE, clock := Clock())
    link.set_in_call(True)
    link.heard(status(clock, minutes))
    return link, clock


def why(link, page=CALL):
    if targets.choose_target([page], [link], None):
        return "watching"
    idleness, problem = targets.why_idle([page], [link])
    return problem.code if problem else idleness


@pytest.mark.parametrize(("planned", "watched"), [(6, 6), (120, 30)])
def test_offline_it_watches_until_the_planned_end_or_for_half_an_hour(planned, watched):
    link, clock = in_lecture(planned)
    link.failed(DOWN)
    clock.seconds = 60 * watched - 1
    assert (why(link), link.state, link.watch_until) == ("watching", LinkState.OFFLINE, START + 60 * watched)
    clock.seconds += 2
    assert why(link) == "unreachable"


@pytest.mark.parametrize("step", [600, -600, 86_400])
def test_setting_the_computers_clock_changes_nothing_even_across_a_restart(step):
    link, clock = in_lecture()
    clock.seconds, clock.error = 20, step
    link.failed(DOWN)
    restarted = SiteLink(COURSE._replace(last_heard=link.to_keep()), clock)
    restarted.set_in_call(True)
    restarted.failed(DOWN)
    assert [(each.site_time, each.watch_until, why(each)) for each in (link, restarted)] == [
        (START + 20, START + 1800, "watching")
    ] * 2


def test_a_site_that_is_down_is_not_taken_for_no_lecture():
    link = SiteLink(COURSE, clock := Clock())
    link.set_in_call(True)
    assert why(link) == "connecting"
    link.failed(DOWN)
    assert why(link) == "unreachable"
    link.heard(status(clock, lecture=None))
    link.caught_up()
    assert (why(link), link.problem) == ("no_lecture", None)


def test_after_sleep_nothing_is_watched_until_the_site_has_been_asked():
    link, clock = in_lecture()
    clock.seconds = 600
    link.set_in_call(True)
    assert (why(link), link.should_ask) == ("connecting", True)


def test_a_break_that_cannot_be_heard_to_end_is_a_warning():
    link, clock = in_lecture()
    link.heard(status(clock, on_break=True))
    assert why(link) == "on_break"
    link.failed(DOWN)
    assert why(link) == "unreachable"


def test_a_claim_runs_out_unless_its_camera_stays_on():
    link, clock = in_lecture()
    breakout = Page(2, f"{MEETING}-group", tab=7)
    claim = next(targets.live_calls([breakout], [link])).claim()
    for clock.seconds in range(60):
        claim = targets.renewed_claim([breakout], [link], claim) or claim
    assert targets.choose_target([breakout], [link], claim)
    clock.seconds += targets.CLAIM_SECONDS + 1
    assert not targets.renewed_claim([breakout], [link], claim) and not targets.choose_target([breakout], [link], claim)


EVENTS = ["camera on", "camera off", "live", "over", "widened", "down", "wrong_site", "no_student", "caught up"]


@given(st.lists(st.tuples(st.floats(0, 900), st.sampled_from(EVENTS)), max_size=30))
def test_it_watches_only_with_a_camera_a_recent_word_and_consent(story):
    link, in_call, last_word, word_at, removed = SiteLink(COURSE, clock := Clock()), False, None, 0, False
    for wait, event in story:
        clock.seconds += wait
        if event.startswith("camera"):
            link.set_in_call(in_call := event == "camera on")
        elif event in ("live", "over", "widened"):
            changes = {"over": {"lecture": None}, "widened": {"sharing": "by_student"}}.get(event, {})
            link.heard(status(clock, **changes))
            link.course = COURSE._replace(last_heard=link.to_keep())
            last_word, word_at = event, clock.seconds
        elif event == "caught up":
            link.caught_up()
        else:
            link.failed(SiteError(event, event))
            removed |= event == "no_student"
        assert (link.state is LinkState.REMOVED) == removed
        assert (link.state in (LinkState.OFFLINE, LinkState.WIDENED, LinkState.REMOVED)) <= bool(link.problem)
        assert not link.should_ask or in_call
        if link.lecture:
            assert in_call and last_word == "live" and clock.seconds - word_at < 1800.01 and not removed


@given(st.lists(st.sampled_from(["draft", "summaries", "enrolment"]), max_size=8))
def test_word_of_a_template_overtakes_no_summary(kinds):
    entries = [
        outbox.Entry(index, 0, outbox.SignedRequest(f"/{kind}", b"", b""), None)
        if kind != "draft"
        else outbox.Entry(index, 0, outbox.SignedRequest("/summaries", b"", b""), outbox.DRAFT)
        for index, kind in enumerate(kinds)
    ]
    while entry := outbox.next_to_send(entries):
        earlier = entries[: entries.index(entry)]
        assert all(each.outcome == outbox.DRAFT and entry.request.is_summary for each in earlier)
        entries.remove(entry)
    assert not entries or entries[0].outcome == outbox.DRAFT
