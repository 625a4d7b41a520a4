"""Short stories, told to the judge as measurements."""

import itertools
import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedful.geometry import Box
from heedful.judge import PRESETS, Judge
from heedful.judge.coach import Coach
from heedful.judge.timing import RecentMean
from heedful.measurements import Face, Observation, OtherFace, Signals

FACING = Face(Box(240, 140, 160, 200), 0.99, 0, 0, 0, 4, mask_chance=0, closure=0.01, ear=0.3, mar=0.02)


def face(**changes):
    return Observation(replace(FACING, **changes))


SCREEN, SHUT, NOBODY, BLIND = face(), face(closure=0.98, ear=0.03), Observation(), Observation(blind=True)
FAR_BACK = face(box=Box(290, 200, 62, 77))
NOTES = face(pitch=-35, closure=0.9, ear=0.06, lowered_chance=0.4)  # from above, lowered lids look shut
LOOKING = face(gaze_yaw=0, gaze_pitch=-5)
PHONE = face(pitch=-12, gaze_yaw=5, gaze_pitch=-30, ear=0.16)
SUNGLASSES = face(closure=None, ear=None)
YAWN = face(mar=0.85)


def swaying(angle, degrees, period):
    return lambda seconds: face(**{angle: degrees * math.sin(2 * math.pi * seconds / period)})


class Story:
    def __init__(self, preset="default", fps=15):
        self.judge, self.fps, self.now, self.frame, self.events = Judge(PRESETS[preset]), fps, 0, 0, []

    def then(self, seconds, *scenes, times=1):
        """`then(2, A, 1, B, times=3)`: returns that stretch's readings."""
        readings, script = [], (seconds, *scenes) * times
        for length, scene in zip(script[::2], script[1::2], strict=True):
            start, self.now = self.now, self.now + length
            while (at := self.frame / self.fps) < self.now - 1e-9:
                readings.append(self.judge.step(at, scene(at - start) if callable(scene) else scene))
                self.frame += 1
        self.events += [event for reading in readings for event in reading.events]
        return readings

    def kinds(self):
        return [event.kind for event in self.events]


def states(readings):
    return {reading.state for reading in readings}


def settled(preset="default", fps=15, scene=SCREEN):
    story = Story(preset, fps)
    story.then(10, scene)
    return story


@pytest.mark.parametrize("fps", [10, 15, 30])
@pytest.mark.parametrize("preset", PRESETS)
def test_the_attention_papers_scenario(preset, fps):
    story = Story(preset, fps)
    assert all(98.5 < reading.score <= 100 for reading in story.then(20, swaying("yaw", 5, 4)))
    reading = story.then(30, swaying("yaw", 20, 6))
    assert min(each.score for each in reading) > 90 and states(reading) == {"attentive"}
    assert story.then(15, lambda seconds: face(yaw=min(60, 10 * seconds)))[-1].state == "distracted"
    story.then(70, SCREEN)
    assert story.then(6, FAR_BACK)[-1].state == "distracted"
    story.then(10, SCREEN)
    assert min(each.score for each in story.then(2, face(pitch=-35), 2, SCREEN, times=10)) > 70


def test_frame_rates_agree():
    script = (
        8,
        SCREEN,
        9,
        face(yaw=65),
        9,
        SCREEN,
        5,
        SHUT,
        6,
        SCREEN,
        4,
        NOBODY,
        3,
        BLIND,
        4,
        SCREEN,
        2,
        YAWN,
        2,
        SCREEN,
    )
    told = {}
    for fps in (10, 15, 30):
        story = Story(fps=fps)
        told[fps] = [reading.state for reading in story.then(*script)[fps - 1 :: fps]], story.kinds()
    assert told[10] == told[15] == told[30]
    assert set(told[15][0]) == {"attentive", "distracted", "drowsy", "nobody", "unknown"}
    assert told[15][1] == ["look_away", "long_closure", "yawn"]


