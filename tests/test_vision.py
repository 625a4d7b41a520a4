"""The shipped networks, through the public library."""

import itertools
import shutil

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import heedful
from heedful.assets import asset_folder
from heedful.vision.eye_network import EyeNetwork
from heedful.vision.face_network import pose_from_axes
from heedful.vision.views import View, cut
from heedful_demo import footage
from tools.evaluation.material import with_noise

from .helpers import empty_room, eyes_shut, live, seated, watch


def shifted(picture, across, scale=1):
    mapping = cv2.getRotationMatrix2D((320, 200), 0, scale)
    mapping[0, 2] += across
    return cv2.warpAffine(picture, mapping, (640, 480), borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("scale", [0.4, 1, 5])
def test_finds_the_portraits_face_at_any_size(scale):
    picture = cv2.resize(footage.portrait(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    (face,) = heedful.find_faces(picture, min_confidence=0.7)  # the model shuttle can reach 0.56
    assert np.divide(face.box.centre, scale) == pytest.approx(footage.FACE_CENTRE, abs=12)
    assert 95 < face.box.height / scale < 135
    assert max(abs(face.yaw), abs(face.pitch), abs(face.roll)) < 15
    assert face.masked is False and not face.eyes_closed


def test_grey_transparent_and_sixteen_bit_pictures():
    picture, (expected,) = seated(), heedful.find_faces(seated())
    opaque = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
    for image in (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), opaque, picture * np.uint16(257), picture * np.uint16(16)):
        (face,) = heedful.find_faces(image)
        assert face.box == pytest.approx(expected.box, abs=3)
    opaque[:400, :, 3] = 0
    assert heedful.find_faces(opaque) == []


def test_small_faces_across_a_hall_and_one_that_fills_the_picture():
    hall, places = cv2.resize(empty_room(), (2600, 1500)), [(60, 60), (1075, 700), (1270, 1080), (2500, 1400)]
    for x, y in places:  # two of them where the tiles meet
        hall[y - 25 : y + 35, x - 40 : x + 40] = cv2.resize(seated(), (80, 60), interpolation=cv2.INTER_AREA)
    found = sorted(face.box.centre for face in heedful.find_faces(hall))
    assert np.array(found) == pytest.approx(np.array(places), abs=5)
    (face,) = heedful.find_faces(cv2.resize(seated()[80:295, 235:405], None, fx=8, fy=8))
    assert face.box.height > 1400


def test_a_clockwise_tilt_is_positive_roll():
    upright = heedful.find_faces(seated())[0]
    tilted = heedful.find_faces(cv2.warpAffine(seated(), cv2.getRotationMatrix2D((320, 200), -20, 1), (640, 480)))[0]
    assert tilted.roll - upright.roll == pytest.approx(20, abs=3)


def test_angles_follow_aflw2000s_order():
    for yaw, pitch, roll in np.random.default_rng(0).uniform(-85, 85, (50, 3)):
        matrix = Rotation.from_euler("XYZ", [-pitch, -yaw, roll], degrees=True).as_matrix()
        nose = -matrix[:, 2]
        assert nose[0] * yaw > 0 > nose[1] * pitch  # to the right, and up
        axes = [*(2 * matrix[:, 2] - (0, 0, 1)), *(matrix[:, 1] + 0.3 * matrix[:, 2] - (0, 1, 0))]
        assert pose_from_axes(axes) == pytest.approx((yaw, pitch, roll))


def looking_aside(picture, across):
    """The portrait, with each iris slid sideways inside its lids."""
    points, result = heedful.find_faces(picture)[0].points, picture.copy()
    for eye in (points[:6], points[6:12]):
        inside = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [eye.round().astype(np.int32)], 1) > 0
        result[inside] = np.roll(picture, across, axis=1)[inside]
    return result


def test_gaze_follows_the_iris_and_turns_with_the_picture():
    aside = looking_aside(seated(), -6)
    ahead, left, right = (heedful.find_faces(picture)[0] for picture in (seated(), aside, aside[:, ::-1]))
    assert left.gaze_yaw < -10 and right.gaze_yaw > 10 and max(map(abs, ahead.gaze)) < 6
    on_its_side = watch(live(np.ascontiguousarray(np.rot90(aside, -1)), 1))[-1].face
    assert on_its_side.gaze_pitch == pytest.approx(-left.gaze_yaw, abs=6)  # the picture's left has become up
    assert heedful.find_faces(eyes_shut(seated()))[0].gaze is None


def test_a_face_with_an_animals_eyes_is_no_student(monkeypatch):
    """The tests hold no picture of a pet, so here the eye network's answer is given. `tools.evaluate` has real ones."""
    read, chances = EyeNetwork.read, itertools.chain([0], itertools.repeat(1))

    def reading_a_cat(self, face, *view):
        read(self, face, *view)
        face.animal_chance = next(chances)

    monkeypatch.setattr(EyeNetwork, "read", reading_a_cat)
    readings = watch(live(seated(), 8))
    assert readings[0].face and not any(each.face for each in readings[60:])


def test_what_is_covered_has_no_measure():
    picture = seated()
    bare = heedful.find_faces(picture)[0]
    assert 0.2 < bare.ear < 0.45 and bare.mar < 0.45
    for eye in (bare.points[:6], bare.points[6:12]):
        cv2.ellipse(picture, eye.mean(axis=0).astype(int).tolist(), (32, 26), 0, 0, 360, (15, 15, 15), -1)
    covered = heedful.find_faces(picture)[0]
    assert (covered.eyes_closed, covered.ear, covered.gaze_yaw) == (None, None, None) and covered.mar is not None

    picture, (x, y), height = seated(), bare.box.centre, bare.box.height
    cv2.ellipse(
        picture,
        (round(x), round(y + 0.25 * height)),
        (round(bare.box.width / 2), round(0.27 * height)),
        0,
        0,
        360,
        (225, 190, 140),
        -1,
    )
    masked = heedful.find_faces(picture)[0]
    assert (masked.masked, masked.mar, masked.eyes_closed) == (True, None, False)


def test_follows_a_face_then_reads_its_absence_and_return():
    readings = watch(list(footage.animate(10, away=(4, 8)))[::2])
    assert all(each.face and each.state == "attentive" and each.score > 90 for each in readings[:60] + readings[125:])
    assert {each[:3] for each in readings[90:120]} == {("nobody", None, None)}


def test_shut_eyes_blink_and_then_sleep():
    awake, shut = live(seated(), 2), live(eyes_shut(seated()), 3.5)
    readings = watch(awake + shut[:3] + awake + shut)
    assert [event.kind for each in readings for event in each.events if event.kind != "talk"] == ["blink"]
    assert (readings[62].state, readings[-1].state) == ("attentive", "drowsy")


def test_a_frame_frozen_in_a_blink_is_unknown_and_never_drowsy():
    readings = watch(live(seated(), 2) + [eyes_shut(seated())] * 150)
    assert readings[-1].state == "unknown" and "drowsy" not in {each.state for each in readings}


@pytest.mark.parametrize("level", [0, 6, 120, 250])
def test_a_dark_or_covered_camera_is_unknown(level):
    assert {each.state for each in watch(live(np.full((480, 640, 3), level, np.uint8), 1))} == {"unknown"}


def test_a_dim_room_is_still_seen():
    assert {each.state for each in watch(live(seated() // 4, 2))} == {"attentive"}
    assert {each.state for each in watch(live(empty_room() // 3, 2))} == {"nobody"}


def test_where_the_face_sits_does_not_change_the_score():
    assert watch(live(seated(), 3) + live(shifted(seated(), 200), 12))[-1].score > 98


def test_leaning_far_back_is_distracted_and_is_no_moved_camera():
    far = empty_room()
    near = far.copy()
    near[40:400, 190:450] = seated()[20:380, 190:450]
    far[130:274, 268:372] = cv2.resize(near[40:400, 190:450], (104, 144), interpolation=cv2.INTER_AREA)
    assert watch(live(near, 4) + live(far, 8))[-1].state == "distracted"


def test_a_lower_resolution_is_not_leaning_back():
    small = cv2.resize(seated(), (240, 180), interpolation=cv2.INTER_AREA)
    assert {each.state for each in watch(live(seated(), 4) + live(small, 8))} == {"attentive"}


def test_frames_of_any_size_and_layout():
    picture = seated()
    frames = [
        picture,
        cv2.resize(picture, (3840, 2880)),
        cv2.resize(picture, (160, 120), interpolation=cv2.INTER_AREA),
        picture[:, ::-1],
        picture[60:330, 210:430],
        picture[..., 1],
        cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA),
    ]
    for frame in frames:
        assert watch([frame])[0].face
    assert all(each.face for each in watch(frames))
    for shape in [(1, 1, 3), (2, 900, 3), (900, 1, 3)]:
        assert watch([np.zeros(shape, np.uint8)])[0].state == "unknown"
        assert heedful.find_faces(np.zeros(shape, np.uint8)) == []


@pytest.mark.parametrize("pose", ["db_net", "pnp"])
def test_the_papers_poses_roughly_agree_with_ours(pose):
    tilted = cv2.warpAffine(seated(), cv2.getRotationMatrix2D((320, 200), -15, 1), (640, 480))
    ours, theirs = (watch(live(tilted, 0.3), pose=method)[-1].face for method in ("network", pose))
    assert 0 < max(abs(getattr(ours, angle) - getattr(theirs, angle)) for angle in ("yaw", "pitch", "roll")) < 12


def test_a_view_is_black_past_the_frames_edge():
    pixels = cut(np.full((100, 100, 3), 200, np.uint8), View(-50, 50, 100, 100, 10, 10))
    assert (pixels[:5, 5:] == 200).all() and pixels.sum() == 25 * 200


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(None, "NumPy array"), (np.zeros((9, 9, 3)), "uint8"), (np.zeros((0, 9, 3), np.uint8), "height x width")],
)
def test_a_bad_frame_names_the_cause_and_the_monitor_goes_on(frame, cause):
    monitor = heedful.Monitor()
    with pytest.raises((TypeError, ValueError), match=cause):
        monitor.update(frame, 0)
    assert monitor.update(seated(), 5).face
    for seconds in (4, float("nan")):
        with pytest.raises(ValueError, match="seconds"):
            monitor.update(seated(), seconds)


def test_a_missing_damaged_or_wrong_model_is_named(tmp_path):
    with pytest.raises(heedful.HeedfulError, match="scene model is missing"):
        heedful.Monitor(models=tmp_path)
    (tmp_path / "scene.onnx").write_bytes(b"nonsense")
    with pytest.raises(heedful.HeedfulError, match="cannot be loaded"):
        heedful.Monitor(models=tmp_path)
    shutil.copy(asset_folder("models") / "face.onnx", tmp_path / "scene.onnx")
    with pytest.raises(heedful.HeedfulError, match="is not a scene model"):
        heedful.Monitor(models=tmp_path)


def test_a_kept_reading_never_hides_a_blink():
    opened, shut = seated(), eyes_shut(seated())
    for blink_at in range(20, 29):  # at each age of the kept reading
        frames = live(opened, 2.4)
        frames[blink_at] = shut
        faces = [reading.face for reading in watch(frames)]
        assert [index for index, face in enumerate(faces) if face.eyes_closed] == [blink_at]
        assert len({id(face) for face in faces}) < len(faces) / 2


def test_a_restless_heads_blinks_are_all_seen_and_its_place_is_never_stale():
    opened, shut, blinks = seated(), eyes_shut(seated()), list(range(11, 90, 7))
    shifts = [round(30 * np.sin(index / 6)) for index in range(90)]
    frames = (np.roll(shut if index in blinks else opened, shift, axis=1) for index, shift in enumerate(shifts))
    faces = [reading.face for reading in watch(with_noise(frames))]
    assert [index for index, face in enumerate(faces) if face.eyes_closed] == blinks
    assert np.ptp([face.box.centre[0] - shift for face, shift in zip(faces, shifts, strict=True)]) < 30
    assert np.ptp([face.points[:12, 0].mean() - shift for face, shift in zip(faces, shifts, strict=True)]) < 10


def test_a_student_who_comes_into_a_long_empty_room_is_found_at_once():
    portrait, room = seated(), empty_room()
    arrived = room.copy()
    arrived[100:340, 210:430] = portrait[100:340, 210:430]
    for seconds in (7, 7.6, 8.2):
        assert watch(live(room, seconds) + live(arrived, 0.4))[-1].face


@pytest.mark.parametrize("period", [2, 3, 4, 8, 16])
def test_a_picture_that_repeats_only_between_readings_is_not_frozen(period):
    frames = list(itertools.islice(with_noise(itertools.repeat(seated())), period)) * (96 // period)
    assert {reading.state for reading in watch(frames)} == {"attentive"}
