"""WIDER FACE's average precision, by its own rules."""

from collections.abc import Callable, Iterator
from pathlib import Path
from time import process_time

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from scipy.io import loadmat

from heedful import find_faces
from heedful.analysis.media import read_image
from heedful.vision.imaging import to_grey
from heedful.vision.photograph import networks
from heedful.vision.scene_network import overlaps
from models.training.datasets import wider_part
from models.training.teachers import BoxTeacher

from .material import Setup
from .rows import Row

LEVELS = ("easy", "medium", "hard")
GOALS = (0.85, 0.82, 0.68)
MIN_CONFIDENCE = 0.02
LAST_PIXEL = np.array([0, 0, 1, 1])  # the set counts it as inside the box
Rows = NDArray[np.float64]  # x, y, width, height, and for a detection its confidence
Truth = tuple[Rows, list[NDArray[np.bool_]]]  # every box, and which of them count at each level


def truths(data: Path, part: str) -> dict[Path, Truth]:
    levels = [loadmat(data / f"wider/labels/gt/wider_{level}_val.mat") for level in LEVELS]
    found = {}
    for event, (folder,) in enumerate(levels[0]["event_list"]):
        for picture, (name,) in enumerate(levels[0]["file_list"][event][0]):
            if wider_part(name[0]) == part:
                boxes = levels[0]["face_bbx_list"][event][0][picture][0].astype(float)
                counted = [np.isin(np.arange(len(boxes)) + 1, each["gt_list"][event][0][picture][0]) for each in levels]
                found[data / "wider/images" / folder[0] / f"{name[0]}.jpg"] = boxes, counted
    return found


def average_precision(detections: list[Rows], labels: list[Truth], level: int) -> float:
    """A detection of a face that does not count at this level is neither right nor wrong."""
    outcomes = []
    for rows, (boxes, counted) in zip(detections, labels, strict=True):
        rows, taken = rows[np.argsort(-rows[:, 4])], set()
        overlap = overlaps(rows[:, :4] + LAST_PIXEL, boxes + LAST_PIXEL)
        for confidence, nearest, hit in zip(rows[:, 4], overlap.argmax(1), overlap.max(1) >= 0.5, strict=True):
            if not hit or counted[level][nearest]:
                outcomes.append((confidence, hit and nearest not in taken))
            if hit:
                taken.add(nearest)
    right = np.array([hit for _, hit in sorted(outcomes, key=lambda outcome: -outcome[0])], bool)
    precision = right.cumsum() / np.arange(1, len(right) + 1)
    wanted = sum(counted[level].sum() for _, counted in labels)
    return float(np.maximum.accumulate(precision[::-1])[::-1][right].sum() / wanted)


def wider(setup: Setup, part: str = "evaluation") -> Iterator[Row]:
    labels, scene = truths(setup.data, part), networks(setup.models)[0]
    peer = BoxTeacher(setup.data, MIN_CONFIDENCE)
    methods: dict[str, Callable[[MatLike], object]] = {
        "`find_faces`": lambda image: [
            (*face.box, face.confidence) for face in find_faces(image, MIN_CONFIDENCE, models=setup.models)
        ],
        "the network alone, once": lambda image: [
            (*each.box, each.confidence) for each in scene.find(to_grey(image), MIN_CONFIDENCE)
        ],
        "peer": lambda image: peer.faces(image, max(image.shape))[:, [0, 1, 2, 3, -1]],
    }
    said, precisions, spent = {}, {}, {}
    for name, method in methods.items():
        detections, started = [], process_time()
        for path in labels:
            detections.append(np.array(method(read_image(path)), float).reshape(-1, 5))
        spent[name] = 1000 * (process_time() - started) / len(labels)
        precisions[name] = [average_precision(detections, list(labels.values()), level) for level in range(len(LEVELS))]
        said[name] = ", ".join(f"{each:.3f}" for each in precisions[name])
    for name in ("`find_faces`", "the network alone, once"):
        figures = said[name], f"YuNet: {said['peer']}", "0.883, 0.873, 0.810", ", ".join(map(str, GOALS))
        met = all(ours >= goal for ours, goal in zip(precisions[name], GOALS, strict=True))
        yield Row(f"WIDER FACE AP (easy, medium, hard): {name}", *figures, met)
    ours, theirs = spent["`find_faces`"], spent["peer"]
    yield Row("CPU time of `find_faces` there", f"{ours:.0f} ms", f"YuNet: {theirs:.0f} ms", "", "ahead", ours < theirs)
