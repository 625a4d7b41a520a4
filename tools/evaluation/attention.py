"""The score against people's ratings, and what must not be misjudged: notes, laughs, a bad start, a slow camera."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from cv2.typing import MatLike
from PIL import Image

from heedful import Reading
from heedful.analysis.media import read_image
from models.training import datasets

from .material import (
    FPS,
    Setup,
    as_webcam,
    at_webcam_size,
    back_and_forth,
    clip_frames,
    count_row,
    held,
    with_noise,
)
from .rows import Row
from .scenes import moved, people

ENGAGED_EACH = 30  # of a person's engaged pictures, at most; all of the disengaged are used
# Of AFLW2000, model-labelled.
LOWERED = (371, 782, 841, 877, 973, 1060, 1061, 1097, 1406, 1503, 1920, 1921)
LAUGHING = (80, 126, 217, 320, 374, 554, 557, 613, 713, 795, 984, 1016, 1226)


def rated_pairs(setup: Setup) -> Iterator[tuple[bool, Path, Path]]:
    """Whether people rated a picture engaged, one of that person's other engaged pictures, and the picture."""
    by_person: dict[int, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in datasets.pictures(setup.data / "engagement"):
        person = int(path.stem.split("_")[0].removeprefix("img"))
        if person % 4 == (0 if setup.use == "training" else 2):
            with Image.open(path) as image:
                if (image.mode, image.size) == ("L", (100, 100)):  # any other format gives the label away
                    by_person[person][path.parent.name].append(path)
    chance = random.Random(0)
    for folders in by_person.values():
        engaged = folders["3"]
        for path in folders["1"] + chance.sample(engaged, min(len(engaged), ENGAGED_EACH)):
            if others := [each for each in engaged if each != path]:
                yield path in engaged, chance.choice(others), path


def last_score(reading: Reading) -> float:
    return {"nobody": 0, "unknown": 50}.get(reading.state, reading.score or 0)


def auc(higher: list[float], lower: list[float]) -> float:
    return float((np.sign(np.subtract.outer(higher, lower)).mean() + 1) / 2)


def rated_students(setup: Setup) -> Iterator[Row]:
    scores: dict[tuple[str, bool], list[float]] = defaultdict(list)
    for engaged, first, rated in rated_pairs(setup):
        for preset in ("default", "paper"):
            readings = setup.watch(held((5, as_webcam(first)), (13, as_webcam(rated))), preset)
            scores[preset, engaged].append(last_score(readings[-1]))
    high, low = scores["default", True], scores["default", False]
    ours, papers = auc(high, low), auc(scores["paper", True], scores["paper", False])
    name = f"Rated students: AUC, for {len(high)} engaged pictures and {len(low)} disengaged"
    yield Row(name, f"{ours:.3f}", "", f"its rule, here: {papers:.3f}", "0.92; aim 0.97", ours >= 0.92)
    apart = fmean(high) >= 85 and fmean(high) - fmean(low) >= 20
    yield Row("Their mean scores", f"{fmean(high):.0f} and {fmean(low):.0f}", goal="85, and 20 lower", met=apart)


def pointing_series(setup: Setup) -> list[dict[tuple[float, float], MatLike]]:
    """Each sitting of each person, by yaw and pitch, as filmed and mirrored."""
    series: dict[tuple[str, bool], dict[tuple[float, float], MatLike]] = defaultdict(dict)
    for look in datasets.pointing04(setup.data, setup.use):
        if look.yaw == 0 or (look.pitch == 0 and abs(look.yaw) == 45):
            picture = at_webcam_size(read_image(look.path))
            series[look.path.name[:9], False][look.yaw, look.pitch] = picture
            series[look.path.name[:9], True][-look.yaw, look.pitch] = cv2.flip(picture, 1)
    return list(series.values())


def states(readings: list[Reading]) -> set[str]:
    return {reading.state for reading in readings}


def looking_down(setup: Setup) -> Iterator[Row]:
    cases = [(each[0, 0], each[0, pitch]) for each in pointing_series(setup) for pitch in (-30, -60)]
    notes = [setup.watch(held(*[(13, screen), (13, down)] * 4)) for screen, down in cases]
    right = [states(each) == {"attentive"} for each in notes]
    yield count_row("Notes and the screen for 13 s each, in turn: always `attentive`", right, 0.93, "93%")
    drop = fmean(last_score(each[13 * FPS - 1]) - last_score(each[-1]) for each in notes)
    yield Row("How much lower the notes score", f"{drop:.0f} points", goal="20", met=drop >= 20)
    right = ["drowsy" not in states(each[: 23 * FPS]) for each in notes]
    yield count_row("Head 30° or 60° down for 10 s: never `drowsy`", right, 0.9, "90%")
    phones = (setup.watch(held(*[(5, screen), (85, down)] * 3))[120 * FPS : 240 * FPS] for screen, down in cases)
    right = ["attentive" not in states(each) for each in phones]
    yield count_row(
        "Down for 85 s at a time, with 5 s up between: not `attentive` from 2 to 4 minutes", right, 0.93, "93%"
    )

    bowed: list[MatLike] = []
    for path in datasets.closed_eyes(setup.data, training=setup.use == "training"):
        if len(bowed) < 20 and (face := setup.central_face(picture := as_webcam(path))) and face.pitch < -18:
            bowed.append(picture)
    right = [setup.watch(held((100, picture)))[-1].state != "attentive" for picture in bowed]
    yield count_row("Shut eyes and a bowed head: not `attentive` after 100 s", right, 0.75, "75%")


def sleepy(setup: Setup, picture: MatLike) -> bool:
    """Whether a picture that is held for 4 s reads as drowsy, or as a yawn."""
    readings = setup.watch(held((4, picture)))
    return "drowsy" in states(readings) or any("yawn" in event.kind for each in readings for event in each.events)


def lowered_and_laughing(setup: Setup) -> Iterator[Row]:
    for name, numbers in (("lowered eyes", LOWERED), ("laughs", LAUGHING)):
        pictures = [at_webcam_size(read_image(setup.data / f"aflw2000/image{number:05}.jpg")) for number in numbers]
        right = [not sleepy(setup, each) for picture in pictures for each in (picture, cv2.flip(picture, 1))]
        yield count_row(f"Photographs of {name}, held 4 s: not `drowsy`, and no yawn", right, 0.9, "90%")


def baselines(setup: Setup) -> Iterator[Row]:
    right = []
    for person in people(setup):
        readings = setup.watch(held((3, moved(person, size=300)), (60, moved(person, size=140))))
        right.append(states(readings[13 * FPS :]) == {"attentive"})
    yield count_row("Leaning in for the first 3 s, then sitting back: `attentive`", right, 1, "all")
    starts = [(each[yaw, 0], each[0, 0]) for each in pointing_series(setup) for yaw in (-45, 45)]
    right = [
        states(setup.watch(held((5, turned), (25, screen)))[15 * FPS :]) == {"attentive"} for turned, screen in starts
    ]
    yield count_row("Starting turned by 45°, then facing the screen: `attentive`", right, 1, "all")
    laps = [each[0, pitch] for each in pointing_series(setup) for pitch in (-30, -60)]
    right = [setup.watch(held((100, lap)))[-1].state != "attentive" for lap in laps]
    yield count_row("Looking at the lap from the start: not `attentive` after 100 s", right, 0.9, "90%")


def low_frame_rate(setup: Setup) -> Iterator[Row]:
    right = []
    for clip in setup.clips("blinks"):
        frames = with_noise(list(back_and_forth(clip_frames(clip), 180))[::FPS])
        right.append("drowsy" not in states(setup.watch(frames, fps=1)))
    yield count_row("Blinking clips at one frame a second, for 3 minutes: never `drowsy`", right, 0.9, "90%")


def sunglasses(setup: Setup) -> Iterator[Row]:
    paths = [path for path in datasets.sunglasses(setup.data, setup.use) if path.stem.endswith("sunglasses")]
    readings = [setup.watch(held((4, at_webcam_size(read_image(path))))) for path in paths if "straight" in path.stem]
    yield count_row("Sunglasses: `attentive`", [each[-1].state == "attentive" for each in readings], 0.9, "90%")
    unseen = [each[-1].face is not None and each[-1].face.gaze is None for each in readings]
    yield count_row("Sunglasses: a face, with no gaze", unseen, 0.9, "90%")
