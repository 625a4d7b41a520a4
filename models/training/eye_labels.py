"""Which faces teach the eye network what, and where each is looking.

Few faces have a label for their lids, so the rest are sorted by two teachers that err differently:
Face Mesh's aspect ratio, and the first eye network's chance of closure, which took lowered lids for shut ones.
"""

import zlib
from collections import defaultdict
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from heedful.geometry import LEFT_EYE, RIGHT_EYE, Box
from heedful.vision.face_network import FaceNetwork
from heedful.vision.views import View, cut

from .face_samples import MIDDLE, aspect_ratio
from .mesh import MESH_POINTS
from .store import PORTRAIT_FACE_PIXELS

Kind = Literal[
    "labelled_shut",
    "shut",
    "lids_down",
    "painted",
    "lowered",
    "bent",
    "narrow",
    "open",
    "dark",
    "aimed",
    "wide",
    "hidden",
    "sunglasses",
    "animal",
]
Portraits = NDArray[np.void]

OPEN_ABOVE = 0.145  # an aspect ratio
NARROW_BELOW = 0.21
DARK_FACE = 115  # dark skin or dim light, where open eyes were most often misread
CLEAR_PIXELS = 55
DEVELOPMENT_ONE_IN = 8
VIDEO_NAME_LENGTH = 11

# The gaze teacher, fitted to Columbia's training people.
TEACHER_PITCH_BIAS, TEACHER_PITCH_GAIN = -3.3, 0.9
TEACHER_DISAGREEMENT = 16  # degrees between a picture and its mirror image
AT_CAMERA = 11  # within this, a portrait's sitter most likely looks into the lens
POINTING_SHARE = 0.8  # of a mark's angle, which the teacher and the head's pose both fall short of


def for_development(set_name: str, portraits: Portraits) -> NDArray[np.bool_]:
    """Faces that no eye network learns from, on which the judge's thresholds are chosen."""
    if set_name in ("columbia-gaze", "pointing04"):  # too few people to spare any
        return np.zeros(len(portraits), bool)
    people = (name[:VIDEO_NAME_LENGTH] if set_name == "vlog-faces" else name for name in portraits["name"].tolist())
    return np.array([zlib.crc32(person.encode()) % DEVELOPMENT_ONE_IN == 0 for person in people])


def eye_ratios(portraits: Portraits) -> NDArray[np.float32]:
    points = portraits["mesh"][:, MESH_POINTS]
    return (aspect_ratio(points[:, LEFT_EYE]) + aspect_ratio(points[:, RIGHT_EYE])) / 2


def teacher_closure(prepared: Path, set_name: str, portraits: Portraits) -> NDArray[np.float64]:
    """The shipped network's chance that narrow eyes are shut, and NaN for the rest. Kept, so that a run can resume."""
    kept = prepared / "closure" / f"{set_name}.npy"
    if not kept.exists():
        network = FaceNetwork()
        closure = np.full(len(portraits), np.nan)
        view = View.of_face(Box.around(MIDDLE, MIDDLE, PORTRAIT_FACE_PIXELS, PORTRAIT_FACE_PIXELS))
        for row in np.flatnonzero(eye_ratios(portraits) < NARROW_BELOW):
            closure[row] = network.read(view, cut(portraits[row]["grey"], view)).closure
        kept.parent.mkdir(exist_ok=True)
        np.save(kept, closure)
    return np.asarray(np.load(kept))


