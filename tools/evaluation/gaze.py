"""Gaze against Columbia's true labels, and how gaze and lowered eyes fare for each kind of face."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from heedful.analysis.media import read_image
from models.training import datasets

from .attention import sleepy
from .material import Setup, at_webcam_size
from .rows import Row

# Columbia's evaluated people, model-labelled from their pictures.
GROUPS = {"glasses": (1, 17, 25, 37, 41), "narrow eyes": (1, 13, 25, 41), "dark skin": (45, 53)}


def errors(setup: Setup, looks: list[datasets.Look]) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
    """Degrees for each picture, the same less its person's mean offset, and how many had no gaze, read as 0°."""
    faces = (setup.central_face(datasets.strip_as_face(read_image(look.path))) for look in looks)
    found = [face.gaze if face else None for face in faces]
    off = np.subtract([gaze or (0, 0) for gaze in found], [(look.yaw, look.pitch) for look in looks])
    people = np.array([look.person for look in looks])
    offsets = np.array([off[people == person].mean(axis=0) for person in people])
    return np.linalg.norm(off, axis=1), np.linalg.norm(off - offsets, axis=1), found.count(None)


def gaze_error(setup: Setup) -> Iterator[Row]:
    plain, personal, missing = errors(setup, datasets.columbia_gaze(setup.data, setup.use))
    ours = f"{plain.mean():.2f}° ({missing} of {len(plain):,} have none)"
    yield Row("Gaze error", ours, goal="5.5°; aim 4°", met=plain.mean() <= 5.5)
    yield Row("Less each person's offset", f"{personal.mean():.2f}°", goal="4.2°; aim 3°", met=personal.mean() <= 4.2)


def by_group(setup: Setup) -> Iterator[Row]:
    looks = datasets.columbia_gaze(setup.data, "evaluation")
    for name, members in GROUPS.items():
        own = [look for look in looks if look.person in members]
        plain, personal, _ = errors(setup, own)
        lowered = [at_webcam_size(datasets.strip_as_face(read_image(look.path))) for look in own if look.pitch < 0]
        asleep = Counter(sleepy(setup, picture) for picture in lowered)
        ours = f"{plain.mean():.1f}°; {personal.mean():.1f}°; {asleep[True]} of {asleep.total()}"
        yield Row(f"The same two, and eyes 10° down that read `drowsy`: {name} ({len(members)} people)", ours)
