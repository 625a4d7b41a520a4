"""The two kinds of frame that the tracker reads."""

from typing import NamedTuple

from cv2.typing import MatLike

from .views import View, cut


class WholeFrame:
    def __init__(self, image: MatLike) -> None:
        self._image = image
        self.size = (image.shape[1], image.shape[0])

    def face_view(self, wanted: View | None) -> View | None:
        return wanted

    def look(self, view: View) -> tuple[MatLike, float]:
        return cut(self._image, view), 1


class DeliveredViews(NamedTuple):
    """What a browser sent. A view that was not asked for in time is cut from the scene, if that came."""

    size: tuple[int, int]
    face: View | None
    pixels: dict[View, MatLike]

    def face_view(self, wanted: View | None) -> View | None:
        return self.face

    def look(self, view: View) -> tuple[MatLike, float] | None:
        if view in self.pixels:
            return self.pixels[view], 1
        scene = View.of_scene(*self.size)
        if scene not in self.pixels:
            return None
        detail = max(scene.columns, scene.rows) / max(self.size)
        x, y, width, height = (round(length * detail) for length in view[:4])
        return cut(self.pixels[scene], View(x, y, width, height, view.columns, view.rows)), min(detail, 1)
