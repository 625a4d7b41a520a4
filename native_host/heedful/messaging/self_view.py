"""The student's self-view: exactly what the networks were given, and what they made of it."""

from cv2.typing import MatLike

from heedful.geometry import INNER_LIPS, LEFT_EYE, RIGHT_EYE
from heedful.measurements import Face
from heedful.vision.camera_health import light_hint
from heedful.vision.frames import DeliveredViews

from .messages import Sight


def sight(scene: MatLike, frame: DeliveredViews, face: Face | None) -> Sight:
    view, outlines = frame.face, []
    if not (view and face and face.points is not None):
        return Sight(scene.tobytes(), scene.shape[1], None, [], light_hint(scene, None))
    points = (face.points - (view.x, view.y)) * view.columns / view.width
    for part, measure in ((LEFT_EYE, face.ear), (RIGHT_EYE, face.ear), (INNER_LIPS, face.mar)):
        if measure is not None:
            outlines.append(points[part].round(1).tolist())
    return Sight(
        scene.tobytes(), scene.shape[1], frame.pixels[view].tobytes(), outlines, light_hint(scene, frame.pixels[view])
    )
