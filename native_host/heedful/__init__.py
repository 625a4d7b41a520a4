"""Heedful reads presence, attention and fatigue from video, on the computer that has the camera."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import HeedfulError
from .measurements import Event, Face, Reading

if TYPE_CHECKING:
    from .monitor import Monitor
    from .vision.photograph import find_faces

__all__ = ["Event", "Face", "HeedfulError", "Monitor", "Reading", "find_faces"]

# Loaded on first use, so that the course site and `heedful --help` never import OpenCV.
_HEAVY = {"Monitor": ".monitor", "find_faces": ".vision.photograph"}


def __getattr__(name: str) -> object:
    if name not in _HEAVY:
        raise AttributeError(f"module 'heedful' has no attribute {name!r}")
    return getattr(import_module(_HEAVY[name], __name__), name)
