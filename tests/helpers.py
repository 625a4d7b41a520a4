import asyncio
import inspect
import os
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from heedful import Monitor, find_faces
from heedful.geometry import LEFT_EYE, NOSE_TIP, RIGHT_EYE
from heedful_demo import footage


def heedful(*arguments, **options):
    command = [sys.executable, "-m", "heedful", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


async def eventually(check, seconds=60):
    """Waits for a truthy result. The limit is generous: it only ends a failing test."""
    deadline = time.monotonic() + seconds
    while True:
        result = check()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, f"still false after {seconds} s: {inspect.getsource(check).strip()}"
        await asyncio.sleep(0.1)


def require(present, what):
    if not present:
        (pytest.fail if os.getenv("CI") else pytest.skip)(f"needs {what}")


def seated():
    return next(footage.animate(1))


def empty_room():
    return next(footage.animate(1, away=(0, 1)))


def live(picture, seconds, fps=15):
    """A still, with a sensor's noise."""
    random = np.random.default_rng(0)
    grain = [random.integers(0, 4, picture.shape, np.uint8) for _ in range(4)]
    return [cv2.add(picture, grain[index % 4]) for index in range(round(seconds * fps))]


def eyes_shut(picture):
    """The seated portrait, with each lid drawn down over its eye."""
    points, shut = find_faces(picture)[0].points, picture.copy()
    for eye in (points[LEFT_EYE], points[RIGHT_EYE]):
        (x, y), half = eye.mean(axis=0).round().astype(int).tolist(), round(np.ptp(eye[:, 0]) * 0.62)
        skin = (picture[y + half : y + half + 6, x - 4 : x + 4].mean(axis=(0, 1)) * 0.9).tolist()
        cv2.ellipse(shut, (x, y - 1), (half, round(half * 0.6)), 0, 0, 360, skin, -1, cv2.LINE_AA)
        cv2.ellipse(shut, (x, y), (half - 2, half // 4), 0, 0, 180, (45, 50, 70), 2, cv2.LINE_AA)
    return cv2.GaussianBlur(shut, (3, 3), 0)


def turned(picture, amount):
    """The portrait's face as a solid: each part slides sideways by as much as it stands out."""
    face = find_faces(picture)[0]
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in picture.shape[1::-1]))

    def bump(x, y, width, height):
        return np.exp(-(((columns - x) / face.box.width / width) ** 2) - ((rows - y) / face.box.height / height) ** 2)

    depth = 0.42 * bump(*face.box.centre, 0.5, 0.9) + 0.14 * bump(*face.points[NOSE_TIP], 0.15, 0.2)
    shift = (amount * face.box.width * depth).astype(np.float32)
    sources = np.array([np.interp(columns[0], np.maximum.accumulate(row), columns[0]) for row in columns + shift])
    return cv2.remap(picture, sources.astype(np.float32), rows, cv2.INTER_LINEAR)


def blinking(picture, seconds, fps=15):
    """A blink every two seconds."""
    opened, shut = live(picture, 1.8, fps), live(eyes_shut(picture), 0.2, fps)
    return (opened + shut) * round(seconds / 2)


def enrolling(fps=15):
    """What the guide asks for, in a loop: a blink, and a turn of the head."""
    picture = seated()
    turns = [turned(picture, amount) for amount in (-0.2, -0.45, -0.7, *[-0.85] * 4, -0.7, -0.45, -0.2)]
    return (
        blinking(picture, 4, fps) + live(picture, 0.6, fps) + [each for turn in turns for each in live(turn, 0.14, fps)]
    )


def watch(frames, **options):
    monitor = Monitor(**options)
    return [monitor.update(frame, index / 15) for index, frame in enumerate(frames)]
