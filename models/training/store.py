"""The prepared data: pictures cut and labelled once, then read by every training run."""

import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

PORTRAIT_PIXELS = 192
PORTRAIT_FACE_PIXELS = 100  # the longer side of the face's box, which is centred

# Labels that a picture lacks are NaN.
PORTRAIT = np.dtype(
    [
        ("name", "U64"),
        ("grey", np.uint8, (PORTRAIT_PIXELS, PORTRAIT_PIXELS)),
        ("box_wh", np.float32, 2),
        ("source_pixels", np.float32),  # the face's size in the original picture
        ("rotation", np.float32, (3, 3)),
        ("mesh", np.float16, (478, 3)),
        ("eyes", np.float32, (2, 2)),  # their centres, as the shipped face network finds them
        ("gaze", np.float32, 2),  # yaw and pitch: the set's own label
        ("taught_gaze", np.float32, (2, 2)),  # the teacher's, from the picture and from its mirror image
        ("closed", np.float32),
        ("masked", np.float32),
    ]
)


# DB-Net alone takes colour, at half the size.
COLOUR_SETS = ("aflw", "300w-lp", "genki", "scut")
COLOUR_PIXELS = PORTRAIT_PIXELS // 2
COLOUR_PORTRAIT = np.dtype([("bgr", np.uint8, (COLOUR_PIXELS, COLOUR_PIXELS, 3)), ("rotation", np.float32, (3, 3))])


class Scene(NamedTuple):
    grey: MatLike
    faces: NDArray[np.float32]  # rows of left, top, right, bottom
    doubtful: NDArray[np.float32]  # may be faces, so they count for nothing
    rotations: NDArray[np.float32]  # of each face, or NaN
    masked: NDArray[np.float32]


ALIGNED_MARGIN = 4  # around the identity network's crop, to move it about in


class AlignedFace(NamedTuple):
    person: str
    webp: bytes
    points: NDArray[np.float16]  # eyes, nose, mouth corners and chin, in the crop without its margin
    yaw: float
    masked: bool


def load_portraits(prepared: Path) -> dict[str, NDArray[np.void]]:
    sets = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in sorted(prepared.glob("*.npy"))}
    if not sets:
        raise FileNotFoundError(f"no prepared portraits in {prepared}: run models.training.prepare first")
    return sets


def load_scenes(prepared: Path) -> dict[str, list[Scene]]:
    return {path.stem: pickle.loads(path.read_bytes()) for path in sorted(prepared.glob("*.pickle"))}
