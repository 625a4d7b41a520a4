"""Who is who in the room: the student, company, someone passing, or a picture on a wall, shirt or screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from heedful.geometry import Box
from heedful.measurements import Face, OtherFace

from . import motion
from .imaging import Image
from .pairing import pair_up
from .screens import on_chest, screen_around

LIVING_SHIFT = 0.3  # pixels of the scene view; noise on a dim poster gives a third of that
COMPARE_SECONDS = 4  # a slow drift adds up over this long
PICTURE_SECONDS = 20  # another face that has not moved for this long is a picture
LATER_STUDENT_SECONDS = 5  # and so is one that takes a living student's place and does not move for this long
STAY_SECONDS, STAY_REACH = 2.5, 0.6  # within that many face sizes for that long is sitting down
RETURN_SECONDS = 5  # nobody else takes the place of a student who was seen this recently
FORGET_SECONDS = 60  # for people; a picture is remembered however long it is hidden
MAX_REMEMBERED = 16
BEHIND_SHARE = 0.68  # of the student's size: a smaller face may be on a screen, and never takes their place
FAR_BEHIND_SHARE = 0.55  # in its place, if the smaller has been the student or the larger may be a picture
ALIKE_SIZE = 0.72
ALIKE_HEIGHT = 0.6  # face sizes
WALK_REACH = 2  # face sizes; a face that has gone this far is on no screen


@dataclass(slots=True, eq=False)
class Occupant:
    box: Box  # in the scene view's pixels
    first_seen: float
    seen_at: float
    earlier: tuple[float, Image]  # the scene view that movement is measured from
    resting: tuple[float, Box]
    overlooked: bool  # it was in the picture before it was first found
    moved_at: float = -math.inf
    seated: bool = False
    followed: float = 0  # seconds as the student
    came_at: Box | None = None
    stirred: bool = False  # by too little to be sure of
    walked: bool = False
    behind: bool = False  # it was seen beside the student, and much smaller
    shown: bool = False  # on a screen or a shirt

    @property
    def living(self) -> bool:
        return self.moved_at > -math.inf and not self.shown


def _size(occupant: Occupant) -> float:
    return occupant.box.size


class Occupants:
    def __init__(self) -> None:
        self._known: list[Occupant] = []
        self._visible: list[Occupant] = []
        self._student: Occupant | None = None
        self._before: tuple[float, Image] | None = None
        self._screen: Box | None = None
        self._patience = math.inf  # a first student may be very still, and must not be called nobody for it

    @property
    def student_lives(self) -> bool:
        return bool(self._student and self._student.living)

    def blinked(self, now: float) -> None:
        if self._student:
            self._student.moved_at = now

    def survey(self, now: float, scene: Image, boxes: Sequence[Box], following: bool) -> int | None:
        """Which of the faces is the student. If one is being followed, it comes first."""
        self._known = [each for each in self._known if now - each.seen_at < FORGET_SECONDS or not each.living]
        visible = [
            self._update(now, scene, box, known) if known else self._meet(now, scene, box, boxes)
            for box, known in zip(boxes, self._recognise(now, scene, boxes, following), strict=True)
        ]
        self._visible = visible
        self._known = list(dict.fromkeys(visible + self._known))[:MAX_REMEMBERED]
        if following and self._student and self._before:
            self._student.followed += now - self._before[0]
        self._before = now, scene
        self._find_shown(now, scene)
        eligible = [each for each in visible if self._may_be_student(now, each)]
        if not eligible:
            return None
        self._student = max(eligible, key=lambda each: self._claim(now, each))
        if self._student.living:
            self._patience = LATER_STUDENT_SECONDS
        return visible.index(self._student)

    def others(self, now: float, faces: Sequence[Face]) -> tuple[OtherFace, ...]:
        """`faces` are those of the last survey, in its order."""
        return tuple(
            OtherFace(face.box.size, face.yaw, self._is_person(now, each), each.seated)
            for each, face in zip(self._visible, faces, strict=True)
            if each is not self._student
        )

    def _is_person(self, now: float, other: Occupant) -> bool:
        """Less movement is asked of a face at the student's own size and height, where a picture seldom hangs."""
        if other.living and now - other.moved_at < PICTURE_SECONDS:
            return True
        if not self._student or other.shown or not other.stirred:
            return False
        own = self._student.box
        alike = ALIKE_SIZE < other.box.size / own.size < 1 / ALIKE_SIZE
        return alike and abs(other.box.centre[1] - own.centre[1]) < ALIKE_HEIGHT * own.size

    def lose_sight(self) -> None:
        """After darkness or a moved camera, a face that seems new may have been there all along."""
        self._before = None
        self._screen = None

    def _recognise(self, now: float, scene: Image, boxes: Sequence[Box], following: bool) -> list[Occupant | None]:
        student = self._student
        candidates = [each for each in self._known if not (following and each is student)]
        pairs = pair_up([each.box for each in candidates], boxes[following:])
        found = [candidates[pairs[index]] if index in pairs else None for index in range(len(boxes) - following)]
        if following:
            return [student, *found]
        if student and student not in found and now - student.seen_at < RETURN_SECONDS:
            for index, box in enumerate(boxes):  # after a sudden move
                if found[index] is None and box.size > 0.6 * student.box.size and not self._was_there(scene, box):
                    found[index] = student
                    break
        return found

    def _find_shown(self, now: float, scene: Image) -> None:
        """Judged against the largest person in view or, while they are away, the student as last seen."""
        people = [each for each in (*self._visible, self._student) if each and not each.shown]
        largest = max((each for each in people if each.living or each is self._student), key=_size, default=None)
        if not largest:
            return
        for each in self._visible:
            if each is largest:
                continue
            share = FAR_BEHIND_SHARE if each.followed or not largest.living else BEHIND_SHARE
            smaller = each.box.size < share * largest.box.size
            if largest in self._visible and each is not self._student:
                each.behind = smaller
                each.shown |= on_chest(each.box, largest.box)
            if each.walked or each.box.size > 1.1 * largest.box.size:
                each.shown = False
            elif smaller and not each.shown:
                each.shown = self._on_a_screen(now, scene, each)

    def _on_a_screen(self, now: float, scene: Image, occupant: Occupant) -> bool:
        """A screen is remembered, since its picture can cut to a face elsewhere in it."""
        stayed = now > occupant.resting[0]
        if stayed and (screen := screen_around(scene, occupant.box)):
            self._screen = screen
        return self._screen is not None and self._screen.overlap(occupant.box) > 0.9

    def _was_there(self, scene: Image, box: Box) -> bool:
        return self._before is not None and motion.looks_alike(self._before[1], scene, box)

    def _meet(self, now: float, scene: Image, box: Box, everyone: Sequence[Box]) -> Occupant:
        """A face has walked in if its place looked different, and nobody was standing in front of it."""
        occupant = Occupant(box, now, now, (now, scene), (now, box), self._was_there(scene, box), came_at=box)
        if self._before and not occupant.overlooked:
            uncovered = any(
                each.box.size > box.size and motion.body(each.box).overlap(box) > 0.2 for each in self._visible
            )
            if not uncovered and motion.room_shift(self._before[1], scene, everyone) < 1:
                occupant.moved_at = now
        return occupant

    def _update(self, now: float, scene: Image, box: Box, occupant: Occupant) -> Occupant:
        since, earlier = occupant.earlier
        if not self._before or occupant not in self._visible:
            occupant.earlier = now, scene
        elif not (occupant.living and occupant is self._student):
            shift = motion.face_shift(earlier, scene, occupant.box)
            occupant.stirred |= shift > LIVING_SHIFT / 2
            jumped = math.dist(occupant.box.centre, box.centre) > 0.25 * box.size
            if shift > LIVING_SHIFT or jumped:
                people = [box, *(each.box for each in self._visible)]
                if motion.room_shift(earlier, scene, people) < max(shift, LIVING_SHIFT) / 3:
                    occupant.moved_at = now
            if shift > LIVING_SHIFT or jumped or now - since > COMPARE_SECONDS:
                occupant.earlier = now, scene
        if math.dist(occupant.resting[1].centre, box.centre) > STAY_REACH * box.size:
            occupant.resting = now, box
        if occupant.came_at and math.dist(occupant.came_at.centre, box.centre) > WALK_REACH * box.size:
            occupant.walked = True
        occupant.seated |= now - occupant.resting[0] >= STAY_SECONDS
        occupant.box = box
        occupant.seen_at = now
        return occupant

    def _may_be_student(self, now: float, occupant: Occupant) -> bool:
        student = self._student
        if occupant.shown or (occupant.behind and student and occupant.box.size < BEHIND_SHARE * student.box.size):
            return False
        if occupant is student:
            return occupant.living or now - occupant.first_seen < self._patience
        if now - occupant.moved_at >= PICTURE_SECONDS and not (occupant.living and occupant.followed):
            fresh = occupant.first_seen == now and not (student and occupant.overlooked)
            return fresh and student not in self._visible
        if student is None or not student.living or occupant.followed > student.followed:
            return True
        return now - student.seen_at >= RETURN_SECONDS or occupant.first_seen > student.seen_at

    def _claim(self, now: float, occupant: Occupant) -> tuple[bool, float, float]:
        """A still student keeps their place unless they may be a picture, and the other face is surely not."""
        trusted = occupant.living or (occupant is self._student and now - occupant.first_seen < LATER_STUDENT_SECONDS)
        return trusted, occupant.followed if trusted else 0, occupant.box.size
