"""The scene network beside YuNet: faces at webcam range, false faces, pose, masks and time."""

import math
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from time import process_time

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful import Monitor, find_faces
from heedful.analysis.media import read_image
from heedful.vision.photograph import networks
from heedful.vision.scene_network import Candidate, overlaps
from heedful.vision.views import View, cut
from models.training import datasets
from models.training.teachers import BoxTeacher

from .material import HEIGHT, WIDTH, Setup, at_webcam_size, with_border, with_noise
from .pose import labelled
from .rows import Row

PEER_CONFIDENCE = 0.6
PORTRAITS = 300


def scene_pass(setup: Setup, frame: MatLike, min_confidence: float) -> list[Candidate]:
    """As the host does it."""
    view = View.of_scene(frame.shape[1], frame.shape[0])
    return networks(setup.models)[0].find(cut(frame, view), min_confidence, view.width / view.columns)


def mfr2(setup: Setup) -> list[tuple[MatLike, bool]]:
    rows = (line.split(", ") for line in (setup.data / "mfr2/mfr2_labels.txt").read_text().strip().splitlines())
    return [
        (read_image(setup.data / "mfr2" / name / f"{name}_{int(number):04}.png"), kind.strip() != "no-mask")
        for name, number, kind in rows
    ]


def in_a_room(portrait: MatLike, room: MatLike, seed: int, exposure: float, window: bool) -> MatLike:
    """The portrait, 90 to 260 px tall, near the middle of a 640x480 room."""
    chosen = random.Random(seed)
    side, left, top = chosen.randint(90, 260), chosen.randint(-40, 40), chosen.randint(-30, 30)
    left, top = left + (WIDTH - side) // 2, top + (HEIGHT - side) // 2
    frame = cv2.convertScaleAbs(cv2.resize(room, (WIDTH, HEIGHT)), alpha=1.6 if window else 1, beta=60 * window)
    fitted = cv2.resize(portrait, (side, side), interpolation=cv2.INTER_AREA)
    frame[top : top + side, left : left + side] = cv2.convertScaleAbs(fitted, alpha=0.25 if window else 1)
    return next(with_noise([frame], exposure, seed))


def webcam_range(setup: Setup) -> Iterator[Row]:
    adults = [path for path in datasets.utkface(setup.data, training=False) if 15 <= int(path.name.split("_")[0]) <= 45]
    anyone = [read_image(path) for path in random.Random(0).sample(adults, PORTRAITS)]
    dark = [read_image(path) for path in adults if path.name.split("_")[2] == "1"]
    cases = {
        "masked": ([image for image, masked in mfr2(setup) if masked], 1, False),
        "dark-skinned": (dark, 1, False),
        "dim": (anyone, 0.25, False),
        "back-lit": (anyone, 1, True),
        "dark-skinned and dim": (dark, 0.25, False),
        "dark-skinned and back-lit": (dark, 1, True),
    }
    rooms, peer = datasets.rooms(setup.data, training=False), BoxTeacher(setup.data, PEER_CONFIDENCE)
    methods: dict[str, Callable[[MatLike], list[tuple[float, float]]]] = {
        "find_faces": lambda frame: [face.box.centre for face in find_faces(frame, models=setup.models)],
        "Monitor's first frame": lambda frame: [
            face.box.centre for face in [Monitor(models=setup.models).update(frame, 0).face] if face
        ],
        "peer: YuNet at 320x240": lambda frame: [tuple(row[:2] + row[2:4] / 2) for row in peer.faces(frame, 320)],
    }
    for case, (portraits, exposure, window) in cases.items():
        found = dict.fromkeys(methods, 0)
        for seed, portrait in enumerate(portraits):
            frame = in_a_room(portrait, read_image(rooms[seed]), seed, exposure, window)
            for name, method in methods.items():
                found[name] += any(math.dist(centre, (WIDTH / 2, HEIGHT / 2)) < 100 for centre in method(frame))
        ours, first_frame, theirs = found.values()
        counts = f"{ours} of {len(portraits)} ({first_frame})", f"YuNet: {theirs}"
        yield Row(f"Found at webcam range: {case}", *counts, "", "98%; aim 99.5%", ours >= 0.98 * len(portraits))