@pytest.mark.parametrize("camera_yaw", [0, 25, -25])
@pytest.mark.parametrize("turn", [60, -60])
def test_a_turned_head_never_becomes_normal(camera_yaw, turn):
    story = settled(scene=face(yaw=camera_yaw))
    story.then(6, face(yaw=camera_yaw + turn))
    assert states(story.then(600, face(yaw=camera_yaw + turn))) == {"distracted"}


def test_a_head_turned_from_the_start_is_distracted():
    assert states(Story().then(300, face(yaw=60))) == {"distracted"}


def test_a_camera_far_to_the_side_is_learnt_though_the_head_wavers():
    assert states(Story().then(0.3, face(yaw=42), 0.7, face(yaw=47), times=60)) == {"attentive"}


@pytest.mark.parametrize("seconds", [0.1, 0.5, 1])
def test_a_head_first_seen_on_its_way_round_is_distracted(seconds):
    story = Story()
    story.then(seconds, face(yaw=40), 3, face(yaw=60))
    assert states(story.then(60, face(yaw=60))) == {"distracted"}


@pytest.mark.parametrize(
    "scene", [face(yaw=15), face(yaw=25), face(yaw=42), face(pitch=25), face(pitch=-25), face(roll=20)]
)
def test_a_camera_off_to_one_side(scene):
    story = Story()
    readings = story.then(120, scene)
    assert states(readings) == {"attentive"} and readings[-1].score > 90 and not story.events


@pytest.mark.parametrize("seconds", [5, 20, 90])
def test_a_slow_turn_to_profile_never_recovers(seconds):
    scores = [
        each.score for each in settled().then(seconds, lambda at: face(yaw=110 * at / seconds), 20, face(yaw=110))
    ]
    assert all(later <= earlier + 0.01 for earlier, later in itertools.pairwise(scores)) and scores[-1] < 1


def test_the_centre_follows_a_slightly_moved_laptop():
    assert settled().then(120, face(yaw=25))[-1].score > 99


def test_a_laptop_moved_far_is_learnt_again():
    story, moved = settled(), replace(FAR_BACK.face, yaw=40)
    story.then(1, Observation(moved, camera_moved=True))
    assert states(story.then(60, Observation(moved))) == {"attentive"}


def test_a_marked_second_screen_is_a_place_to_look():
    story = settled()
    story.then(1, face(yaw=55))
    assert story.judge.mark_second_screen() == (55, 0)
    assert states(story.then(200, face(yaw=55), 20, SCREEN)) == {"attentive"} and not story.events
    assert story.then(10, face(yaw=-55))[-1].state == "distracted"


@pytest.mark.parametrize(
    ("screen", "notes"), [(SCREEN, NOTES), (LOOKING, PHONE), (SUNGLASSES, face(pitch=-35, ear=None))]
)
def test_notes_in_turn_with_the_screen_score_lower_and_stay_attentive(screen, notes):
    story = settled(scene=screen)
    readings = story.then(13, screen, 13, notes, times=12)
    assert states(readings) == {"attentive"} and 60 < readings[-1].score < 70 and not story.events


@pytest.mark.parametrize("fps", [1, 15])
@pytest.mark.parametrize("glance", [0.5, 5])
@pytest.mark.parametrize("down", [NOTES, PHONE])
def test_a_glance_up_does_not_reset_looking_down(down, glance, fps):
    story = settled(fps=fps, scene=LOOKING)
    story.then(85, down)
    assert "attentive" not in states(story.then(glance, LOOKING, 85, down, times=3))
    assert story.then(15, LOOKING)[-1].state == "attentive"


@pytest.mark.parametrize("down", [NOTES, PHONE, face(pitch=-32)])
def test_the_lap_is_never_learnt_as_the_screen(down):
    story = Story()
    story.then(80, down)
    assert "attentive" not in states(story.then(300, down))


def test_attention_follows_the_eyes_and_falls_back_to_the_head():
    def last(scene):
        return settled(scene=LOOKING).then(12, scene)[-1].state

    assert last(face(yaw=0, gaze_yaw=42, gaze_pitch=-5)) == "distracted"
    assert last(face(yaw=42, gaze_yaw=0, gaze_pitch=-5)) == "attentive"
    assert last(face(yaw=42, closure=None, ear=None)) == "distracted"


