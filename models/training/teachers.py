"""The public models whose answers label our training pictures."""

from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from heedful.geometry import Box
from heedful.vision.runtime import start_session

MAX_POSE_DISAGREEMENT = 20
MIRROR = np.diag([-1.0, 1.0, 1.0])


def cut_square(image: MatLike, centre: tuple[float, float], side: float, pixels: int) -> MatLike:
    """A square of the image at a new size, with its edges continued where the image ends."""
    whole_side = max(2, round(side))
    square = cv2.getRectSubPix(image, (whole_side, whole_side), (centre[0] - 0.5, centre[1] - 0.5))
    return cv2.resize(square, (pixels, pixels), interpolation=cv2.INTER_AREA if side > pixels else cv2.INTER_CUBIC)


class BoxTeacher:
    """YuNet."""

    def __init__(self, data: Path, min_confidence: float) -> None:
        model = str(data / "yunet/yunet_n_320_320.onnx")
        self._detector = cv2.FaceDetectorYN.create(model, "", (320, 320), min_confidence)

    def faces(self, image: MatLike, longest_side: int) -> NDArray[np.float32]:
        """Rows of x, y, width, height, five points and confidence."""
        scale = longest_side / max(image.shape[:2])
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        self._detector.setInputSize((small.shape[1], small.shape[0]))
        _, found = self._detector.detect(small)
        rows = np.zeros((0, 15), np.float32) if found is None else np.array(found, np.float32)
        rows[:, :14] /= scale
        return rows


class PoseTeacher:
    """opentrack's pose network, averaged with its answer for the mirrored face."""

    def __init__(self, data: Path) -> None:
        self._session = start_session((data / "opentrack/head-pose-0.4-small-int8.onnx").read_bytes())

    def rotation(self, grey: MatLike, box: Box) -> NDArray[np.float64]:
        """The rotation matrix, or NaN where the two answers are far apart."""
        square = cut_square(grey, box.centre, 1.2 * box.size, 129).astype(np.float32) / 255 - 0.5
        plain, mirrored = (
            Rotation.from_quat(self._session.run(["quat"], {"x": np.ascontiguousarray(view)[None, None]})[0][0])
            for view in (square, square[:, ::-1])
        )
        both = Rotation.from_matrix([plain.as_matrix(), MIRROR @ mirrored.as_matrix() @ MIRROR])
        agreed = np.degrees((both[0].inv() * both[1]).magnitude()) < MAX_POSE_DISAGREEMENT
        return np.asarray(both.mean().as_matrix()) if agreed else np.full((3, 3), np.nan)


class MeshTeacher:
    """MediaPipe Face Mesh, which needs an environment of its own."""

    def __init__(self) -> None:
        import mediapipe

        self._mesh = mediapipe.solutions.face_mesh.FaceMesh(
            static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3
        )

    def points(self, square: MatLike) -> NDArray[np.float32] | None:
        """478 rows of x, y and depth, in pixels."""
        found = self._mesh.process(cv2.cvtColor(square, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        if not found:
            return None
        return np.array([(p.x, p.y, p.z) for p in found[0].landmark], np.float32) * np.float32(len(square))
