"""Cut and label the training pictures with the teachers. Sets already prepared are skipped."""

import argparse
import math
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful.geometry import RIGHT_EYE, Box
from heedful.vision.face_network import FaceNetwork
from heedful.vision.photograph import find_faces, nearest_the_centre
from heedful.vision.scene_network import SceneNetwork
from heedful.vision.views import View, cut

from . import datasets
from .datasets import pictures
from .identity_teacher import IdentityTeacher
from .mesh import MESH_POINTS
from .scene_labels import SceneLabeller, scene_sets
from .store import COLOUR_PIXELS, COLOUR_PORTRAIT, COLOUR_SETS, PORTRAIT, PORTRAIT_FACE_PIXELS, PORTRAIT_PIXELS
from .teachers import BoxTeacher, GazeTeacher, MeshTeacher, PoseTeacher, cut_square

MESH_MAX_YAW = 60
SURELY_A_PERSON = 0.75
MAYBE_SAME_PERSON = 0.3  # a cosine low enough to drop lookalikes too


class Source(NamedTuple):
    path: Path
    box: Box | None = None
    tight: bool = False
    closed: float = math.nan
    masked: float = 0.0
    gaze: tuple[float, float] = (math.nan, math.nan)
    strip: bool = False  # of both eyes alone


def mask_box_faces(data: Path) -> Iterator[Source]:
    for path, corners, masks in datasets.mask_boxes(data, training=True):
        for (left, top, right, bottom), masked in zip(corners.tolist(), masks, strict=True):
            if bottom - top >= 26 and not math.isnan(masked):
                yield Source(path, Box(left, top, right - left, bottom - top), masked=masked)


def yawns_of_strangers(data: Path, clips: Path) -> Iterator[Source]:
    """YawDD's stills, without the people who are in the evaluation clips."""
    boxes, identities = BoxTeacher(data, 0.5), IdentityTeacher(data)

    def largest_face(image: MatLike) -> tuple[Box, NDArray[np.float32]] | None:
        row = max(boxes.faces(image, 192), key=lambda row: row[3], default=None)
        return None if row is None else (Box(*row[:4].tolist()), identities.embedding(image, row[4:14].reshape(5, 2)))

    evaluated = []
    for clip in sorted(clips.glob("*.mp4")):
        capture = cv2.VideoCapture(str(clip))
        for index in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT))):
            read, frame = capture.read()
            if read and index % 20 == 0 and (face := largest_face(frame)):
                evaluated.append(face[1])
    for path in pictures(data / "yawn-stills"):
        face = largest_face(np.asarray(cv2.imread(str(path))))
        if face and (np.array(evaluated) @ face[1]).max() < MAYBE_SAME_PERSON:
            yield Source(path, face[0])


def pets_taken_for_people(data: Path) -> Iterator[Source]:
    """The animals' faces that the scene and face networks accept, from pictures in which YuNet is sure of nobody."""
    scene, network, people = SceneNetwork(), FaceNetwork(), BoxTeacher(data, SURELY_A_PERSON)
    for path in datasets.pets(data, "training"):
        image = np.asarray(cv2.imread(str(path)))
        view = View.of_scene(image.shape[1], image.shape[0])
        found = scene.find(cut(image, view), 0.1, view.width / view.columns)
        views = (View.of_face(each.box) for each in found[:3] if each.box.size >= 50)
        faces = [face for each in views if (face := network.read(each, cut(image, each), eyes=False)).confidence > 0.1]
        if faces and not len(people.faces(image, 256)):
            yield Source(path, faces[0].box)


def portrait_sets(data: Path, lists: Path) -> dict[str, Callable[[], Iterable[Source]]]:
    return {
        "aflw": lambda: map(Source, datasets.aflw_training(data, lists)),
        "300w-lp": lambda: map(Source, pictures(data / "300w-lp")),
        "genki": lambda: map(Source, pictures(data / "genki")),
        "scut": lambda: map(Source, pictures(data / "scut")),
        "vlog-faces": lambda: map(Source, pictures(data / "vlog-faces")),
        "utkface": lambda: (Source(path, tight=True) for path in datasets.utkface(data, training=True)[::2]),
        "closed-eyes": lambda: (Source(p, tight=True, closed=1) for p in datasets.closed_eyes(data, training=True)),
        "mask-crops": lambda: (Source(p, tight=True, masked=1) for p in pictures(data / "mask-crops/with_mask")),
        "mask-faces": lambda: mask_box_faces(data),
        "columbia-gaze": lambda: (
            Source(look.path, closed=0, gaze=(look.yaw, look.pitch), strip=True)
            for look in datasets.columbia_gaze(data, "training")
        ),
        "pointing04": lambda: (
            Source(look.path, closed=0, gaze=(look.yaw, look.pitch)) for look in datasets.pointing04(data, "training")
        ),
        "sunglasses": lambda: map(Source, datasets.sunglasses(data, "training")),
        "pets": lambda: pets_taken_for_people(data),
        "yawn-stills": lambda: yawns_of_strangers(data, lists / "clips/yawns"),
    }


