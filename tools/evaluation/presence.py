"""Who is there: faces on shirts and televisions, two at one camera, a face that is hard to see, and pets."""

from collections.abc import Callable, Iterator

import cv2
from cv2.typing import MatLike

from heedful import Reading
from heedful.analysis.media import read_image
from models.training import datasets

from .attention import pointing_series, states
from .material import FPS, Setup, at_webcam_size, count_row, held, with_noise
from .rows import Row
from .scenes import Person, moved, people

PETS = 300


def played(setup: Setup, seconds: float, scene: Callable[[Person, Person, int], MatLike]) -> list[list[Reading]]:
    """The scene for each person, with the next as the other one in it."""
    everyone = people(setup)
    return [
        setup.watch(with_noise(scene(one, other, index) for index in range(round(seconds * FPS))))
        for one, other in zip(everyone, everyone[1:] + everyone[:1], strict=True)
    ]


def shirt(one: Person, other: Person, index: int) -> MatLike:
    sway = 3 * abs(index % 40 / 10 - 2)
    student = moved(one, 140, (320 + sway, 140), index=index)
    return moved(other, 90, (320 + sway, 370), onto=student, reach=(0.6, 0.7, 0.7))


def television(one: Person, other: Person, index: int) -> MatLike:
    """The student leaves after 20 s."""
    room = cv2.rectangle(one.room.copy(), (425, 35), (615, 200), (20, 20, 20), -1)
    room = moved(other, 75, (520, 112), index=index, onto=room, reach=(1.15, 0.9, 1.05))
    return moved(one, 160, (230, 230), index=index, onto=room) if index < 20 * FPS else room


def side_by_side(one: Person, other: Person, index: int) -> MatLike:
    return moved(other, 130, (475, 240), index=index, onto=moved(one, 150, (165, 230), index=index))


def other_faces(setup: Setup) -> Iterator[Row]:
    right = ["several" not in states(each) for each in played(setup, 20, shirt)]
    yield count_row("A face on the student's shirt: never `several`", right, 0.9, "90%")
    lectures = played(setup, 40, television)
    right = ["several" not in states(each) for each in lectures]
    yield count_row("A talking face on a television behind: never `several`", right, 0.9, "90%")
    right = [states(each[26 * FPS :]) == {"nobody"} for each in lectures]
    yield count_row("The same, from 6 s after the student leaves: `nobody`", right, 0.9, "90%")
    right = [states(each[8 * FPS :]) == {"several"} for each in played(setup, 30, side_by_side)]
    yield count_row("Two people side by side: `several` from 8 s on", right, 0.9, "90%")


def hard_to_see(setup: Setup) -> Iterator[Row]:
    for degrees in (90, -90):
        lying = played(setup, 8, lambda one, _, index: moved(one, 170, index=index, degrees=degrees))  # noqa: B023
        right = [states(each[2 * FPS :]) == {"attentive"} for each in lying]
        yield count_row(f"Lying on one side, at {degrees}°: `attentive`", right, 0.9, "90%")
    bent = (setup.watch(held((5, each[0, 0]), (30, each[0, -90]))) for each in pointing_series(setup))
    right = ["nobody" not in states(each) for each in bent]
    yield count_row("A head bent right down, before a plain wall: never `nobody`", right, 0.9, "90%")


def pets(setup: Setup) -> Iterator[Row]:
    paths = datasets.pets(setup.data, setup.use)
    pictures = (at_webcam_size(read_image(path)) for path in paths[:: len(paths) // PETS][:PETS])
    right = [setup.watch(held((5, picture)))[-1].face is None for picture in pictures]
    yield count_row("Cats and dogs, a few with their owners: no student", right, 0.9, "90%")
