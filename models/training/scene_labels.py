"""Whole pictures for the scene networks, with the teachers' labels wherever a set has none of its own."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from heedful.geometry import Box

from . import datasets
from .datasets import pictures
from .store import Scene
from .teachers import BoxTeacher, PoseTeacher

SURE_FACE = 0.7
POSED_FROM_PIXELS = 36
LONGEST_SIDE = 512  # of a picture with no boxes of its own


class Source(NamedTuple):
    path: Path
    boxes: datasets.Boxes | None = None
    masked: float | list[float] = 0.0
    all_boxed: bool = False


def scene_sets(data: Path) -> dict[str, Callable[[], Iterable[Source]]]:
    return {
        "wider": lambda: (
            Source(path, boxes, math.nan if "Surgeons" in path.name else 0, all_boxed=True)
            for path, boxes in datasets.wider_training(data)
        ),
        "mask-boxes": lambda: (Source(*picture) for picture in datasets.mask_boxes(data, training=True)),
        "mask-scenes": lambda: (Source(path, masked=math.nan) for path in pictures(data / "mask-scenes")),
        "rooms": lambda: map(Source, datasets.rooms(data, training=True)),
        "news-photos": lambda: map(Source, pictures(data / "news-photos")),
        "scenes": lambda: map(Source, pictures(data / "scenes")[::2]),
        "objects": lambda: map(Source, pictures(data / "objects")),
    }


def as_box(corners: list[float]) -> Box:
    left, top, right, bottom = corners
    return Box(left, top, max(right - left, 1), max(bottom - top, 1))


class SceneLabeller:
    def __init__(self, data: Path) -> None:
        self._boxes, self._pose = BoxTeacher(data, 0.4), PoseTeacher(data)

    def label(self, source: Source) -> Scene:
        image = np.asarray(cv2.imread(str(source.path)))
        if source.boxes is None and (scale := LONGEST_SIDE / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        rows = np.zeros((0, 5), np.float32)
        if not source.all_boxed:
            rows = self._boxes.faces(image, min(LONGEST_SIDE, max(image.shape)))
        found = np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]])
        faces = found[rows[:, -1] >= SURE_FACE] if source.boxes is None else source.boxes
        boxes, grey = list(map(as_box, faces.tolist())), cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        doubtful = found[[all(as_box(each).overlap(box) < 0.5 for box in boxes) for each in found.tolist()]]
        rotations = np.full((len(faces), 3, 3), np.nan, np.float32)
        for row, box in enumerate(boxes):
            if box.size >= POSED_FROM_PIXELS:
                rotations[row] = self._pose.rotation(grey, box)
        return Scene(grey, faces, doubtful, rotations, np.full(len(faces), source.masked, np.float32))
