"""Cut the identity network's training faces, as the product aligns them. Sets already prepared are skipped."""

import argparse
import itertools
import math
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from heedful.geometry import CHIN
from heedful.vision.alignment import aligned, five_points, onto_template
from heedful.vision.photograph import find_faces, nearest_the_centre

from . import datasets
from .datasets import pictures
from .identity_teacher import teacher_graph
from .store import ALIGNED_MARGIN, AlignedFace

LARGEST_PICTURE = 640
MIN_FACE_PIXELS = 56
MAX_YAW = 62
WEBP_QUALITY = 72


class Source(NamedTuple):
    path: Path
    person: str
    tight: bool = False


def spread(paths: list[Path], person: Callable[[Path], str], most: int) -> Iterator[Source]:
    """Up to so many pictures of each person, evenly from all of theirs."""
    for name, group in itertools.groupby(sorted(paths, key=person), person):
        theirs = list(group)
        yield from (Source(path, name) for path in theirs[:: math.ceil(len(theirs) / most)])


def strangers(paths: Iterable[Path], *, tight: bool = False) -> Iterator[Source]:
    return (Source(path, path.name, tight) for path in paths)


def evaluated_people(data: Path) -> Iterator[Source]:
    """Never trained on: whoever the teacher matches to one of them is dropped from every other set."""
    yield from spread(pictures(data / "lfw/images"), lambda path: path.parent.name, 2)
    yield from strangers(pictures(data / "mfr2") + datasets.utkface(data, training=False), tight=True)


def sets(data: Path, lists: Path) -> dict[str, Callable[[], Iterable[Source]]]:
    return {
        "celeba": lambda: spread(pictures(data / "celeba"), lambda path: path.name.split("_")[0], 5),
        "vlog-faces": lambda: spread(pictures(data / "vlog-faces"), lambda path: path.name[:11], 4),
        "pins": lambda: spread(
            [p for p in pictures(data / "pins") if "pins_" in p.parent.name], lambda p: p.parent.name, 25
        ),
        "scut": lambda: strangers(pictures(data / "scut")),
        "genki": lambda: strangers(pictures(data / "genki")),
        "aflw": lambda: strangers(datasets.aflw_training(data, lists)),
        "utkface": lambda: strangers(datasets.utkface(data, training=True), tight=True),
        "mask-crops": lambda: strangers(pictures(data / "mask-crops/with_mask"), tight=True),
        "mask-scenes": lambda: strangers(pictures(data / "mask-scenes")),
        "evaluated": lambda: evaluated_people(data),
    }


def cut_face(source: Source) -> AlignedFace | None:
    image = cv2.imread(str(source.path))
    if image is None:
        return None
    if (scale := LARGEST_PICTURE / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if source.tight:
        image = datasets.with_margin(image)
    faces = [face for face in find_faces(image) if face.box.size >= MIN_FACE_PIXELS]
    face = nearest_the_centre(faces, image)
    if face is None or face.points is None or abs(face.yaw) > MAX_YAW:
        return None
    five = five_points(face.points)
    mapping = onto_template(five)
    points = np.vstack([five, face.points[CHIN]]) @ mapping[:, :2].T + mapping[:, 2]
    _, packed = cv2.imencode(".webp", aligned(image, five, ALIGNED_MARGIN), [cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY])
    return AlignedFace(source.person, packed.tobytes(), points.astype(np.float16), face.yaw, face.masked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public sets")
    parser.add_argument("--lists", type=Path, required=True, help="the folder with aflw-not-for-training.txt")
    parser.add_argument("sets", nargs="*", help="default: all")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    prepared = args.data / "prepared/identity"
    prepared.mkdir(parents=True, exist_ok=True)
    (prepared / "teacher.onnx").write_bytes(teacher_graph(args.data).SerializeToString())
    sources = sets(args.data, args.lists)
    for name in args.sets or sources:
        if not (file := prepared / f"{name}.pickle").exists():
            faces = list(filter(None, map(cut_face, sources[name]())))
            file.write_bytes(pickle.dumps(faces))
            print(f"{name}: {len(faces)} faces", flush=True)


if __name__ == "__main__":
    main()
