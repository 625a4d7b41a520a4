"""Heedful reads presence, attention, fatigue and identity from video, on the computer that has the camera."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import HeedfulError, NoFaceError
from .measurements import Event, Face, Reading

if TYPE_CHECKING:
    from .identity.photographs import face_distance, same_person
    from .monitor import Monitor
    from .vision.photograph import find_faces

__version__ = "0.4.0"
__all__ = [
    "Event",
    "Face",
    "HeedfulError",
    "Monitor",
    "NoFaceError",
    "Reading",
    "face_distance",
    "find_faces",
    "same_person",
]

# Loaded on first use, so that the course site and `heedful --help` never import OpenCV.
_HEAVY = {"Monitor": ".monitor", "find_faces": ".vision.photograph"}
_HEAVY |= dict.fromkeys(("face_distance", "same_person"), ".identity.photographs")


def __getattr__(name: str) -> object:
    if name not in _HEAVY:
        raise AttributeError(f"module 'heedful' has no attribute {name!r}")
    return getattr(import_module(_HEAVY[name], __name__), name)
