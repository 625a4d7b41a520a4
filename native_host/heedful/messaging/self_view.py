"""The student's self-view: exactly what the networks were given, and what they made of it."""

from typing import Literal

from cv2.typing import MatLike

from heedful.measurements import Face
from heedful.vision.frames import DeliveredViews

from .messages import Sight


def sight(scene: MatLike, frame: DeliveredViews, face: Face | None, light: Literal["dim", "backlit"] | None) -> Sight:
    view = frame.face
    if not (view and face):
        return Sight(scene.tobytes(), scene.shape[1], None, [], light)
    outlines = [((each - (view.x, view.y)) * view.columns / view.width).round(1).tolist() for each in face.outlines()]
    return Sight(scene.tobytes(), scene.shape[1], frame.pixels[view].tobytes(), outlines, light)
