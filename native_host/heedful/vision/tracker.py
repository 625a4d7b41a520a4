"""Follows one student: a small view of the face on every frame, and the scene only now and then."""

import math
from pathlib import Path
from typing import NamedTuple

from heedful.geometry import Box
from heedful.measurements import Face, Observation, OtherFace

from . import camera_health, imaging
from .face_network import FaceNetwork
from .follower import Follower
from .frames import Frame
from .imaging import Image
from .occupants import Occupants
from .scene_network import Candidate, SceneNetwork
from .seat import Seat
from .views import SCENE_VIEW_PIXELS, View

SCENE_SECONDS = 1.0  # between scene passes, while a face is followed
UNCHANGED_SECONDS = 5.0  # at most, while the room looks the same
SEARCH_SECONDS = 0.25  # between scene passes, while none is
EMPTY_SECONDS = 2.0  # at most, while a room that was found empty looks the same
EAGER_SECONDS = 1.0  # just after a loss, every frame gets one
FROZEN_ROOM_SECONDS = 10.0  # longer than for a face, since a denoised or compressed empty room does repeat

CANDIDATE_CONFIDENCE, SURE_CANDIDATE = 0.2, 0.8
NEW_FACE_CONFIDENCE = 0.4  # of both networks together
SECOND_FACE_CONFIDENCE = 0.75  # so that a print on the student's shirt is no company
KEPT_FACE_CONFIDENCE = 0.4
UNSEEN_SCENES = 3  # after this many scene passes miss it, a followed face must be a sure one
SURE_FACE_CONFIDENCE = 0.95
BLINK_CLOSURE = 0.7  # a rise that noise on a picture does not give
MAX_CANDIDATES = 6
MIN_FACE_SHARE = 0.05  # of the frame's longer side
VIEW_SLACK = 0.04  # the view stays put within this share of its side, which steadies the measurements


class Settled(NamedTuple):
    """A scene that held only the student, or nobody."""

    seconds: float
    thumbnail: Image
    occupied: bool


