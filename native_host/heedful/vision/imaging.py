"""All that following a student needs of OpenCV. Where there is none, as in a web page, only this file is replaced."""

from typing import TypeAlias

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

Image: TypeAlias = MatLike

INVERSE_MAP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def to_grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.shape[2:] > (1,) else image.reshape(image.shape[:2])


def resize(image: Image, columns: int, rows: int) -> Image:
    """By sampling, as the extension does."""
    return cv2.resize(image, (columns, rows))


def shrink(image: Image, columns: int, rows: int) -> Image:
    """By averaging."""
    return cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)


def halve(image: Image) -> Image:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def warp(image: Image, to_source: NDArray[np.float64], side: int) -> Image:
    """A square, whose pixels the 2x3 map takes to the image's. Past its edge the image is continued."""
    return cv2.warpAffine(image, to_source, (side, side), None, INVERSE_MAP, cv2.BORDER_REPLICATE)


def blur(image: Image) -> Image:
    return cv2.blur(image, (3, 3))


def brighten(image: Image, gain: float) -> Image:
    return cv2.convertScaleAbs(image, alpha=gain)


def difference(first: Image, second: Image) -> Image:
    return cv2.absdiff(first, second)


def distance(first: Image, second: Image) -> float:
    """The root of the sum of squared differences."""
    return cv2.norm(first, second)


def contrast(image: Image) -> float:
    """The standard deviation."""
    return float(cv2.meanStdDev(image)[1].item())


def corners(image: Image, allowed: Image) -> Image | None:
    """Up to 30 points that can be followed."""
    found: Image | None = cv2.goodFeaturesToTrack(image, 30, 0.1, 8, mask=allowed, blockSize=7)
    return found


def optical_flow(before: Image, after: Image, points: Image, window: int) -> Image:
    """How far each point that could be followed has moved, as rows of x and y."""
    moved, followed, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(window, window), maxLevel=1
    )
    return (moved - points).reshape(-1, 2)[followed.ravel() > 0]


def suppress_overlaps(boxes: NDArray[np.floating], confidences: NDArray[np.floating], overlap: float) -> list[int]:
    """The rows, surest first, that overlap no surer one by more than that."""
    return list(cv2.dnn.NMSBoxes(boxes.tolist(), confidences.tolist(), 0, overlap))
