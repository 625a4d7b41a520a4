"""Scenes put together from a person's picture or clip and an empty room."""

import functools
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.analysis.media import read_image
from heedful.geometry import Box
from models.training import datasets

from .material import HEIGHT, WIDTH, Setup, at_webcam_size, clip_frames, waved

PEOPLE = 20


class Person(NamedTuple):
    frames: list[MatLike]
    face: Box  # in the first
    room: MatLike


@functools.cache
def people(setup: Setup) -> list[Person]:
    """Clips for evaluation. For choosing settings there are none, so portraits from vlogs sway."""
    if setup.use == "evaluation":
        filmed = [clip_frames(clip) for clip in setup.clips("talking")[::2] + setup.clips("blinks")[1::4]]
    else:
        stills = map(read_image, datasets.pictures(setup.data / "vlog-faces")[::700])
        upright = (
            at_webcam_size(each)
            for each in stills
            if (face := setup.central_face(each)) and face.gaze and max(map(abs, face.gaze)) < 12
        )
        filmed = [
            [frame[20:-20, 160:-160] for frame in waved(each, 4, 0.05, seed)]
            for seed, each in enumerate(upright)
            if seed < PEOPLE
        ]
    rooms = datasets.rooms(setup.data, training=setup.use == "training")[::19]
    return [
        Person(frames, face.box, cv2.resize(read_image(room), (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))
        for frames, room in zip(filmed, rooms, strict=False)
        if (face := setup.central_face(frames[0]))
    ]


def moved(
    person: Person,
    size: float,
    place: tuple[float, float] = (320, 210),
    *,
    index: int = 0,
    onto: MatLike | None = None,
    degrees: float = 0,
    reach: tuple[float, float, float] = (1, 0.9, 3),
) -> MatLike:
    """One frame, with the face at that size and place. It reaches so many faces to the sides, above and below."""
    index %= 2 * len(person.frames) - 2
    frame = person.frames[min(index, 2 * len(person.frames) - 2 - index)]  # back and forth
    x, y = person.face.centre
    side, above, below = (person.face.size * each for each in reach)
    left, top = max(0, round(x - side)), max(0, round(y - above))
    part = frame[top : round(y + below), left : round(x + side)]
    scale = size / person.face.size
    mapping = cv2.getRotationMatrix2D((x - left, y - top), -degrees, scale)
    mapping[:, 2] += np.subtract(place, (x - left, y - top))
    canvas = (person.room if onto is None else onto).copy()
    smooth = cv2.blur(part, (round(1 / scale),) * 2) if scale < 0.7 else part
    return cv2.warpAffine(smooth, mapping, (WIDTH, HEIGHT), canvas, borderMode=cv2.BORDER_TRANSPARENT)