def _against_the_video(
    portraits: Portraits, head_pitch: NDArray[np.float32], lids_down: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """A blink leaves the head where it was, and is rare. Reading lowers it, and goes on.

    Gives each frame's degrees below its video's usual pitch, and whether the lids are down in much of that video.
    """
    _, videos = np.unique(portraits["name"].astype(f"U{VIDEO_NAME_LENGTH}"), return_inverse=True)
    dip = np.zeros_like(head_pitch)
    often_down = np.zeros_like(lids_down)
    for video in np.unique(videos[lids_down]):
        frames = videos == video
        dip[frames] = np.median(np.nan_to_num(head_pitch[frames])) - head_pitch[frames]
        often_down[frames] = lids_down[frames].mean() > 0.3
    return dip, often_down


def kinds(set_name: str, portraits: Portraits, closure: NDArray[np.float64]) -> dict[Kind, NDArray[np.bool_]]:
    ratio = eye_ratios(portraits)
    if set_name == "closed-eyes":
        return {"labelled_shut": ratio < 0.25}
    if set_name == "columbia-gaze":
        return {"aimed": np.ones(len(portraits), bool)}
    if set_name == "pointing04":
        yaw, pitch = portraits["gaze"].T
        in_sight = (abs(yaw) <= 60) & (abs(pitch) <= 60)
        return {"wide": in_sight, "bent": in_sight & (pitch <= -30)}
    if set_name == "pets":
        return {"animal": np.ones(len(portraits), bool)}
    if set_name == "sunglasses":
        shaded = np.char.endswith(portraits["name"], "sunglasses.pgm")
        return {"sunglasses": shaded, "wide": ~shaded}  # the bare ones too, or it would learn the camera
    clear = portraits["source_pixels"] > CLEAR_PIXELS
    head_pitch = np.degrees(np.arcsin(portraits["rotation"][:, 1, 2]))
    dark = portraits["grey"][:, 90:120:3, 70:122:3].mean(axis=(1, 2)) < DARK_FACE
    half_open = (ratio > 0.1) & (closure > 0.1) & (closure < 0.8)
    # In a photograph, a bent head is nearly always looking at something. A video also catches blinks.
    looking_down = (head_pitch < -12) & (closure > 0.1) & (ratio > (0.11 if set_name == "vlog-faces" else 0))
    shut = (head_pitch > -8) & (ratio < 0.075) & (closure > 0.98)
    if set_name == "vlog-faces":
        dip, often_down = _against_the_video(portraits, head_pitch, closure > 0.5)
        shut |= (closure > 0.97) & (ratio < 0.12) & (dip < 3) & ~often_down
        looking_down |= (closure > 0.5) & (ratio > 0.08) & (dip > 9)
    return {
        "shut": clear & shut,
        "lids_down": clear & (closure > 0.8) & ~shut,  # shut or lowered, and nothing says which
        "painted": clear & (ratio >= NARROW_BELOW),
        "lowered": clear & half_open & ~shut,
        "bent": clear & looking_down & ~shut,
        "narrow": ((ratio > OPEN_ABOVE) & (closure < 0.4)) | (closure < 0.1),
        "open": ratio >= NARROW_BELOW,
        "dark": dark & (ratio > OPEN_ABOVE) & ~(closure > 0.7),
        "hidden": ratio > 0,
    }


def _without_personal_offsets(gaze: NDArray[np.float32], names: list[str]) -> None:
    """People in a video mostly look at its camera, so their usual error is the teacher's, from their eyes' shape."""
    rows_of = defaultdict(list)
    for row in np.flatnonzero(np.linalg.norm(gaze, axis=1) < 1.5 * AT_CAMERA).tolist():
        rows_of[names[row][:VIDEO_NAME_LENGTH]].append(row)
    offsets = {video: np.median(gaze[rows], axis=0) for video, rows in rows_of.items() if len(rows) >= 3}
    for row, name in enumerate(names):
        gaze[row] -= 0.6 * offsets.get(name[:VIDEO_NAME_LENGTH], 0)


def gaze_labels(set_name: str, portraits: Portraits) -> tuple[NDArray[np.float32], float]:
    """Yaw and pitch for each face, or NaN, and how much the set's labels count."""
    if set_name == "columbia-gaze":
        return portraits["gaze"], 1.5
    if set_name == "pointing04":
        return POINTING_SHARE * portraits["gaze"], 0.4
    plain, mirrored = portraits["taught_gaze"].swapaxes(0, 1)
    gaze = (plain + mirrored) / 2
    gaze[:, 1] = (gaze[:, 1] - TEACHER_PITCH_BIAS) / TEACHER_PITCH_GAIN
    gaze[np.linalg.norm(plain - mirrored, axis=1) > TEACHER_DISAGREEMENT] = np.nan
    if set_name == "vlog-faces":
        _without_personal_offsets(gaze, portraits["name"].tolist())
        return gaze, 1.0
    if set_name == "scut":
        # Not to 0, which would teach that any portrait looks into the lens.
        gaze[np.linalg.norm(gaze, axis=1) < AT_CAMERA] *= 0.6
    return gaze, 0.5