class PortraitLabeller:
    def __init__(self, data: Path) -> None:
        self._boxes, self._pose, self._mesh = BoxTeacher(data, 0.5), PoseTeacher(data), MeshTeacher()
        self._gaze = GazeTeacher(data)
        self._shipped = FaceNetwork()

    def label(self, source: Source) -> tuple[NDArray[np.void], NDArray[np.void]] | None:
        image = cv2.imread(str(source.path))
        if image is None:
            return None
        if source.tight:
            image = datasets.with_margin(image)
        box = source.box
        if source.strip or not math.isnan(source.gaze[0]):  # YuNet misses these
            image = datasets.strip_as_face(image) if source.strip else image
            if not (face := nearest_the_centre(find_faces(image, 0.2), image)):
                return None
            box = face.box
        elif box is None:
            middle = (image.shape[1] / 2, image.shape[0] / 2)
            found = [Box(*row[:4].tolist()) for row in self._boxes.faces(image, 128)]
            box = min(found, key=lambda box: math.dist(box.centre, middle), default=None)
            if box is None or math.dist(box.centre, middle) > 0.6 * box.size:
                return None
        scale = PORTRAIT_FACE_PIXELS / box.size
        square = cut_square(image, box.centre, PORTRAIT_PIXELS / scale, PORTRAIT_PIXELS)
        grey = cv2.cvtColor(square, cv2.COLOR_BGR2GRAY)
        inner = Box.around(PORTRAIT_PIXELS / 2, PORTRAIT_PIXELS / 2, box.width * scale, box.height * scale)

        if source.path.with_suffix(".mat").exists():
            rotation = datasets.rotation_matrix(*datasets.pose_label(source.path))
        else:
            rotation = self._pose.rotation(grey, inner)
        mesh = None
        if not source.masked and abs(rotation[0, 2]) < math.sin(math.radians(MESH_MAX_YAW)):
            mesh = self._mesh.points(square)
        if mesh is not None and math.dist(mesh[:, :2].mean(axis=0), inner.centre) > 0.25 * inner.size:
            mesh = None  # a neighbour's face
        view = View.of_face(inner)
        points = self._shipped.read(view, cut(grey, view), eyes=False).points
        assert points is not None
        corners = points[: RIGHT_EYE.stop : 3].reshape(2, 2, 2)
        taught_gaze = np.full((2, 2), math.nan)
        if mesh is not None and not np.isnan(rotation).any():
            taught_gaze = self._gaze.gaze(
                square, mesh[MESH_POINTS[: RIGHT_EYE.stop : 3], :2].reshape(2, 2, 2), rotation
            )
        labels = (
            rotation,
            math.nan if mesh is None else mesh,
            corners.mean(axis=1),
            source.gaze,
            taught_gaze,
            source.closed,
            source.masked,
        )
        small = cv2.resize(square, (COLOUR_PIXELS, COLOUR_PIXELS), interpolation=cv2.INTER_AREA)
        portrait = np.array((source.path.name, grey, inner[2:], box.size, *labels), PORTRAIT)
        return portrait, np.array((small, labels[0]), COLOUR_PORTRAIT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public sets")
    parser.add_argument(
        "--lists", type=Path, required=True, help="the folder with aflw-not-for-training.txt and clips/"
    )
    parser.add_argument("sets", nargs="*", help="default: all")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    prepared = args.data / "prepared"
    (prepared / "colour").mkdir(parents=True, exist_ok=True)
    portraits, scenes = portrait_sets(args.data, args.lists), scene_sets(args.data)
    labeller, scene_labeller = PortraitLabeller(args.data), SceneLabeller(args.data)
    for name in args.sets or [*portraits, *scenes]:
        if any(prepared.glob(f"{name}.*")):
            continue
        if name in portraits:
            records, coloured = zip(*filter(None, map(labeller.label, portraits[name]())), strict=True)
            if name in COLOUR_SETS:
                np.save(prepared / "colour" / f"{name}.npy", np.stack(coloured))
            np.save(prepared / f"{name}.npy", np.stack(records))
            print(f"{name}: {len(records)} faces", flush=True)
        else:
            labelled = list(map(scene_labeller.label, scenes[name]()))
            (prepared / f"{name}.pickle").write_bytes(pickle.dumps(labelled))
            print(f"{name}: {len(labelled)} pictures", flush=True)


if __name__ == "__main__":
    main()
