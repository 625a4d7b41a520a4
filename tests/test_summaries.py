import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedful import HeedfulError
from heedful.student.site_api import parse_join_link
from heedful.student.summariser import Summariser
from heedful.student.timeline import BREAK, Moment, missed_stretches
from heedful_contract import Lecture, StateSeconds, Summary
from heedful_contract.meetings import is_meeting

LECTURE = Lecture("lecture", 1000, "https://meet.example/room")


def test_a_summary_splits_time_at_the_windows_edge():
    summariser = Summariser(LECTURE)
    steps = [(1006, "nobody", None), (1007.5, "nobody", None), (1009, "attentive", 90), (1011, "drowsy", 40)]
    *early, summary = (summariser.add(now, state, score, state == "drowsy") for now, state, score in steps)
    assert early == [None] * 3
    assert summary == Summary(
        "lecture", 0, 1000, 70, StateSeconds(attentive=1.5, drowsy=1, nobody=1.5), True, "unknown", False
    )
    assert summariser.due(1020).seconds == StateSeconds(drowsy=1)
    assert summariser.due(1030) is None


@given(
    st.lists(
        st.tuples(st.floats(-3, 12), st.sampled_from(StateSeconds.__struct_fields__), st.floats(0, 100)), max_size=200
    )
)
def test_any_readings_make_valid_summaries_in_order(steps):
    summariser, now, summaries = Summariser(LECTURE), 1000, []
    latest = now
    for wait, state, score in steps:
        now = max(now + wait, latest - 29)
        latest = max(latest, now)
        summaries.append(summariser.add(now, state, score, False))
    summaries = [summary for summary in (*summaries, summariser.so_far()) if summary]
    assert [msgspec.json.decode(msgspec.json.encode(summary), type=Summary) for summary in summaries] == summaries
    sequences = [summary.sequence for summary in summaries]
    assert sequences == sorted(set(sequences))


@pytest.mark.parametrize(
    ("page", "meeting", "expected"),
    [
        ("https://meet.example/abc/?authuser=1", "https://Meet.example/abc", True),
        ("https://meet.example/abc", "https://meet.example/abc?authuser=0", True),
        ("https://meet.example/caf%C3%A9", "https://meet.example/café", True),
        ("https://meet.example/abcd", "https://meet.example/abc", False),
        ("https://meet.example/abc", "https://meet.example/", False),
        ("https://meet.example.evil/abc", "https://meet.example/abc", False),
        ("https://meet.example/j?id=2", "https://meet.example/j?id=1", False),
        ("https://meet.example/#/two", "https://meet.example/#/one", False),
        ("https://meet.example/v2/#/private-call", "https://meet.example/v2/", False),
        ("https://meet.example/j?id=private", "https://meet.example/j", False),
        ("https://meet.example/abc/breakout-2", "https://meet.example/abc", True),
        ("https://meet.example/abc?breakoutRoom=2", "https://meet.example/abc", True),
        ("https://meet.example/abc/private", "https://meet.example/abc", False),
        ("https://meet.jit.si/Logic#config.prejoin=false", "https://meet.jit.si/Logic", True),
        ("https://app.zoom.us/wc/81234567890/join?fromPWA=1", "https://uni.zoom.us/j/81234567890?pwd=x", True),
        ("https://app.zoom.us/wc/81234567891/join", "https://uni.zoom.us/j/81234567890", False),
        ("https://other.webex.com/meet/logic", "https://uni.webex.com/meet/logic", False),
        (
            "https://teams.microsoft.com/v2/",
            "https://teams.microsoft.com/v2/",
            False,
        ),  # any Teams call has this address
        ("https://[", "https://meet.example/abc", False),
    ],
)
def test_only_the_lectures_meeting_counts(page, meeting, expected):
    assert is_meeting(page, meeting) is expected


@pytest.mark.parametrize(
    "link", ["http://uni.example/join/a", "http://localhost@uni.example/join/a", "ftp://localhost/join/a", "a"]
)
def test_only_https_or_loopback_is_joined(link):
    with pytest.raises(HeedfulError, match="join link"):
        parse_join_link(link)


def test_a_link_as_it_is_pasted():
    assert parse_join_link(" https://uni.example/join/abc/?utm=1\n") == ("https://uni.example", "abc")


def test_what_did_i_miss_joins_near_lapses_and_accuses_no_unknown():
    states = ["attentive", "distracted", "attentive", "nobody", "unknown", "unknown", "unknown", "attentive"]
    moments = [Moment(sequence, state, None, sequence == 7) for sequence, state in enumerate(states)]
    assert missed_stretches(moments) == [(10, 40, ["distracted", "nobody"]), (70, 80, ["lost"])]


def test_coming_late_and_not_being_watched_are_missed_but_a_break_is_not():
    states = {
        120: "attentive",
        121: "attentive",
        **dict.fromkeys(range(122, 150), BREAK),
        150: "attentive",
        180: "present",
    }
    moments = [Moment(*each) for each in states.items()]
    assert missed_stretches(moments) == [(0, 1200, ["late"]), (1510, 1800, ["not_watched"])]


def test_a_clock_that_is_set_right_is_not_waited_for():
    summariser = Summariser(LECTURE)
    summariser.add(1700, "attentive", 90, False)
    summaries = [summariser.add(now, "attentive", 90, False) for now in range(1100, 1121)]
    assert [each.sequence for each in summaries if each] == [10, 11]
