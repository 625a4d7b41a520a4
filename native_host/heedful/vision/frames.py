"""The two kinds of frame that the tracker reads."""

from typing import NamedTuple, Protocol

from heedful.geometry import Box

from .imaging import Image
from .views import View, cut, cut_in_colour

PORTRAIT_SLACK = 0.15  # of its side; a face that has moved further is partly out of it


class Frame(Protocol):
    """One moment of the camera: all of it in a file, or only the views asked for from a browser."""

    @property
    def size(self) -> tuple[int, int]: ...

    def face_view(self, wanted: View | None) -> View | None:
        """The view that this frame has of the followed face, which from a browser may be an older one."""

    def look(self, view: View) -> tuple[Image, float] | None:
        """The view's pixels and the share of the camera's resolution that they were cut from."""

    def patch(self, view: View) -> Image:
        """A view from within the followed face's."""

    def portrait(self, box: Box) -> tuple[View, Image] | None:
        """A view of that face in BGR, if this frame has one."""


class WholeFrame:
    def __init__(self, image: Image) -> None:
        self._image = image
        self.size = (image.shape[1], image.shape[0])

    def face_view(self, wanted: View | None) -> View | None:
        return wanted

    def look(self, view: View) -> tuple[Image, float]:
        return cut(self._image, view), 1

    def patch(self, view: View) -> Image:
        return cut(self._image, view)

    def portrait(self, box: Box) -> tuple[View, Image]:
        view = View.of_face(box)
        return view, cut_in_colour(self._image, view)


class DeliveredViews(NamedTuple):
    """What a browser sent. A view that was not asked for in time is cut from the scene, if that came."""

    size: tuple[int, int]
    face: View | None
    pixels: dict[View, Image]
    colour: Image | None = None  # the face's view again

    def patch(self, view: View) -> Image:
        assert self.face
        return cut(self.pixels[self.face], View(*self.face.place_of(view), view.columns, view.rows))

    def portrait(self, box: Box) -> tuple[View, Image] | None:
        if self.face and self.colour is not None and self.face.shift_to(View.of_face(box)) < PORTRAIT_SLACK:
            return self.face, self.colour
        return None

    def face_view(self, wanted: View | None) -> View | None:
        return self.face

    def look(self, view: View) -> tuple[Image, float] | None:
        if view in self.pixels:
            return self.pixels[view], 1
        scene = View.of_scene(*self.size)
        if scene not in self.pixels:
            return None
        detail = max(scene.columns, scene.rows) / max(self.size)
        x, y, width, height = (round(length * detail) for length in view[:4])
        return cut(self.pixels[scene], View(x, y, width, height, view.columns, view.rows)), min(detail, 1)