def false_faces(setup: Setup) -> Iterator[Row]:
    paths, peer = datasets.rooms(setup.data, training=False), BoxTeacher(setup.data, PEER_CONFIDENCE)
    counts = np.zeros((2, 2), int)
    for path in paths:
        room = read_image(path)
        for row, image in enumerate((room, at_webcam_size(room))):
            counts[row] += len(find_faces(image, models=setup.models)), len(peer.faces(image, max(image.shape)))
    for size, (ours, theirs) in zip(("their own size", "640×480"), counts.tolist(), strict=True):
        figures = (f"{100 * count / len(paths):.1f} ({count})" for count in (ours, theirs))
        name = f"False faces in 100 rooms, at {size}"
        yield Row(name, next(figures), f"YuNet: {next(figures)}", "", "2; aim 0.5", ours <= 0.02 * len(paths))


def one_pass_pose(setup: Setup) -> Iterator[Row]:
    errors, missed = [], 0
    for path, pose in labelled(setup.data):
        image = read_image(path)
        middle = (image.shape[1] / 2, image.shape[0] / 2)
        face = min(scene_pass(setup, image, 0.4), key=lambda each: math.dist(each.box.centre, middle), default=None)
        missed += face is None
        errors.append(abs(np.subtract((face.yaw, face.pitch, face.roll) if face else 0, pose)))
    error = float(np.mean(errors))
    yield Row("Pose from the host's one pass", f"{error:.2f}° ({missed} missed)", goal="7.5°; aim 6°", met=error <= 7.5)


def precision_and_recall(name: str, counts: Sequence[int], goals: tuple[float, float], paper: str = "") -> Row:
    right, said, wanted = counts
    precision, recall = right / max(said, 1), right / wanted
    ours, met = f"{precision:.3f}, {recall:.3f} ({right} of {wanted})", precision >= goals[0] and recall >= goals[1]
    return Row(f"{name}: precision, recall", ours, "", paper, ", ".join(map(str, goals)), met)


def masks(setup: Setup) -> Iterator[Row]:
    said = [((face := setup.central_face(with_border(image))) and face.masked, truth) for image, truth in mfr2(setup)]
    for name, kind in (("masked", True), ("bare", False)):
        counts = said.count((kind, kind)), sum(ours is kind for ours, _ in said), sum(each is kind for _, each in said)
        yield precision_and_recall(f"MFR2, {name}", counts, (0.95, 0.95))
    totals = np.zeros((2, 3), int)
    for path, corners, classes in datasets.mask_boxes(setup.data, training=False):
        faces = find_faces(read_image(path), models=setup.models)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]], dtype=float)
        left = set(range(len(boxes)))
        for face, overlap in zip(
            faces, overlaps(np.reshape([face.box for face in faces], (-1, 4)), boxes), strict=True
        ):
            label = int(overlap.argmax()) if overlap.max() >= 0.5 else None
            if label is None or not math.isnan(classes[label]):  # a mask worn wrongly is neither
                right = label in left and classes[label] == face.masked
                totals[int(face.masked), :2] += right, 1
                left -= {label} if right else set()
        totals[:, 2] += classes.count(0), classes.count(1)
    for name, row in (("masked", totals[1]), ("with bare faces too", totals.sum(axis=0))):
        yield precision_and_recall(f"Mask boxes, {name}", row.tolist(), (0.835, 0.813), "0.835, 0.813")


def scene_time(setup: Setup) -> Iterator[Row]:
    portraits = [read_image(path) for path in datasets.utkface(setup.data, training=False)[500:1180:20]]
    one, crowd = at_webcam_size(with_border(portraits[0])), np.full((HEIGHT, WIDTH, 3), 128, np.uint8)
    for index, portrait in enumerate(portraits):
        top, left = 12 + 94 * (index // 7), 12 + 90 * (index % 7)
        crowd[top : top + 72, left : left + 72] = cv2.resize(portrait, (72, 72), interpolation=cv2.INTER_AREA)
    peer, small = BoxTeacher(setup.data, PEER_CONFIDENCE), cv2.resize(one, (320, 240))
    jobs: dict[str, Callable[[], int]] = {
        "one face": lambda: len(scene_pass(setup, one, 0.5)),
        "a crowd": lambda: len(scene_pass(setup, crowd, 0.5)),
        "peer: YuNet at 320x240": lambda: len(peer.faces(small, 320)),
    }
    spent: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(30):
        for name, job in jobs.items():
            started = process_time()
            for _ in range(10):
                job()
            spent[name].append((process_time() - started) * 100)
    alone, many, theirs = map(statistics.median, spent.values())
    ours = f"{alone:.2f} ms, {alone / theirs:.2f} of the peer's"
    yield Row("CPU time of the host's pass", ours, f"YuNet: {theirs:.2f} ms", "", "1/2; aim 1/4", alone <= theirs / 2)
    yield Row(f"The same, for {jobs['a crowd']()} faces", f"{many:.2f} ms", goal="within 10%", met=many <= 1.1 * alone)
