"""Who is in the room: scenes put together from the demo's portrait, through the shipped networks."""

import math

import cv2
import numpy as np
import pytest

from heedful.geometry import Box
from heedful.measurements import Face
from heedful.vision.seat import Seat

from .helpers import empty_room, live, seated, watch

FPS = 15
ROOM, PERSON = empty_room(), seated()[30:, 150:490]
GRAIN = live(np.zeros_like(ROOM), 1)


def figure(x, scale, *, y=200, alive=True, person=PERSON):
    """Paints somebody whose face is there. The living sway by a pixel or two."""

    def paint(frame, at):
        sway = alive * np.array([2 * math.sin(1.3 * at + x), math.sin(0.9 * at)])
        mapping = np.hstack([scale * np.eye(2), (np.array([x, y]) + sway - scale * np.array([170, 155]))[:, None]])
        cv2.warpAffine(
            cv2.blur(person, (round(1 / scale),) * 2), mapping, (640, 480), frame, borderMode=cv2.BORDER_TRANSPARENT
        )

    return paint


STUDENT, POSTER, GUEST = figure(200, 0.8), figure(520, 0.45, y=110, alive=False), figure(500, 0.6)


def story(*parts, camera=lambda frame, at: frame):
    """`story((seconds, *figures), ...)`: the readings of each part."""

    def frames():
        index = 0
        for seconds, *figures in parts:
            for step in range(round(seconds * FPS)):
                frame, index = ROOM.copy(), index + 1
                for paint in figures:
                    paint(frame, step / FPS)
                yield cv2.add(camera(frame, index / FPS), GRAIN[index % len(GRAIN)])

    readings = iter(watch(frames()))
    return [[next(readings) for _ in range(round(seconds * FPS))] for seconds, *_ in parts]


def states(readings):
    return {each.state for each in readings}


def shaking(frame, at):
    return cv2.warpAffine(
        frame, np.array([[1, 0, 2 * math.sin(5 * at)], [0, 1, 0]]), (640, 480), borderMode=cv2.BORDER_REPLICATE
    )


def flickering(frame, at):
    return cv2.convertScaleAbs(frame, alpha=0.5 + 0.25 * math.sin(at))


@pytest.mark.parametrize("frames", range(2 * FPS - 2, 2 * FPS + 4))
def test_a_student_who_goes_just_as_the_scene_is_looked_at_leaves_an_empty_seat(frames):
    _, gone = story((frames / FPS, STUDENT), (5,), camera=shaking)
    assert gone[-1].state == "nobody"


@pytest.mark.parametrize(
    "camera", [lambda frame, at: frame, shaking, flickering], ids=["steady", "shaking", "flickering"]
)
def test_a_poster_is_neither_company_nor_the_student_once_they_leave(camera):
    there, gone, back = story((10, POSTER, STUDENT), (10, POSTER), (3, POSTER, STUDENT), camera=camera)
    assert states(there) == {"attentive"} and {each.faces for each in there} == {1}
    assert states(gone[4 * FPS :]) == {"nobody"} and not any(each.face for each in gone)
    assert back[-1].face.box.centre[0] < 320


def test_a_poster_that_the_student_was_hiding_is_given_up():
    behind = figure(200, 0.35, y=150, alive=False)
    assert story((5, behind, STUDENT), (9, behind))[1][-1].state == "nobody"


def test_a_poster_larger_than_the_student_loses_its_place_once_they_move():
    (readings,) = story((9, figure(480, 0.9, alive=False), figure(140, 0.6)))
    assert readings[-1].face.box.centre[0] < 320 and readings[-1].state == "attentive"


def test_a_student_who_never_moves_is_still_there():
    assert states(story((64, figure(200, 0.8, alive=False)))[0]) == {"attentive"}


@pytest.mark.parametrize("seconds", [3, 8])
def test_someone_passing_behind_is_not_company(seconds):
    def passer(frame, at):
        figure(700 - 760 * at / seconds, 0.45, y=110)(frame, 0)

    _, passing, after = story((3, STUDENT), (seconds, passer, STUDENT), (3, STUDENT))
    assert states(passing + after) == {"attentive"} and max(each.faces for each in passing) == 2


