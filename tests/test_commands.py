"""The commands, run as a user runs them."""

import contextlib
import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from heedful.analysis.media import Video, write_video
from heedful.analysis.parallel import mapped, read_ahead
from heedful.student.site_api import SiteApi
from heedful_demo import footage
from heedful_demo.classroom import open_classroom
from heedful_host.network import Network
from heedful_host.system import SIGNER

from .helpers import empty_room, eyes_shut, heedful, live, require, seated


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    """3 s awake, 4 s asleep, 4 s away."""
    path = tmp_path_factory.mktemp("videos") / "léçon <b> 1.mp4"
    awake = list(footage.animate(3))[::2]
    asleep = [eyes_shut(frame) for frame in awake[:10]] * 6
    write_video(path, 15, iter(awake + asleep + live(empty_room(), 4)))
    return path


def ffmpeg(*arguments):
    require(shutil.which("ffmpeg"), "ffmpeg")
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def analysed(path, *options):
    result = heedful("analyze", path, "--json", *options)
    assert result.returncode == 0, result.stderr
    assert "frames" in result.stderr
    return json.loads(result.stdout)


def assert_tells_the_lecture(result):
    assert result["seconds"] == pytest.approx(11, abs=0.3)
    assert [result["timeline"][second]["state"] for second in (1, 6, 10)] == ["attentive", "drowsy", "nobody"]
    (closure,) = (event for event in result["events"] if event["kind"] == "long_closure")
    assert (closure["start"], closure["end"]) == pytest.approx((3, 7), abs=0.35)


def test_analyze_writes_every_output(lecture, tmp_path):
    table, page, overlay = (tmp_path / name for name in ("frames.csv", "report.html", "overlay.mp4"))
    result = analysed(lecture, "--csv", table, "--report", page, "--overlay", overlay)
    assert_tells_the_lecture(result)
    assert result["timeline"][10] == {"second": 10, "state": "nobody", "score": None, "faces": 0}
    assert result["minutes"] == [
        {"minute": 0, "perclos": pytest.approx(4 / 7, abs=0.05), "blinks": 0, "yawns": 0, "alert": False}
    ]

    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert len(rows) == 165 and [rows[frame]["eyes_closed"] for frame in (10, 70, 160)] == ["0", "1", ""]
    assert len({(row["yaw"], row["pitch"], row["roll"]) for row in rows[:40]}) > 35  # each frame is measured
    assert abs(float(rows[10]["gaze_yaw"])) < 10 and (rows[70]["gaze_pitch"], rows[10]["fatigue"]) == ("", "0.0")
    html = page.read_text()
    assert "léçon &lt;b&gt; 1.mp4" in html and "long closure" in html and "src=" not in html and "href=" not in html
    drawn, plain = (list(Video(path).frames()) for path in (overlay, lecture))
    assert len(drawn) == 165 and cv2.absdiff(drawn[5][1], plain[5][1])[100:300].max() > 100


def test_analyze_in_words_and_with_no_telemetry(lecture, own_home):
    """With its telemetry on, ONNX Runtime leaves a device id in the home folder."""
    result = heedful("analyze", lecture, env={"HOME": str(own_home)})
    assert "long_closure 1" in result.stdout and not list(own_home.iterdir())


def test_a_phones_rotated_video_reads_upright(lecture, tmp_path):
    ffmpeg("-i", lecture, "-vf", "transpose=1", "-q:v", "2", "-c:v", "mpeg4", tmp_path / "sideways.mp4")
    sideways = bytearray((tmp_path / "sideways.mp4").read_bytes())
    matrix = sideways.rindex(b"tkhd") + 44  # the track header's display matrix, set as a phone sets it
    quarter_turn = (0, -0x10000, 0, 0x10000, 0, 0, 0, 0, 0x40000000)
    sideways[matrix : matrix + 36] = b"".join(number.to_bytes(4, signed=True) for number in quarter_turn)
    (tmp_path / "phone.mp4").write_bytes(sideways)
    assert_tells_the_lecture(analysed(tmp_path / "phone.mp4"))


def test_a_variable_frame_rate_keeps_true_times(lecture, tmp_path):
    thinned = r"select=gte(t\,5)+not(mod(n\,3))"
    ffmpeg("-i", lecture, "-vf", thinned, "-vsync", "vfr", "-q:v", "2", "-c:v", "mpeg4", tmp_path / "vfr.mp4")
    assert_tells_the_lecture(analysed(tmp_path / "vfr.mp4"))


