"""Finds the faces in a scene view. A new face needs the scene network and the face network to agree."""

import numpy as np

from heedful.geometry import Box
from heedful.measurements import Face

from . import imaging
from .face_network import FaceNetwork
from .frames import Frame
from .imaging import Image
from .scene_network import Candidate, SceneNetwork
from .views import View

CANDIDATE_CONFIDENCE = 0.2
SURE_CANDIDATE = 0.8
NEW_FACE_CONFIDENCE = 0.4  # of both networks together
SECOND_FACE_CONFIDENCE = 0.75
LYING_FACE_CONFIDENCE = 0.8
KEPT_FACE_CONFIDENCE = 0.4  # of the face network alone
ANIMAL_CHANCE = 0.6
MAX_CANDIDATES = 6
MIN_FACE_SHARE = 0.05  # of the frame's longer side


def plausible(box: Box, size: tuple[int, int]) -> bool:
    x, y = box.centre
    width, height = size
    return 0 < x < width and 0 < y < height and MIN_FACE_SHARE < box.size / max(width, height) < 1.5


def _turned_back(box: Box, turns: int, size: complex) -> Box:
    """From a picture that was turned a quarter to bring the face upright. `size` is the unturned one's."""
    centre = (complex(*box.centre) - complex(size.imag, size.real) / 2) * 1j**turns + size / 2
    return Box.around(centre.real, centre.imag, box.height, box.width)


class Finder:
    def __init__(self, scene_network: SceneNetwork, face_network: FaceNetwork) -> None:
        self._scene_network = scene_network
        self._face_network = face_network

    def candidates(self, scene: Image, zoom: float, turns: int, *, thorough: bool) -> list[Candidate]:
        """Of faces that lie at so many quarter turns. `zoom` takes the scene's pixels to the frame's."""
        upright = np.rot90(scene, turns) if turns else scene
        found = self._scene_network.find(upright, CANDIDATE_CONFIDENCE, zoom)
        large = zoom * max(scene.shape) / 5
        sure = any(each.confidence >= SURE_CANDIDATE and each.box.size > large for each in found)
        if thorough and not sure and min(scene.shape) > 1:  # a face that fills the frame is too large at full size
            found += self._scene_network.find(imaging.halve(upright), CANDIDATE_CONFIDENCE, 2 * zoom)
        if turns:
            size = zoom * complex(scene.shape[1], scene.shape[0])
            return [each._replace(box=_turned_back(each.box, turns, size)) for each in found]
        return found

    def confirmed(self, frame: Frame, candidates: list[Candidate], known: list[Face], turns: int) -> list[Face]:
        """The known faces, and then the new ones."""
        faces = list(known)
        prominent = sorted(candidates, key=lambda each: -each.confidence * each.box.size)[:MAX_CANDIDATES]
        for candidate in sorted(prominent, key=lambda each: -each.confidence):
            if all(candidate.box.overlap(face.box) < 0.5 for face in faces):
                needed = SECOND_FACE_CONFIDENCE if faces else NEW_FACE_CONFIDENCE
                if face := self._confirm(frame, candidate, needed, turns):
                    faces.append(face)
        return faces

    def lying_down(self, frame: Frame, scene: Image, zoom: float) -> Face | None:
        """A face on its side. It is near the camera, so half of the scene's pixels do."""
        if min(scene.shape) < 2:
            return None
        halved = imaging.halve(scene)
        for turns in (1, -1):
            for candidate in self.candidates(halved, 2 * zoom, turns, thorough=False)[:1]:
                face = self._confirm(frame, candidate, LYING_FACE_CONFIDENCE, turns)
                if face and abs(face.roll) > 45:
                    return face
        return None

    def _confirm(self, frame: Frame, candidate: Candidate, needed: float, turns: int) -> Face | None:
        view = View.of_face(candidate.box)
        if not plausible(candidate.box, frame.size) or not (seen := frame.look(view)):
            return None
        face = self._face_network.read(view, *seen, turns=turns)
        agreed = candidate.confirmed(face.confidence) >= needed and face.confidence >= KEPT_FACE_CONFIDENCE
        return face if agreed and face.animal_chance < ANIMAL_CHANCE else None