def test_someone_who_sits_down_is_company_until_they_go():
    _, joined, left = story((7, STUDENT), (30, GUEST, STUDENT), (5, STUDENT))
    assert states(joined[5 * FPS :]) == {"several"} and joined[-1].faces == 2 and left[-1].state == "attentive"


def test_the_student_stays_the_student_when_a_larger_face_leans_in_and_even_hides_them():
    student, larger = figure(150, 0.6), figure(470, 1)
    _, beside, hidden, again = story((4, student), (5, student, larger), (7, larger), (3, student, larger))
    assert all(each.face.box.centre[0] < 320 for each in beside) and beside[-1].state == "several"
    assert not any(each.face for each in hidden[: 4 * FPS])
    assert again[-1].face.box.centre[0] < 320
    assert story((0.1, student, larger))[0][0].face.box.centre[0] > 320


def test_a_face_on_the_students_shirt_is_nobody():
    student, printed = figure(320, 0.65, y=120), figure(320, 0.45, y=350, person=PERSON[:290])
    (readings,) = story((12, student, printed))
    assert states(readings[FPS:]) == {"attentive"} and readings[-1].faces == 1


def test_a_face_on_a_television_is_neither_company_nor_the_student_once_they_leave():
    def television(frame, at):
        picture = np.full_like(frame, 150)
        figure(520, 0.4, y=110)(picture, at)
        frame[25:205, 425:615] = 15
        frame[35:195, 435:605] = picture[35:195, 435:605]

    there, gone, back = story((12, television, STUDENT), (20, television), (3, television, STUDENT))
    assert states(there) == {"attentive"} and states(gone[4 * FPS :]) == {"nobody"}
    assert back[-1].face.box.centre[0] < 320


def test_two_people_side_by_side_are_several():
    (readings,) = story((30, figure(160, 0.7), figure(480, 0.65)))
    assert states(readings[5 * FPS :]) == {"several"}


@pytest.mark.parametrize("turns", [1, -1])
def test_a_student_who_lies_on_their_side_is_followed(turns):
    last = watch(live(np.ascontiguousarray(np.rot90(seated(), -turns)), 3))[-1]
    upright = watch(live(seated(), 1))[-1].face
    assert (last.state, last.face.eyes_closed) == ("attentive", False)
    assert last.face.roll == pytest.approx(upright.roll + 90 * turns, abs=6)


def test_hair_before_a_plain_wall_keeps_the_seat_and_the_bare_wall_does_not():
    wall = np.full((192, 256), 200, np.uint8)
    body = cv2.rectangle(wall.copy(), (70, 130), (186, 192), 40, -1)
    facing = cv2.ellipse(body.copy(), (128, 80), (30, 45), 0, 0, 360, 140, -1)
    bent = cv2.ellipse(body.copy(), (128, 105), (32, 42), 0, 0, 360, 30, -1)
    for scene, taken in ((bent, True), (wall, False)):
        seat = Seat()
        seat.remember(facing, box := Box(96, 40, 64, 80))
        seat.saw(0, Face(box, 1, 0, 0, 0, 3, 0))
        assert {seat.taken(second, scene) for second in range(2, 60)} == {taken}


def test_a_head_bent_until_only_hair_shows_is_unknown_and_an_empty_chair_is_nobody():
    bent = PERSON.copy()
    bent[40:270, 70:270] = cv2.resize(PERSON[:60, 110:230], (200, 230))
    _, writing, gone = story((4, STUDENT), (15, figure(200, 0.8, person=bent)), (5,))
    assert states(writing) == {"attentive", "unknown"} and gone[-1].state == "nobody"


@pytest.mark.parametrize(("yaw", "pitch", "taken"), [(80, 0, True), (0, -40, True), (0, 0, False)])
def test_a_face_lost_by_turning_keeps_its_seat_however_still(yaw, pitch, taken):
    seat, scene, box = Seat(), cv2.resize(seated()[..., 1], (256, 192)), Box(96, 34, 64, 80)
    seat.remember(scene, box)
    seat.saw(0, Face(box, 1, yaw, pitch, 0, 5, 0))
    assert {seat.taken(second, scene) for second in range(1, 100)} == {taken}
    assert not [seat.taken(second, cv2.resize(ROOM[..., 1], (256, 192))) for second in (100, 102)][-1]
