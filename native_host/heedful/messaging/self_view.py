"""The student's self-view: exactly what the networks were given, and what they made of it."""

from cv2.typing import MatLike

from heedful.measurements import Face
from heedful.vision.camera_health import light_hint
from heedful.vision.frames import DeliveredViews

from .messages import Sight


def sight(scene: MatLike, frame: DeliveredViews, face: Face | None) -> Sight:
    view = frame.face
    if not (view and face):
        return Sight(scene.tobytes(), scene.shape[1], None, [], light_hint(scene, None))
    outlines = [((each - (view.x, view.y)) * view.columns / view.width).round(1).tolist() for each in face.outlines()]
    return Sight(
        scene.tobytes(), scene.shape[1], frame.pixels[view].tobytes(), outlines, light_hint(scene, frame.pixels[view])
    )