def test_shut_eyes_score_nothing_but_blinks_cost_nothing():
    story = settled()
    assert story.then(0.3, SHUT, 2, SCREEN, times=10)[-1].score > 99.9
    assert story.then(11, SHUT)[-1].score == pytest.approx(0, abs=0.01)


def test_a_sleeper_with_a_bowed_head_is_found_by_their_still_lids():
    asleep = face(pitch=-35, closure=0.9, ear=0.03)
    assert settled().then(100, asleep)[-1][:2] == ("drowsy", pytest.approx(0, abs=0.01))
    reading_lines = (4, asleep, 0.5, face(pitch=-35, closure=0.1, ear=0.13))
    assert "drowsy" not in states(settled().then(*reading_lines, times=40))


def test_lids_that_follow_the_gaze_down_are_not_sleep():
    assert states(settled(scene=LOOKING).then(2, PHONE, 10, face(closure=0.9, ear=0.07, lowered_chance=0.4))) == {
        "attentive"
    }


def test_a_laugh_is_neither_sleep_nor_a_yawn():
    story = settled()
    assert states(story.then(5, face(closure=0.99, ear=0.02, mar=0.6, mouth_width=1.05), 1, SCREEN)) == {"attentive"}
    assert story.kinds() == ["talk"]


def test_leaning_in_at_first_does_not_make_sitting_back_far():
    near, back = (face(box=Box(200, 90, 0.8 * size, size)) for size in (300, 140))
    assert states(Story().then(3, near._replace(frame_side=480), 180, back._replace(frame_side=480))) == {"attentive"}
    assert Story().then(3, near, 90, back)[-1].state == "attentive"  # and any distance is learnt in the end


@pytest.mark.parametrize("turn", [45, -45])
@pytest.mark.parametrize("seconds", [3, 200])
def test_a_centre_that_was_learnt_turned_is_corrected(turn, seconds):
    story, past_the_camera = Story(), face(yaw=-turn / 5, gaze_yaw=-turn / 5, gaze_pitch=0)
    story.then(seconds, face(yaw=turn, gaze_yaw=turn, gaze_pitch=0), 6, past_the_camera)
    readings = story.then(130, past_the_camera)
    assert states(readings) == {"attentive"} and readings[-1].score > 95


@pytest.mark.parametrize("fps", [1, 2, 3])
def test_blinks_caught_at_a_low_frame_rate_are_not_closures(fps):
    story = settled(fps=fps)
    readings = story.then(0.3, SHUT, 1.7, SCREEN, times=150)
    assert states(readings) == {"attentive"} and set(story.kinds()) == {"blink"}
    assert story.then(7, SHUT)[-1].state == "drowsy"


def blinks(length, every):
    return length, SHUT, every - length, SCREEN


@pytest.mark.parametrize("fps", [10, 15, 30])
def test_fatigue_rises_with_slower_blinks_and_is_not_yet_drowsy(fps):
    story = Story(fps=fps)
    assert max(each.fatigue for each in story.then(*blinks(0.2, 4), times=45)) < 10
    readings = story.then(*blinks(0.5, 3), times=30)
    assert readings[-1].fatigue > 80 and readings[-1].fatigue_alert and states(readings) == {"attentive"}
    assert story.then(*blinks(0.2, 4), times=17)[-1][-2:] == (False, pytest.approx(0, abs=10))


@pytest.mark.parametrize("script", [blinks(0.2, 2), (13, NOTES, 13, SCREEN), (20, SUNGLASSES)])
def test_more_blinks_of_the_same_length_notes_and_hidden_eyes_are_not_fatigue(script):
    story = Story()
    story.then(*blinks(0.2, 4), times=45)
    assert not any(each.fatigue_alert for each in story.then(*script, times=40))


