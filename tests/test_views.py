"""The pixels that a browser cuts, and that the host puts together, are those that the library would cut."""

import base64
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heedful import find_faces
from heedful.vision import batches
from heedful.vision.views import View, cut
from heedful_demo import footage

from .helpers import seated
from .pages import own_page, student_browser

GREY = cv2.cvtColor(seated(), cv2.COLOR_BGR2GRAY)
(FACE,) = find_faces(seated())
VIEW = View.of_face(FACE.box)
FORMATS = {
    "I420": np.vstack([GREY, np.full((240, 640), 128, np.uint8)]),
    "RGBA": cv2.cvtColor(GREY, cv2.COLOR_GRAY2RGBA),
}


@given(st.integers(1, 10), st.integers(-300, 300), st.integers(-300, 300))
def test_each_frame_of_a_batch_has_its_own_eyes_and_a_recent_face(frames, across, down):
    view = VIEW._replace(x=VIEW.x + across, y=VIEW.y + down)
    look = batches.BatchRequest(0, frames, 0, view, None, False, batches.eye_parts(view, FACE, frames))
    sent = [bytes([index]) * columns * rows for index, (_, _, columns, rows) in enumerate(look.face_parts())]
    pictures = [frame.pixels[view] for frame in batches.unpack(look, batches.Batch((640, 480), sent))]
    eyes = ((FACE.points[:12] - view[:2]) * view.columns / view.width).astype(int)
    assert len(pictures) == frames and (pictures[-1] == frames - 1).all()
    for index, picture in enumerate(pictures):
        assert picture.shape == (128, 128) and abs(picture.astype(int) - index).max() <= 2
        assert all(picture[y, x] == index for x, y in eyes if min(x, y) >= 0 and max(x, y) < 128)


def test_a_steady_face_sends_little_over_half_of_its_pixels():
    look = batches.BatchRequest(0, 9, 0, VIEW, None, False, batches.eye_parts(VIEW, FACE, 9))
    assert sum(columns * rows for _, _, columns, rows in look.face_parts()) < 0.6 * 9 * 128 * 128


async def test_a_browser_cuts_what_the_library_does(browser_kind, room):
    async with student_browser(browser_kind, room, footage.animate(1)) as browser:
        page = await own_page(browser, "home")

        async def cut_there(view):
            return np.frombuffer(base64.b64decode(await page.run(f"views.inGrey(frame, {view})")), np.uint8)

        for name, content in FORMATS.items():
            layout = {"format": name, "codedWidth": 640, "codedHeight": 480, "timestamp": 0}
            layout |= {"colorSpace": {"fullRange": True}} if name == "I420" else {}
            data = f"Uint8Array.fromBase64('{base64.b64encode(content).decode()}')"
            await page.run(f"void (window.frame = new VideoFrame({data}, {json.dumps(layout)}))")
            for view in (VIEW, VIEW._replace(x=-40, y=300)):
                whole = (await cut_there(list(view))).reshape(128, 128)
                assert cv2.absdiff(whole, cut(GREY, view)).mean() < 3
                part = await cut_there(f"views.partOf({list(view)}, [31, 27, 80, 45])")
                assert part.reshape(45, 80) == pytest.approx(whole[27:72, 31:111].astype(int), abs=4)
