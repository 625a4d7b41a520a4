"""Whether two pictures show one person."""

import functools
import os
from pathlib import Path

from cv2.typing import MatLike

from heedful.errors import NoFaceError
from heedful.vision.identity_network import IdentityNetwork
from heedful.vision.photograph import as_shown, find_faces, nearest_the_centre

from .likeness import SAME_PERSON, FaceEmbedding, distance

Models = str | os.PathLike[str] | None

_network = functools.cache(IdentityNetwork)


def central_embedding(image: MatLike, name: str, models: Models = None) -> FaceEmbedding:
    """Of the face nearest the centre. `name` is what an error calls the picture."""
    face = nearest_the_centre(find_faces(image, models=models), image)
    if face is None:
        raise NoFaceError(f"No face was found in {name}.")
    if face.points is None:
        raise NoFaceError(
            f"The face in {name} is too small or unclear to compare: it is {face.box.size:.0f} pixels high."
        )
    return FaceEmbedding(_network(Path(models) if models else None).embed(as_shown(image), face.points), face.masked)


def face_distance(image_a: MatLike, image_b: MatLike, *, models: Models = None) -> float:
    """Between the face nearest each picture's centre, from 0 to 2. Smaller is more alike.

    Raises `NoFaceError` if either picture has no face.
    """
    return distance(
        central_embedding(image_a, "the first picture", models),
        central_embedding(image_b, "the second picture", models),
    )


def same_person(image_a: MatLike, image_b: MatLike, *, models: Models = None) -> bool:
    """`face_distance` against the shipped threshold."""
    return face_distance(image_a, image_b, models=models) <= SAME_PERSON
