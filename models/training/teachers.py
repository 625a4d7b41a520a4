"""The public models whose answers label our training pictures."""

import cmath
import math
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from heedful.geometry import Box, euler_degrees, gaze_degrees
from heedful.vision.runtime import start_session

from .camera import similarity, warp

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


class GazeTeacher:
    """Intel's gaze network, in OpenVINO."""

    PATCH_PIXELS = 60
    PATCH_SIDE = 1.8  # in eye widths

    def __init__(self, data: Path) -> None:
        import openvino

        model = data / "intel-gaze/gaze-estimation-adas-0002.xml"
        options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
        self._network = openvino.Core().compile_model(model, "CPU", options)

    def gaze(self, square: MatLike, corners: NDArray[np.float32], rotation: NDArray[np.float64]) -> NDArray[np.float64]:
        """Yaw and pitch, from the picture and from its mirror image. `corners` has each eye's two, left eye first."""
        centres = corners.mean(axis=1)
        across, down = centres[1] - centres[0]
        tilt = math.degrees(math.atan2(down, across))
        width = float(np.linalg.norm(corners[:, 0] - corners[:, 1], axis=1).max())
        scale = self.PATCH_PIXELS / (self.PATCH_SIDE * width)
        left, right = (
            warp(square, similarity(tuple(centre), scale, -tilt, self.PATCH_PIXELS), self.PATCH_PIXELS)
            for centre in centres
        )
        upright = Rotation.from_euler("z", -tilt, degrees=True).as_matrix() @ rotation
        yaw, pitch, _ = euler_degrees(upright.tolist())
        plain = self._ask(left, right, yaw, pitch)
        mirrored = -self._ask(right[:, ::-1], left[:, ::-1], -yaw, pitch).conjugate()
        untilted = cmath.rect(1, -math.radians(tilt))
        return np.array([gaze_degrees(each * untilted) for each in (plain, mirrored)])

    def _ask(self, left: MatLike, right: MatLike, yaw: float, pitch: float) -> complex:
        inputs = {
            "left_eye_image": left.transpose(2, 0, 1)[None].astype(np.float32),
            "right_eye_image": right.transpose(2, 0, 1)[None].astype(np.float32),
            "head_pose_angles": np.array([[yaw, -pitch, 0]], np.float32),
        }
        x, y, z = self._network(inputs)[0][0].tolist()
        return complex(x, y) / math.hypot(x, y, z)
