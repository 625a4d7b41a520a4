"""What every scene network gives: nine numbers for each cell of each of its strides."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

PIXELS = 160  # the side of a training picture
SMALLEST_FACE, LARGEST_FACE = 7, 176

# Rows of a network's output. A face's labels have the same columns, with "is surely a face" first.
LOGIT, MASKED = 0, 8
CENTRE, EXTENT, BOX, ANGLES = slice(1, 3), slice(3, 5), slice(1, 5), slice(5, 8)
ROWS = 9

Faces = NDArray[np.float32]


class Level(NamedTuple):
    """A stride, and the sizes of face that its cells answer for."""

    stride: int
    smallest: float
    largest: float


def training_cells(levels: tuple[Level, ...]) -> NDArray[np.float32]:
    """Five rows with a column for each cell: x, y, and its level's three numbers."""
    columns = [
        (x, y, *level)
        for level in levels
        for y in np.arange(level.stride / 2, PIXELS, level.stride)
        for x in np.arange(level.stride / 2, PIXELS, level.stride)
    ]
    return np.array(columns, np.float32).T.copy()


def in_pixels(maps: Tensor, stride: int) -> Tensor:
    """A level's maps, with each box's offset and log scale turned into pixels, as one row of cells."""
    logit, across, down, log_extent, rest = torch.split(maps, [1, 1, 1, 2, maps.shape[1] - 5], dim=1)
    x = (across + torch.arange(maps.shape[3], device=maps.device).add(0.5)) * stride
    y = (down + torch.arange(maps.shape[2], device=maps.device).add(0.5)[:, None]) * stride
    return torch.cat([logit, x, y, log_extent.exp() * (3 * stride), rest], dim=1).flatten(2)