@pytest.mark.parametrize(
    ("name", "content"), [("a.mp4", b""), ("a.mp4", b"\0\1" * 5000), ("a.txt", b"some notes\n" * 500)]
)
@pytest.mark.parametrize("command", [["analyze"], ["demo", "--headless", "--video"]])
def test_a_file_that_is_not_a_video(command, name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    result = heedful(*command, tmp_path / name)
    assert (result.returncode, result.stderr) == (1, f"heedful: {tmp_path / name} is not a video that can be read.\n")


def test_analyze_names_what_is_wrong_and_destroys_nothing(lecture, tmp_path):
    before = lecture.read_bytes()
    for arguments, cause in [
        ([tmp_path / "none.mp4"], "No such file"),
        ([lecture, "--overlay", lecture], "is the video itself"),
        ([lecture, "--report", tmp_path / "no/report.html"], "cannot be written"),
        ([lecture, "--models", tmp_path], "model is missing"),
    ]:
        result = heedful("analyze", *arguments)
        assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr
    assert lecture.read_bytes() == before


def test_faces_goes_on_past_a_bad_file_and_overwrites_nothing(tmp_path):
    picture, bad = tmp_path / "é.png", tmp_path / "bad.jpg"
    picture.write_bytes(original := cv2.imencode(".png", seated())[1].tobytes())
    bad.write_bytes(b"")
    result = heedful("faces", bad, picture, "--json", "--draw", tmp_path)
    assert result.returncode == 1 and "bad.jpg is not a picture" in result.stderr
    (face,) = json.loads(result.stdout)[0]["faces"]
    assert face["eyes_closed"] is False and face["box"] == pytest.approx([239, 84, 161, 202], abs=15)
    assert picture.read_bytes() == original != (tmp_path / "é-2.png").read_bytes()


def test_faces_reads_a_picture_as_a_viewer_shows_it(tmp_path):
    upright, turn = Image.fromarray(seated()[..., ::-1]), Image.Exif()
    turn[0x0112] = 6  # as a phone held upright writes it
    sideways = upright.transpose(Image.Transpose.ROTATE_90)
    sideways.save(tmp_path / "phone.jpg", exif=turn)
    sideways.convert("RGBA").save(tmp_path / "alpha.png", exif=turn)
    upright.convert("CMYK").save(tmp_path / "print.jpg")
    upright.convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(np.asarray(upright.convert("L")) * np.uint16(16)).save(tmp_path / "twelve-bit.tiff")
    found = json.loads(heedful("faces", *tmp_path.glob("*.*"), "--json").stdout)
    assert [[face["box"] for face in each["faces"]] for each in found] == [
        [pytest.approx([239, 84, 161, 202], abs=15)]
    ] * 5
    Image.new("1", (20_000, 10_001)).save(tmp_path / "huge.png")
    assert "over the limit of 200 megapixels" in heedful("faces", tmp_path / "huge.png").stderr


def test_analyze_a_room_writes_every_output(tmp_path):
    one, nobody = (
        cv2.resize(each[:, 120:520], (200, 240), interpolation=cv2.INTER_AREA) for each in (seated(), empty_room())
    )
    frames = live(np.hstack([one, one, one]), 3, 10) + live(np.hstack([one, nobody, one]), 2, 10)
    write_video(video := tmp_path / "<room>.mp4", 10, iter(frames))
    table, page, overlay = (tmp_path / name for name in ("faces.csv", "report.html", "overlay.mp4"))
    result = analysed(video, "--room", "--csv", table, "--report", page, "--overlay", overlay)
    assert [row["faces"] for row in result["timeline"]] == [3, 3, 3, 2, 2] and result["timeline"][0]["score"] == 100
    assert sorted(person["looks"] for person in result["people"]) == [6, 10, 10]
    assert len(table.read_text().splitlines()) == 27 and len(list(Video(overlay).frames())) == 50
    assert "&lt;room&gt;.mp4" in page.read_text() and "face the front" in page.read_text()
    write_video(video, 10, iter(live(nobody, 1, 10)))
    assert "none was seen" in heedful("analyze", video, "--room", "--report", page).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep the registration outside the home folder")
def test_install_doctor_uninstall(own_home):
    before = heedful("doctor")
    assert before.returncode == 1 and "Run: heedful install" in before.stdout
    assert heedful("install").returncode == 0
    for folder, allowed in [
        (".config/google-chrome/NativeMessagingHosts", "origins"),
        (".mozilla/native-messaging-hosts", "extensions"),
    ]:
        manifest = json.loads((own_home / folder / "org.heedful.host.json").read_text())
        assert os.access(manifest["path"], os.X_OK) and len(manifest[f"allowed_{allowed}"]) == 1
    assert heedful("doctor").returncode == 0
    assert heedful("uninstall").returncode == 0
    assert not list(own_home.rglob("org.heedful.host.json"))


@pytest.mark.slow
def test_demo_with_no_browser_says_how_to_get_one():
    result = heedful("demo", "--headless", "--seconds", 8, env=os.environ | {"PATH": str(Path(sys.executable).parent)})
    assert result.returncode == 0, result.stderr
    assert "No browser was found" in result.stdout and "public-domain portrait" in result.stdout
    assert json.loads(result.stdout.splitlines()[-1])[0]["score"] > 90


async def test_the_demos_host_hears_of_its_lecture_at_the_first_asking():
    async with open_classroom() as room, contextlib.aclosing(Network()) as network:
        await room.enrol("Student")
        lecture = await room.start_lecture()
        assert (await SiteApi(network, SIGNER).preview(room.site, room.course.code)).status.lecture.id == lecture.id


@pytest.mark.slow
def test_demo_with_a_simulated_class():
    no_browser = os.environ | {"PATH": str(Path(sys.executable).parent)}
    result = heedful("demo", "--class", 30, "--seconds", 12, env=no_browser)
    names = {summary["student"] for summary in json.loads(result.stdout.splitlines()[-1])}
    assert names == {"Demo student", *(f"Simulated {number:02}" for number in range(1, 31))}


def test_demo_in_a_browser_leaves_the_users_profile_alone(browser_kind, own_home, tmp_path):
    write_video(tmp_path / "me.mp4", 30, footage.animate(2))
    result = heedful(
        "demo", "--headless", "--seconds", 9, "--browser", browser_kind.__name__.lower(), "--video", tmp_path / "me.mp4"
    )
    assert result.returncode == 0, result.stderr
    summaries = json.loads(result.stdout.splitlines()[-1])
    assert summaries and all(summary["score"] > 90 for summary in summaries)
    assert not [
        path for path in own_home.rglob("*") if any(word in path.name for word in ("chrom", "mozilla", "heedful"))
    ]


def test_work_on_threads_keeps_its_order_and_reads_only_a_little_ahead():
    taken = []
    numbers = (taken.append(number) or number for number in range(1, 200))
    for count, doubled in enumerate(mapped(lambda number: 2 * number, read_ahead(numbers), workers=3), 1):
        assert doubled == 2 * count and len(taken) <= count + 8
    assert count == 199