def test_there_is_no_fatigue_without_eyes_to_see():
    assert Story().then(5, SUNGLASSES)[-1].fatigue is None and settled().then(5, NOBODY)[-1].fatigue is None


def test_tiredness_brings_the_break_reminder_forward():
    coach = Coach(PRESETS["default"])
    advice = {now: coach.step(now, "attentive", True, 50, 80 if now > 900 else 0) for now in range(1500)}
    assert {now: kind for now, kind in advice.items() if kind} == {931: "break"}


def test_eyes_that_drop_just_before_the_head_are_not_a_nod():
    story = settled()
    assert states(story.then(0.4, SHUT, 8, NOTES, 2, SCREEN, times=6)) == {"attentive"}
    assert not story.events


def test_lowered_lids_are_not_sleep():
    story = settled()
    for lowered in (face(closure=0.6, ear=0.15), face(closure=0.95, ear=0.04, lowered_chance=0.95)):
        assert states(story.then(25, lowered, 1, SCREEN)) == {"attentive"} and not story.events


def test_an_unsure_pose_accuses_nobody():
    assert states(settled().then(30, face(yaw=45, pose_error=25))) == {"attentive"}


def test_blinks_are_events_and_never_fatigue():
    story = settled()
    assert states(story.then(0.4, SHUT, 0.2, SCREEN, times=150)) == {"attentive"}
    assert story.kinds() == ["blink"] * 150
    assert story.events[0][1:] == pytest.approx((10, 10.4))


def test_a_closure_cut_off_by_the_start_or_the_end_is_no_blink():
    story = Story()
    story.then(0.2, SHUT, 2, SCREEN, 0.2, SHUT)
    assert not story.events and not story.judge.finish()


def test_a_blink_that_opens_slowly():
    story = settled()
    story.then(0.45, SHUT, 0.3, face(closure=0.1, ear=0.19), 1, SCREEN)
    assert story.kinds() == ["blink"]


@pytest.mark.parametrize(("seconds", "kinds"), [(0.1, ["blink"]), (0.6, [])])
def test_a_shallow_dip_is_a_blink_only_if_it_is_quick(seconds, kinds):
    story = settled()
    story.then(seconds, face(ear=0.19), 1, SCREEN)
    assert story.kinds() == kinds


def test_a_blink_whose_shut_frame_was_missed():
    story = settled()
    story.then(0.06, face(closure=0.2, ear=0.14), 1, SCREEN)
    assert story.kinds() == ["blink"]


@pytest.mark.parametrize("awake_first", [0, 10])
def test_eyes_that_stay_shut_are_drowsy_within_three_seconds(awake_first):
    story = Story()
    story.then(awake_first, SCREEN)
    assert "drowsy" not in states(story.then(2, SHUT))
    assert story.then(1, SHUT)[-1].state == "drowsy"
    assert states(story.then(300, SHUT)) == {"drowsy"}


def test_one_doubtful_frame_does_not_end_a_closure():
    assert settled().then(1.4, SHUT, 0.06, SCREEN, 1.4, SHUT)[-1].state == "drowsy"


def test_narrow_eyes_are_open_by_default_and_shut_by_the_paper():
    narrow = face(ear=0.15, closure=0.3)
    assert states(Story().then(90, narrow)) == {"attentive"}
    assert Story("paper").then(90, narrow)[-1].state == "drowsy"


@pytest.mark.parametrize("closure", [0.35, 0.45, 0.9])
@pytest.mark.parametrize("awake_seconds", [1, 300])
def test_shut_eyes_never_become_normal(awake_seconds, closure):
    story = Story()
    story.then(awake_seconds, SCREEN)
    story.then(3, face(ear=0.09, closure=closure))
    assert states(story.then(600, face(ear=0.09, closure=closure))) == {"drowsy"}


def test_slow_closures_add_up_to_an_alert_that_passes():
    story = settled()
    assert story.then(1.5, SHUT, 3, SCREEN, times=9)[-1].fatigue_alert
    assert story.then(30, SCREEN)[-1].state == "attentive"


