"""Where each public set lies in the data folder, and which part of it may be trained on."""

import math
import zlib
from collections.abc import Iterator
from pathlib import Path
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
