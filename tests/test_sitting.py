"""A `Sitting`, fed from pictures with no host, clock or store."""

from heedful.measurements import Signals
from heedful.results import Reminder, SelfView
from heedful.sitting import Sitting, Terms
from heedful.vision.batches import Batch
from heedful.vision.views import cut
from heedful_contract import Lecture, Nudge, Summary

from .helpers import empty_room, eyes_shut, live, seated

LECTURE = Lecture("lecture", 1000, "")
AWAKE, ASLEEP, GONE = (live(picture, 0.25) for picture in (seated(), eyes_shut(seated()), empty_room()))


def play(sitting, frames, since, until):
    results, now, count = [], since, 0
    while now < until:
        if request := sitting.next_request(now):
            taken = [frames[(count := count + 1) % len(frames)] for _ in range(request.frames)]
            faces = [
                cut(frame, request.face)[top : top + rows, left : left + columns].tobytes()
                for frame, (left, top, columns, rows) in zip(taken, request.face_parts(), strict=False)
            ]
            scene = request.scene and cut(taken[-1], request.scene).tobytes()
            results += sitting.take(request, Batch((640, 480), faces, scene))
        now = sitting.due
    return results


def summaries(results):
    return [each for each in results if isinstance(each, Summary)]


def test_views_become_summaries_on_the_lectures_clock_and_a_sleeper_is_nudged():
    sitting = Sitting(LECTURE, Terms(clock_offset=1030))
    results = play(sitting, AWAKE, 0, 10) + play(sitting, ASLEEP, sitting.due, 31)
    assert [(each.sequence, each.seconds.longest()) for each in summaries(results)] == [
        (3, "attentive"),
        (4, "drowsy"),
        (5, "drowsy"),
    ]
    assert [each for each in results if isinstance(each, Reminder)] == [Reminder("drowsy")]


def test_a_signal_declined_in_mid_window_leaves_nothing_in_it():
    sitting = Sitting(LECTURE, Terms(1000))
    play(sitting, AWAKE, 0, 2)
    play(sitting, ASLEEP, sitting.due, 8)
    assert sitting.open_window().score is not None and sitting.open_window().seconds.drowsy
    sitting.set_terms(Terms(1000, Signals(attention=False, fatigue=False)))
    (summary,) = summaries(play(sitting, ASLEEP, sitting.due, 11))
    assert (summary.score, summary.fatigue_alert, summary.seconds.present > 9) == (None, False, True)


def test_a_window_ends_by_the_clock_when_no_view_comes():
    sitting = Sitting(LECTURE, Terms(1000))
    play(sitting, AWAKE, 0, 3)
    assert sitting.ended_window(11) is None
    assert sitting.ended_window(13).sequence == 0 and sitting.open_window() is None


def test_a_nudge_for_the_class_is_shown_once_and_only_to_somebody_adrift():
    for frames, expected in ((AWAKE, []), (GONE, [Reminder("teacher")])):
        sitting = Sitting(LECTURE, Terms(1000))
        play(sitting, frames, 0, 3)
        sitting.set_terms(Terms(1000, teachers_nudge=Nudge(1003, personal=False)))
        assert play(sitting, frames, sitting.due, 6) == expected


def test_the_self_view_is_what_the_networks_were_given():
    view = play(Sitting(LECTURE, Terms(1000, self_view=True)), AWAKE, 0, 1)[-1]
    assert isinstance(view, SelfView) and (len(view.scene), len(view.face)) == (256 * 192, 128 * 128)
    assert all(0 < place < 128 for outline in view.outlines for point in outline for place in point)