class Tracker:
    def __init__(self, models: Path | None = None, every_frame: bool = False) -> None:
        self._scene_network, self._face_network = SceneNetwork(models), FaceNetwork(models)
        self._follower, self._room_stillness = Follower(self._face_network, every_frame), camera_health.Stillness()
        self._start((0, 0))

    def _start(self, size: tuple[int, int]) -> None:
        self._size, self._resized = size, True
        self._follower.forget()
        self._view: View | None = None
        self._occupants, self._seat = Occupants(), Seat()
        self._thumbnail: Image | None = None
        self._face_at = self._scene_at = -math.inf
        self._others: tuple[OtherFace, ...] = ()
        self._settled: Settled | None = None
        self._unseen_scenes = 0
        self._blind = self._hidden = False
        self._least_closure = 1.0

    def wanted(self, seconds: float, size: tuple[int, int]) -> tuple[View | None, View | None]:
        """The views of the face and of the scene that `observe` will need at that time."""
        if size != self._size:
            self._start(size)
        return self._view, View.of_scene(*size) if self._scene_due(seconds) else None

    def observe(self, seconds: float, frame: Frame, *, thorough: bool = False) -> Observation:
        """With `thorough`, a head or mouth that moves is read on every frame, as signs of life need."""
        if frame.size != self._size:
            self._start(frame.size)
        # At another resolution every size in pixels changes, as if the camera had moved.
        face, frozen, moved, self._resized = None, False, self._resized, False
        scene = self._scene_if_due(seconds, frame)
        thorough |= scene is not None  # the seat is remembered from it, so the student must really be there
        if (view := frame.face_view(self._view)) and (face := self._follower.read(seconds, frame, view, thorough)):
            frozen = self._follower.frozen
            needed = SURE_FACE_CONFIDENCE if self._unseen_scenes >= UNSEEN_SCENES else KEPT_FACE_CONFIDENCE
            if face.confidence < needed or not self._plausible(face.box):
                face = self._view = None
                scene = scene or self._scene_if_due(seconds, frame)
        followed = face
        if scene:
            moved |= self._check_camera(seconds, scene[0])
            if moved or self._blind:
                self._occupants.lose_sight()
            if not self._nothing_new(seconds, face):
                face = self._survey(seconds, frame, scene[0], face)
            elif face:
                self._seat.remember(scene[0], face.box.scaled(SCENE_VIEW_PIXELS / max(self._size)))
        if face is None or face is not followed:
            self._follower.forget()
        if face is None:
            return Observation(None, (), self._blind, moved, self._hidden)
        self._follow(seconds, face)
        return Observation(face, self._others, frozen, moved)

    def _scene_due(self, seconds: float) -> bool:
        if self._view:
            return seconds - self._scene_at >= SCENE_SECONDS
        return seconds - self._face_at < EAGER_SECONDS or seconds - self._scene_at >= SEARCH_SECONDS

    def _scene_if_due(self, seconds: float, frame: Frame) -> tuple[Image, float] | None:
        return frame.look(View.of_scene(*self._size)) if self._scene_due(seconds) else None

    def _plausible(self, box: Box) -> bool:
        (x, y), (width, height) = box.centre, self._size
        return 0 < x < width and 0 < y < height and MIN_FACE_SHARE < box.size / max(width, height) < 1.5

    def _follow(self, seconds: float, face: Face) -> None:
        self._face_at = seconds
        self._seat.saw(seconds, face)
        old, new = self._view, View.of_face(face.box)
        if not old or old.shift_to(new) > VIEW_SLACK + 1 / old.width:
            self._view, self._least_closure = new, 1
        elif face.closure is not None:
            self._least_closure = min(self._least_closure, face.closure)
            if face.closure - self._least_closure > BLINK_CLOSURE:
                self._occupants.blinked(seconds)

    def _check_camera(self, seconds: float, scene: Image) -> bool:
        before, small = self._thumbnail, camera_health.thumbnail(scene)
        frozen = self._room_stillness.seconds(seconds, scene) >= FROZEN_ROOM_SECONDS
        self._blind = frozen or camera_health.dark_or_covered(small)
        self._thumbnail, self._scene_at = small, seconds
        return before is not None and camera_health.moved(before, small)

    def _nothing_new(self, seconds: float, face: Face | None) -> bool:
        """Whether the student is known to be alone, or the room empty, and all but that face looks as it did then."""
        settled = self._settled
        if not settled or self._thumbnail is None or settled.occupied != bool(face):
            return False
        if seconds - settled.seconds >= (UNCHANGED_SECONDS if face else EMPTY_SECONDS):
            return False
        around = Box.around(*face.box.centre, 1.6 * face.box.size, 1.8 * face.box.size) if face else Box(0, 0, 0, 0)
        return not camera_health.changed_outside(settled.thumbnail, self._thumbnail, around, self._size)

    def _survey(self, seconds: float, frame: Frame, scene: Image, followed: Face | None) -> Face | None:
        """Find the faces in the scene, and choose the student among them."""
        zoom = max(self._size) / max(scene.shape)
        candidates = self._scene_network.find(scene, CANDIDATE_CONFIDENCE, zoom)
        sure = any(each.confidence >= SURE_CANDIDATE and each.box.size > max(self._size) / 5 for each in candidates)
        if not (followed or sure) and min(scene.shape) > 1:  # a face that fills the frame is too large at full size
            halved = imaging.halve(scene)
            candidates += self._scene_network.find(halved, CANDIDATE_CONFIDENCE, 2 * zoom)
        found = followed is None or any(each.box.overlap(followed.box) > 0.5 for each in candidates)
        self._unseen_scenes = 0 if found else self._unseen_scenes + 1

        faces = [followed] if followed else []
        prominent = sorted(candidates, key=lambda each: -each.confidence * each.box.size)[:MAX_CANDIDATES]
        for candidate in sorted(prominent, key=lambda each: -each.confidence):
            if all(candidate.box.overlap(face.box) < 0.5 for face in faces) and (
                face := self._confirm(frame, candidate, SECOND_FACE_CONFIDENCE if faces else NEW_FACE_CONFIDENCE)
            ):
                faces.append(face)
        boxes = [face.box.scaled(1 / zoom) for face in faces]
        chosen = self._occupants.survey(seconds, scene, boxes, following=followed is not None)
        self._others = self._occupants.others(seconds, faces)
        if chosen is None:
            self._view, self._hidden = None, self._seat.taken(seconds, scene)
        alone = bool(followed and found and len(faces) == 1 and self._occupants.student_lives)
        empty = not (faces or self._hidden or seconds - self._face_at < UNCHANGED_SECONDS)
        assert self._thumbnail is not None
        self._settled = Settled(seconds, self._thumbnail, alone) if alone or empty else None
        if chosen is None:
            return None
        self._seat.remember(scene, boxes[chosen])
        return faces[chosen]

    def _confirm(self, frame: Frame, candidate: Candidate, needed: float) -> Face | None:
        view = View.of_face(candidate.box)
        if not self._plausible(candidate.box) or not (seen := frame.look(view)):
            return None
        face = self._face_network.read(view, *seen)
        agreed = candidate.confirmed(face.confidence) >= needed and face.confidence >= KEPT_FACE_CONFIDENCE
        return face if agreed else None
