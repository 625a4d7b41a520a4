"""Head pose on AFLW2000: ours, the two papers' methods and the teacher's."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import process_time

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful import Face
from heedful.analysis.media import read_image
from heedful.geometry import euler_degrees
from heedful.vision.paper_pose import DbNet, pose_from_points
from heedful.vision.photograph import networks
from heedful.vision.views import View, cut
from models.training import datasets
from models.training.teachers import PoseTeacher

from .material import Setup
from .rows import Row

Method = Callable[[MatLike, Face], Sequence[float]]


@functools.cache
def labelled(data: Path) -> list[tuple[Path, tuple[float, float, float]]]:
    poses = ((path, datasets.pose_label(path)) for path in datasets.pictures(data / "aflw2000"))
    return [(path, pose) for path, pose in poses if max(map(abs, pose)) <= 99]


def head_pose(setup: Setup) -> Iterator[Row]:
    teacher, network = PoseTeacher(setup.data), networks(setup.models)[1]

    def one_look(image: MatLike, face: Face) -> Sequence[float]:
        view = View.of_face(face.box)
        again = network.read(view, cut(image, view))
        return again.yaw, again.pitch, again.roll

    methods: dict[str, Method] = {
        "one look, as when tracking": one_look,
        "DB-Net": DbNet(setup.models).pose,
        "solvePnP on our points": lambda _, face: pose_from_points(face),
        "peer": lambda image, face: euler_degrees(
            teacher.rotation(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), face.box).tolist()
        ),
    }
    pictures = labelled(setup.data)
    answers = {name: np.zeros((len(pictures), 3)) for name in ("find_faces", *methods)}
    spent, missed = dict.fromkeys(answers, 0.0), 0
    for row, (path, _) in enumerate(pictures):
        image, started = read_image(path), process_time()
        face = setup.central_face(image)
        spent["find_faces"] += process_time() - started
        if face is None:
            missed += 1
            continue
        answers["find_faces"][row] = face.yaw, face.pitch, face.roll
        for name, method in methods.items():
            started = process_time()
            answers[name][row] = np.nan_to_num(method(image, face))
            spent[name] += process_time() - started
    errors = {name: abs(angles - [pose for _, pose in pictures]).mean() for name, angles in answers.items()}
    said = {name: f"{error:.2f}°, {1000 * spent[name] / len(pictures):.2f} ms" for name, error in errors.items()}
    name, error = f"Head pose by `find_faces`, which misses {missed}", errors["find_faces"]
    yield Row(name, f"{error:.2f}°", f"opentrack: {said.pop('peer')}", "4.71°", "4.4°; aim 3.8°", error <= 4.4)
    yield from (Row(f"From its boxes: {name}", figures) for name, figures in list(said.items())[1:])
