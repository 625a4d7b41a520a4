"""The eye network: a close, upright look at each eye of a face that the face network has found."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from heedful.geometry import EYE_PIXELS, EYE_SIDE, FACE_VIEW_PIXELS, LEFT_EYE, RIGHT_EYE, aspect_ratio, gaze_degrees
from heedful.measurements import Face

from . import imaging
from .imaging import Image
from .runtime import load_network
from .views import View

FAR_EYE_HIDDEN_YAW = 35  # the nose is in its way
REACH = EYE_SIDE * FACE_VIEW_PIXELS / 2  # from an eye's centre to its patch's edge, in a face view's pixels


class SeenEye(NamedTuple):
    closure: float
    ear: float


def eye_centres(face: Face) -> tuple[complex, complex]:
    """Halfway between each eye's corners, as x + iy."""
    assert face.points is not None
    outer_left, inner_left, outer_right, inner_right = face.points.view(np.complex64)[: RIGHT_EYE.stop : 3, 0].tolist()
    return (outer_left + inner_left) / 2, (outer_right + inner_right) / 2


def eye_band(face: Face, view: View) -> View:
    """The part of a face's view that holds both patches, at the same scale."""
    left, right = eye_centres(face)
    scale = view.width / view.columns
    middle = (left + right) / 2
    apart = (right - left) / scale
    margin = 2 + 2 * REACH * (abs(apart.real) + abs(apart.imag)) / (abs(apart) or 1)
    columns, rows = round(abs(apart.real) + margin), round(abs(apart.imag) + margin)
    width, height = math.ceil(columns * scale), math.ceil(rows * scale)
    return View(round(middle.real - width / 2), round(middle.imag - height / 2), width, height, columns, rows)


def _patch(pixels: Image, centre: complex, across: complex, down: complex) -> Image:
    """`across` and `down` are the steps from one of its pixels to the next."""
    first = centre - (across + down) * (EYE_PIXELS - 1) / 2 - (0.5 + 0.5j)
    mapping = np.array(((across.real, down.real, first.real), (across.imag, down.imag, first.imag)))
    return imaging.warp(pixels, mapping, EYE_PIXELS)


class EyeNetwork:
    def __init__(self, models: Path | None = None) -> None:
        self._session = load_network("eye", models, "eyes")
        has_gaze = "pair" in {output.name for output in self._session.get_outputs()}  # or attention follows the head
        self._outputs = ("chances", "outlines", "pair") if has_gaze else ("chances", "outlines")

    def read(self, face: Face, view: View, pixels: Image) -> None:
        """Sets the face's eye points and measures, from its own view or its `eye_band`."""
        assert face.points is not None
        left, right = eye_centres(face)
        scale = view.width / view.columns
        origin = complex(view.x, view.y)
        tilt = (right - left) / abs(right - left) if right != left else 1
        reach = REACH * tilt
        step = reach * 2 / EYE_PIXELS
        patches = (  # the right eye is mirrored
            _patch(pixels, (left - origin) / scale, step, step * 1j),
            _patch(pixels, (right - origin) / scale, -step, step * 1j),
        )
        chances, outlines, *of_both = self._session.run(self._outputs, {"eyes": np.array(patches)})
        eyes = [
            SeenEye(closed, aspect_ratio(outline))
            for (closed, seen), outline, turned in zip(
                chances.tolist(), outlines.tolist(), (-face.yaw, face.yaw), strict=True
            )
            if seen >= 0.5 and turned < FAR_EYE_HIDDEN_YAW
        ]
        face.closure = (eyes[0].closure + eyes[-1].closure) / 2 if eyes else None
        face.ear = (eyes[0].ear + eyes[-1].ear) / 2 if eyes else None
        face.gaze_yaw = face.gaze_pitch = None
        if of_both:
            rightwards, upwards, face.lowered_chance, face.animal_chance = of_both[0].tolist()
            if face.eyes_closed is False:
                face.gaze_yaw, face.gaze_pitch = gaze_degrees(complex(rightwards, upwards) * tilt.conjugate())
        points = face.points.view(np.complex64)
        left_outline, right_outline = outlines.view(np.complex64)
        points[LEFT_EYE] = left + scale * reach * left_outline
        points[RIGHT_EYE] = right - scale * reach * right_outline.conj()
