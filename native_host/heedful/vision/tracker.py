"""Follows one student: a small view of the face on every frame, and the scene only now and then."""

import math
from pathlib import Path
from typing import NamedTuple

from heedful.geometry import Box
from heedful.measurements import Face, Observation, OtherFace

from . import camera_health
from .face_network import FaceNetwork
from .finder import ANIMAL_CHANCE, KEPT_FACE_CONFIDENCE, Finder, plausible
from .follower import Follower
from .frames import Frame
from .imaging import Image
from .occupants import Occupants
from .scene_network import SceneNetwork
from .seat import Seat
from .views import SCENE_VIEW_PIXELS, View

SCENE_SECONDS = 1.0  # between scene passes, while a face is followed
UNCHANGED_SECONDS = 10.0  # at most, while the room looks the same
RESTLESS_SECONDS = 1.9  # at least, while it keeps changing and nobody comes
RESTLESS_SCENES = 3
JUST_LEFT_SECONDS = 5.0  # for this long a room is not taken for empty
SEARCH_SECONDS = 0.25  # between scene passes, while none is
EMPTY_SECONDS = 2.0  # at most, while a room that was found empty looks the same
EAGER_SECONDS = 1.0  # just after a loss, every frame gets one
FROZEN_ROOM_SECONDS = 10.0  # longer than for a face, since a denoised or compressed empty room does repeat

UNSEEN_SCENES = 3  # after this many scene passes miss it, a followed face must be a sure one
SURE_FACE_CONFIDENCE = 0.95
ANIMAL_SCENES = 3  # a followed face is given up once it has looked like an animal's at this many scene passes
SIDEWAYS_SECONDS = 1.0  # between searches for somebody who is lying down
TILTED_ROLL = 30  # a new face tilted further may be one on its side, misread
SIDEWAYS_ROLL = 50  # from how the face's view is turned, beyond which it is turned again
BLINK_CLOSURE = 0.7  # a rise that noise on a picture does not give
VIEW_SLACK = 0.04  # the view stays put within this share of its side, which steadies the measurements


class Settled(NamedTuple):
    """A scene that held only the student, or nobody."""

    seconds: float
    thumbnail: Image
    occupied: bool
    in_a_row: int  # scenes before it that did too, each set off by a change soon after the last


def _head_and_chest(face: Box) -> tuple[Box, Box]:
    """Where a change is the student's own, and a new face would be nobody."""
    x, y = face.centre
    head = Box.around(x, y, 1.6 * face.size, 1.8 * face.size)
    return head, Box(x - 1.5 * face.size, y + 0.6 * face.size, 3 * face.size, 4 * face.size)


