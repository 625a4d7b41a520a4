"""Where each public set lies in the data folder, and which part of it may be trained on."""

import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from scipy.io import loadmat
from scipy.spatial.transform import Rotation

GROUPS = {"0": "white", "1": "Black", "2": "Asian", "3": "Indian"}  # UTKFace's, by the third part of a name
Boxes = NDArray[np.float32]  # rows of left, top, right, bottom


def pictures(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.rglob("*") if path.suffix.lower() in {".jpg", ".jpeg", ".png"})
    if not found:
        raise FileNotFoundError(f"no pictures in {folder}")
    return found


def with_margin(tight_crop: MatLike) -> MatLike:
    border = max(tight_crop.shape) // 4
    return cv2.copyMakeBorder(tight_crop, border, border, border, border, cv2.BORDER_REPLICATE)


def rooms(data: Path, *, training: bool) -> list[Path]:
    def wanted(path: Path) -> bool:
        house, room = path.stem.split("_")
        return int(house) <= 400 if training else int(house) > 400 and room != "frontal"

    return list(filter(wanted, pictures(data / "rooms")))


def closed_eyes(data: Path, *, training: bool) -> list[Path]:
    return pictures(data / "closed-eyes")[slice(700) if training else slice(700, 940)]


def utkface(data: Path, *, training: bool) -> list[Path]:
    digits = "23456789" if training else "0"
    return [path for path in pictures(data / "utkface") if path.name.split(".")[0][-1] in digits]


class Look(NamedTuple):
    """A picture of somebody who was told where to look. Angles are ours, against the line to the camera."""

    path: Path
    person: int
    yaw: float
    pitch: float


def columbia_gaze(data: Path, use: Literal["training", "evaluation"]) -> list[Look]:
    looks = []
    for path in sorted(pictures(data / "columbia-gaze"), key=lambda path: path.name):
        person, _distance, _head_yaw, up, right = path.stem.split("_")
        wanted = int(person) % 2 == 0 if use == "training" else int(person) % 4 == 1
        if wanted:
            looks.append(Look(path, int(person), float(right.removesuffix("H")), float(up.removesuffix("V"))))
    return looks


def strip_as_face(strip: MatLike) -> MatLike:
    """Columbia's strip of both eyes, continued to an oval, which reads as a masked face."""
    above, below, margin = 45, 95, 60
    small = cv2.resize(strip, None, fx=2 / 3, fy=2 / 3, interpolation=cv2.INTER_AREA)
    continued = cv2.copyMakeBorder(small, above, below, 0, 0, cv2.BORDER_REPLICATE)
    face = cv2.GaussianBlur(continued, (0, 0), 6)
    face[above:-below] = small
    height, width = face.shape[:2]
    oval = np.zeros((height, width), np.uint8)
    cv2.ellipse(oval, (width // 2, height // 2), (width // 2 + 4, height // 2), 0, 0, 360, (255,), -1)
    face[oval == 0] = 60
    return cv2.copyMakeBorder(face, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(60, 60, 60))


def pointing04(data: Path, use: Literal["training", "evaluation"]) -> list[Look]:
    looks = []
    for person in range(1, 6) if use == "training" else range(6, 9):
        for path in pictures(data / f"pointing04/Person{person:02}"):
            tilt, pan = re.findall(r"[+-]\d+", path.stem)
            looks.append(Look(path, person, -float(pan), float(tilt)))
    return looks


def sunglasses(data: Path, use: Literal["training", "evaluation"]) -> list[Path]:
    """By the halves of its people, at full size alone. A name ends in "sunglasses" or "open"."""
    people = sorted(folder for folder in (data / "sunglasses").iterdir() if folder.is_dir())
    half = people[: len(people) // 2] if use == "training" else people[len(people) // 2 :]
    return [path for person in half for path in sorted(person.glob("*.pgm")) if not path.stem[-1].isdigit()]


def pets(data: Path, use: Literal["training", "evaluation"]) -> list[Path]:
    """Cats and dogs, some with their owners. One number in ten is for evaluation."""
    return [path for path in pictures(data / "pets") if path.stem.endswith("0") == (use == "evaluation")]


def aflw_training(data: Path, lists: Path) -> list[Path]:
    evaluated = set((lists / "aflw-not-for-training.txt").read_text().split())
    return [path for path in pictures(data / "aflw/images") if path.name not in evaluated]


def pose_label(picture: Path) -> tuple[float, float, float]:
    """Our yaw, pitch and roll, in degrees, for a picture of 300W-LP or AFLW2000."""
    pitch, yaw, roll = np.degrees(
        loadmat(picture.with_suffix(".mat"), variable_names=["Pose_Para"])["Pose_Para"][0, :3]
    )
    return -yaw, pitch, roll


def rotation_matrix(yaw: float, pitch: float, roll: float) -> NDArray[np.float64]:
    return np.asarray(Rotation.from_euler("XYZ", [-pitch, -yaw, roll], degrees=True).as_matrix())


def wider_part(name: str) -> str:
    """A picture's use: by its event's number, less one in sixteen that settings are chosen on."""
    event = int(name.split("_")[0])
    if event % 2:
        return "evaluation" if event % 4 == 1 else "kept back"
    return "training" if zlib.crc32(name.encode()) % 16 else "development"


def wider_training(data: Path) -> Iterator[tuple[Path, Boxes]]:
    for entry in (data / "wider/labels/labelv2.txt").read_text().split("# ")[1:]:
        header, *rows = entry.strip().splitlines()
        path = data / "wider/images" / header.split()[0]
        if wider_part(path.stem) == "training":
            yield path, np.array([row.split()[:4] for row in rows], np.float32).reshape(-1, 4)


def mask_boxes(data: Path, *, training: bool) -> Iterator[tuple[Path, Boxes, list[float]]]:
    """Each picture's faces, and whether each is masked: NaN for a mask that is worn wrongly."""
    classes = {"con_mascarilla": 1.0, "sin_mascarilla": 0.0, "mascarilla_mal_puesta": math.nan}
    for path in sorted((data / "mask-boxes/images").glob("maksssksksss*")):
        if bool(int(path.stem.removeprefix("maksssksksss")) % 5) == training:
            faces = ElementTree.parse(data / "mask-boxes/annotations" / f"{path.stem}.xml").findall("object")
            corners = [[face.findtext(f"bndbox/{side}") for side in ("xmin", "ymin", "xmax", "ymax")] for face in faces]
            yield path, np.array(corners, np.float32), [classes[face.findtext("name", "")] for face in faces]