def test_two_nods_raise_the_alert():
    story, nod = settled(), (1, SHUT, 1, face(pitch=-30, closure=0.98, ear=0.03), 5, SCREEN)
    assert not story.then(*nod)[-1].fatigue_alert
    assert story.then(*nod)[-1].fatigue_alert and story.kinds() == ["long_closure", "nod"] * 2


@pytest.mark.parametrize(
    ("preset", "script", "kinds", "alert"),
    [
        ("default", (0.2, face(mar=0.7), 0.2, SCREEN) * 20, ["talk"], False),
        ("default", (4, face(mar=0.5)), ["talk"], False),  # laughing
        ("default", (0.3, face(mar=0.6), 0.3, SCREEN, 3, face(mar=0.6)), ["talk"], False),  # a long, loud vowel
        ("default", (4, face(mar=None)), [], False),  # a hand, or a mask
        ("default", (2, YAWN), ["yawn"], False),
        ("default", (1, YAWN, 0.2, face(mar=0.85, ear=0.1), 1, YAWN), ["yawn"], False),
        ("default", (2, YAWN, 20, SCREEN, 2, YAWN), ["yawn", "yawn"], True),
        ("default", (2, YAWN, 65, SCREEN, 2, YAWN), ["yawn", "yawn"], False),
        ("default", (4, YAWN), ["deep_yawn"], True),
        ("default", (9, face(yaw=50)), ["look_away"], False),
        ("paper", (0.8, face(mar=0.4)), ["talk"], False),
        ("paper", (1.5, face(mar=0.4)), ["yawn"], False),
        ("paper", (2.2, face(mar=0.4)), ["deep_yawn"], True),
        ("paper", (2, face(yaw=20)), [], False),
        ("paper", (3, face(yaw=20)), ["look_away"], False),
        ("paper", (5, face(yaw=20)), ["look_away"], True),
        ("paper", (5, face(roll=20)), ["nod"], True),
    ],
)
def test_mouth_and_head_events(preset, script, kinds, alert):
    story = settled(preset)
    last = story.then(*script, 1, SCREEN)[-1]
    assert (story.kinds(), last.fatigue_alert) == (kinds, alert)


def test_presence():
    story, company = settled(), Observation(FACING, others=(OtherFace(150),))
    assert states(story.then(1, NOBODY, 1, SCREEN)) == {"attentive"}
    assert story.then(2, company)[-1].state == "several"
    assert story.then(3, Observation(SHUT.face, others=(OtherFace(150),)))[-1].state == "drowsy"
    assert story.then(2, NOBODY)[-1][:3] == ("nobody", None, None)


@pytest.mark.parametrize(
    ("other", "faces"),
    [(OtherFace(150, living=False), 1), (OtherFace(150, seated=False), 2), (OtherFace(90, yaw=60), 2)],
)
def test_pictures_passers_by_and_people_at_other_desks_are_company_only_by_the_paper(other, faces):
    ours, papers = (settled(preset).then(9, Observation(FACING, (other,)))[-1] for preset in ("default", "paper"))
    assert (ours.state, ours.faces, papers.state) == ("attentive", faces, "several")


def test_a_student_whose_face_is_hidden_is_unknown():
    assert settled().then(9, Observation(face_hidden=True))[-1][:2] == ("unknown", None)


def test_someone_far_behind_is_not_company():
    last = settled().then(9, Observation(FACING, others=(OtherFace(40),)))[-1]
    assert (last.state, last.faces) == ("attentive", 2)


def test_a_false_first_frame_does_not_set_the_usual_size():
    assert Story().then(0.2, face(box=Box(0, 0, 400, 480)), 9, SCREEN)[-1].state == "attentive"


def test_slow_blinks_are_not_fatigue():
    assert states(settled().then(0.7, SHUT, 0.7, SCREEN, times=60)) == {"attentive"}