class Tracker:
    def __init__(self, models: Path | None = None, every_frame: bool = False) -> None:
        scene_network = SceneNetwork(models)
        face_network = FaceNetwork(models)
        self._finder = Finder(scene_network, face_network)
        self._follower = Follower(face_network, every_frame)
        self._room_stillness = camera_health.Stillness()
        self._start((0, 0))

    def _start(self, size: tuple[int, int]) -> None:
        self._size = size
        self._resized = True
        self._follower.forget()
        self._view: View | None = None
        self._occupants = Occupants()
        self._seat = Seat()
        self._thumbnail: Image | None = None
        self._face_at = self._scene_at = -math.inf
        self._others: tuple[OtherFace, ...] = ()
        self._settled: Settled | None = None
        self._unseen_scenes = 0
        self._animal_scenes = 0
        self._sideways_at = -math.inf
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
        moved = self._resized  # at another resolution every size in pixels changes, as if the camera had moved
        self._resized = False
        scene = self._scene_if_due(seconds, frame)
        thorough |= scene is not None  # the seat is remembered from it, so the student must really be there
        view = frame.face_view(self._view)
        face = self._follower.read(seconds, frame, view, thorough) if view else None
        frozen = face is not None and self._follower.frozen
        if face and scene:
            self._animal_scenes = self._animal_scenes + 1 if face.animal_chance > ANIMAL_CHANCE else 0
        if face and not self._still_a_person(face):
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
                face = self._alone_as_before(seconds, scene[0], face)
        if face is None or face is not followed:
            self._follower.forget()
        if face is None:
            return Observation(None, (), self._blind, moved, self._hidden)
        self._follow(seconds, face)
        return Observation(face, self._others, frozen, moved, frame_side=min(self._size))

    def _still_a_person(self, face: Face) -> bool:
        needed = SURE_FACE_CONFIDENCE if self._unseen_scenes >= UNSEEN_SCENES else KEPT_FACE_CONFIDENCE
        return face.confidence >= needed and self._animal_scenes < ANIMAL_SCENES and plausible(face.box, self._size)

    def _scene_due(self, seconds: float) -> bool:
        if self._view:
            return seconds - self._scene_at >= SCENE_SECONDS
        return seconds - self._face_at < EAGER_SECONDS or seconds - self._scene_at >= SEARCH_SECONDS

    def _scene_if_due(self, seconds: float, frame: Frame) -> tuple[Image, float] | None:
        return frame.look(View.of_scene(*self._size)) if self._scene_due(seconds) else None

    def _follow(self, seconds: float, face: Face) -> None:
        self._face_at = seconds
        self._seat.saw(seconds, face)
        if abs(face.roll - 90 * self._follower.turns) > SIDEWAYS_ROLL and abs(face.yaw) < SIDEWAYS_ROLL:
            self._follower.turns = max(-1, min(1, round(face.roll / 90)))
        old = self._view
        new = View.of_face(face.box)
        if not old or old.shift_to(new) > VIEW_SLACK + 1 / old.width:
            self._view = new
            self._least_closure = 1
        elif face.closure is not None:
            self._least_closure = min(self._least_closure, face.closure)
            if face.closure - self._least_closure > BLINK_CLOSURE:
                self._occupants.blinked(seconds)

    def _check_camera(self, seconds: float, scene: Image) -> bool:
        before = self._thumbnail
        small = camera_health.thumbnail(scene)
        frozen = self._room_stillness.seconds(seconds, scene) >= FROZEN_ROOM_SECONDS
        self._blind = frozen or camera_health.dark_or_covered(small)
        self._thumbnail = small
        self._scene_at = seconds
        return before is not None and camera_health.moved(before, small)

    def _nothing_new(self, seconds: float, face: Face | None) -> bool:
        """Whether the student is known to be alone, or the room empty, and all but the student looks as it did then."""
        settled = self._settled
        if not settled or self._thumbnail is None or settled.occupied != bool(face):
            return False
        if seconds - settled.seconds >= (UNCHANGED_SECONDS if face else EMPTY_SECONDS):
            return False
        if settled.in_a_row >= RESTLESS_SCENES and seconds - settled.seconds < RESTLESS_SECONDS:
            return True
        student = _head_and_chest(face.box) if face else ()
        return not camera_health.changed_outside(settled.thumbnail, self._thumbnail, student, self._size)

    def _alone_as_before(self, seconds: float, scene: Image, face: Face) -> Face | None:
        """No network need look at the scene, but a face that has yet to move may still turn out to be a picture."""
        box = face.box.scaled(SCENE_VIEW_PIXELS / max(self._size))
        if not self._occupants.student_lives and self._occupants.survey(seconds, scene, [box], following=True) is None:
            self._view = self._settled = None
            return None
        self._seat.remember(scene, box)
        return face

    def _survey(self, seconds: float, frame: Frame, scene: Image, followed: Face | None) -> Face | None:
        """Find the faces in the scene, and choose the student among them."""
        zoom = max(self._size) / max(scene.shape)
        turns = self._follower.turns if followed else 0
        candidates = self._finder.candidates(scene, zoom, turns, thorough=not followed)
        found = followed is None or any(each.box.overlap(followed.box) > 0.5 for each in candidates)
        self._unseen_scenes = 0 if found else self._unseen_scenes + 1

        faces = self._finder.confirmed(frame, candidates, [followed] if followed else [], turns)
        doubtful = not followed and all(
            face.confidence < SURE_FACE_CONFIDENCE or abs(face.roll) > TILTED_ROLL for face in faces
        )
        if doubtful and seconds - self._sideways_at >= SIDEWAYS_SECONDS:
            self._sideways_at = seconds
            if lying := self._finder.lying_down(frame, scene, zoom):
                faces = [lying]
        boxes = [face.box.scaled(1 / zoom) for face in faces]
        chosen = self._occupants.survey(seconds, scene, boxes, following=followed is not None)
        self._others = self._occupants.others(seconds, faces)
        if chosen is None:
            self._view = None
            self._hidden = self._seat.taken(seconds, scene)
        alone = bool(followed and found and len(faces) == 1 and chosen is not None)
        empty = not (faces or self._hidden or seconds - self._face_at < JUST_LEFT_SECONDS)
        assert self._thumbnail is not None
        last = self._settled
        in_a_row = last.in_a_row + 1 if alone and last and seconds - last.seconds < 2 * RESTLESS_SECONDS else 0
        self._settled = Settled(seconds, self._thumbnail, alone, in_a_row) if alone or empty else None
        if chosen is None:
            return None
        self._seat.remember(scene, boxes[chosen])
        if faces[chosen] is not followed:
            self._follower.turns = self._animal_scenes = 0
        return faces[chosen]
