"""`heedful faces`."""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

import cv2
from cv2.typing import MatLike

from heedful.errors import HeedfulError, explain
from heedful.measurements import Face
from heedful.vision.photograph import find_faces, networks

from .drawing import draw_face
from .media import read_image

FIELDS = (
    "confidence",
    "yaw",
    "pitch",
    "roll",
    "pose_error",
    "masked",
    "eyes_closed",
    "ear",
    "mar",
    "gaze_yaw",
    "gaze_pitch",
)


def as_record(face: Face) -> dict[str, Any]:
    values = {name: getattr(face, name) for name in FIELDS}
    rounded = {name: round(value, 3) if isinstance(value, float) else value for name, value in values.items()}
    return {"box": [round(length, 1) for length in face.box], **rounded}


def in_words(face: Face) -> str:
    eyes = {None: "not seen", True: "closed", False: "open"}[face.eyes_closed]
    return (
        "  {:.0f}x{:.0f} at ({:.0f}, {:.0f})".format(*face.box[2:], *face.box[:2])
        + f", confidence {face.confidence:.2f}, yaw {face.yaw:.0f}, pitch {face.pitch:.0f}, roll {face.roll:.0f}"
        + f", eyes {eyes}{', masked' if face.masked else ''}"
    )


def save_drawing(image: MatLike, faces: list[Face], source: Path, folder: Path) -> None:
    """Under the picture's own name, numbered if need be, so that no file is overwritten."""
    for face in faces:
        draw_face(image, face)
    folder.mkdir(parents=True, exist_ok=True)
    suffix = source.suffix if source.suffix.lower() in (".png", ".jpeg") else ".jpg"
    paths = (folder / f"{source.stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    cv2.imencode(suffix, image)[1].tofile(next(path for path in paths if not path.exists()))


def run(paths: list[Path], as_json: bool, draw: Path | None, models: Path | None) -> int:
    """A file that cannot be read is reported, and the others are still done."""
    networks(models)
    results = []
    for path in paths:
        try:
            image = read_image(path)
        except (HeedfulError, OSError) as error:
            print(f"heedful: {explain(error)}", file=sys.stderr)
            continue
        faces = find_faces(image, models=models)
        results.append({"image": str(path), "faces": [as_record(face) for face in faces]})
        if not as_json:
            print(f"{path}: {len(faces)} face{'' if len(faces) == 1 else 's'}", *map(in_words, faces), sep="\n")
        if draw:
            save_drawing(image, faces, path, draw)
    if as_json:
        print(json.dumps(results))
    return len(results) < len(paths)