def test_what_cannot_be_seen_counts_for_nothing():
    story = settled()
    assert {each[:2] for each in story.then(8, Observation(replace(SHUT.face, yaw=80), blind=True))} == {
        ("unknown", None)
    }
    assert story.then(0.1, SCREEN)[-1][:2] == ("attentive", pytest.approx(100))


def test_a_pause_does_not_lengthen_a_closure():
    judge = Judge(PRESETS["default"])
    judge.step(0, SHUT)
    assert judge.step(100, SHUT).state == "attentive"


def test_finishing_ends_what_is_open():
    story = settled()
    story.then(2, SHUT)
    assert [event.kind for event in story.judge.finish()] == ["long_closure"]


def test_declined_signals_leave_no_trace():
    story = settled()
    story.judge.signals = Signals(attention=False)
    assert {each[:2] for each in story.then(20, face(yaw=70), 1, SCREEN)} == {("present", None)} and not story.events
    story.judge.signals = Signals(fatigue=False)
    readings = story.then(10, SCREEN, 30, SHUT, 5, YAWN, 1, SCREEN)[150:]
    assert {(each.fatigue_alert, each.fatigue, each.eyes_shut) for each in readings} == {(False, None, None)}
    assert states(readings) == {"attentive", "distracted"} and not story.events


@pytest.mark.parametrize(
    ("script", "nudges", "break_minutes", "expected"),
    [
        ([(25, "distracted"), (5, "attentive")] * 9, True, 0, []),
        ([(400, "distracted")], True, 0, [(31, "distracted"), (331, "distracted")]),
        ([(400, "distracted")], False, 0, []),
        ([(9, "attentive"), (9, "drowsy")], True, 0, [(14, "drowsy")]),
        ([(4000, "unknown"), (4000, "nobody")], True, 50, []),
        ([(6500, "attentive")], False, 50, [(3000, "break"), (6000, "break")]),
        ([(2000, "attentive"), (200, "nobody"), (2000, "attentive")], True, 50, []),
    ],
)
def test_the_coach_is_gentle(script, nudges, break_minutes, expected):
    coach, states = Coach(PRESETS["default"]), [state for seconds, state in script for _ in range(seconds)]
    advice = [(now, coach.step(now, state, nudges, break_minutes)) for now, state in enumerate(states)]
    assert [(now, kind) for now, kind in advice if kind] == expected


faces = st.builds(
    face,
    yaw=st.floats(-90, 90),
    pitch=st.floats(-180, 180),
    roll=st.floats(-180, 180),
    closure=st.none() | st.floats(0, 1),
    ear=st.none() | st.floats(0, 1),
    mar=st.none() | st.floats(0, 2),
    gaze_yaw=st.none() | st.floats(-90, 90),
    gaze_pitch=st.floats(-90, 90),
)


@given(
    st.sampled_from(list(PRESETS)), st.lists(st.tuples(st.floats(0, 3), faces | st.sampled_from([NOBODY, BLIND, SHUT])))
)
def test_any_story_gives_sound_readings(preset, steps):
    judge, now = Judge(PRESETS[preset]), 0
    for wait, seen in steps:
        now += wait
        reading = judge.step(now, seen)
        assert (reading.score is None) == (reading.state in ("nobody", "unknown"))
        assert reading.score is None or 0 <= reading.score <= 100
        assert reading.fatigue is None or 0 <= reading.fatigue <= 100
        assert reading.state == "unknown" or not seen.blind
        assert all(0 <= event.start <= event.end <= now + 1e-9 for event in reading.events)


@given(st.sampled_from([0, 1.8e9]), st.lists(st.tuples(st.floats(0.01, 4), st.floats(0, 100)), min_size=1))
def test_the_running_mean_is_the_papers_formula(now, steps):
    mean, samples = RecentMean(10), []
    for duration, value in steps:
        now += duration
        samples.append((now, duration, value))
        weighted = [(length * (at - (now - 10)), score) for at, length, score in samples if at > now - 10]
        expected = sum(weight * score for weight, score in weighted) / sum(weight for weight, _ in weighted)
        assert mean.add(now, duration, value) == pytest.approx(expected, abs=1e-3)
