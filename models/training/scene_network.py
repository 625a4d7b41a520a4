"""The plain scene network: ordinary convolutions, a pyramid of three strides, and angles by regression."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .face_network import Batch
from .face_samples import Sample
from .layers import Residual, convolution, log_light
from .scene_cells import ANGLES, CENTRE, EXTENT, LOGIT, MASKED, ROWS, Faces, Level, in_pixels, training_cells

LEVELS = (Level(8, 0, 44), Level(16, 24, 100), Level(32, 58, 999))
X, Y, STRIDE, SMALLEST, LARGEST = training_cells(LEVELS)
ANGLE_UNIT = 30
POOR_FIT, GOOD_FIT = 0.15, 0.65  # a cell's confidence is trained to rise with its box's overlap, between these


def head(channels: int) -> nn.Conv2d:
    layer = nn.Conv2d(channels, ROWS, 1)
    layer.bias = nn.Parameter(torch.tensor([-4.0] + [0.0] * (ROWS - 1)))
    nn.init.normal_(layer.weight, std=0.01)
    return layer


def doubled(features: Tensor) -> Tensor:
    larger: Tensor = functional.interpolate(features, scale_factor=2.0)
    return larger


class SceneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(1, 32, 6, 4), convolution(32, 48, stride=2), Residual(48), Residual(48))
        self.middle = nn.Sequential(convolution(48, 64, stride=2), Residual(64), Residual(64))
        self.coarse = nn.Sequential(convolution(64, 96, stride=2), Residual(96), Residual(96), Residual(96))
        self.from_coarse, self.merged_middle = convolution(96, 64, 1), Residual(64)
        self.from_middle, self.merged_fine = convolution(64, 48, 1), Residual(48)
        self.heads = nn.ModuleList([head(48), head(64), head(96)])
        self.units = torch.ones(ROWS, 1)
        self.units[ANGLES] = ANGLE_UNIT

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(log_light(picture))
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.merged_middle(middle + doubled(self.from_coarse(coarse)))
        fine = self.merged_fine(fine + doubled(self.from_middle(middle)))
        levels = zip(self.heads, (fine, middle, coarse), LEVELS, strict=True)
        cells = [in_pixels(layer(features).float(), level.stride) for layer, features, level in levels]
        return (torch.cat(cells, dim=2) * self.units.to(picture.device),)

    @staticmethod
    def targets(faces: Faces) -> Sample:
        """Each cell near a face of its level's size answers for it. Near a doubtful face, cells count for nothing."""
        if not len(faces):
            return {"face": np.ones((ROWS, len(X))), "share": np.zeros(len(X)), "weight": np.ones(len(X))}
        sure, x, y, width, height = faces.T[:5, :, None]
        size = np.maximum(width, height)
        distance = np.maximum(abs(x - X), abs(y - Y)) / np.maximum(0.75 * STRIDE, 0.22 * size)
        fitting = np.where((sure > 0) & (size >= SMALLEST) & (size <= LARGEST), distance, np.inf)
        nearest, positive = fitting.argmin(axis=0), fitting.min(axis=0) <= 1
        share = positive / np.bincount(nearest, positive).clip(1)[nearest] ** 0.5
        ignored = ((sure == 0) & (distance < 1.6)).any(axis=0)
        return {"face": faces[nearest].T, "share": share, "weight": np.where(positive, share, ~ignored)}

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        logits, positive = outputs[0][:, LOGIT], batch["share"] > 0
        guess, face = (rows.transpose(1, 2)[positive] for rows in (outputs[0], batch["face"]))
        share = batch["share"][positive] / batch["share"].sum().clamp(min=1)
        apart, extents = (guess[:, CENTRE] - face[:, CENTRE]).abs(), (guess[:, EXTENT], face[:, EXTENT])
        common = ((extents[0] + extents[1]) / 2 - apart).minimum(torch.minimum(*extents)).clamp(min=0).prod(dim=1)
        overlap = common / (extents[0].prod(dim=1) + extents[1].prod(dim=1) - common)
        wanted = torch.zeros_like(logits)
        wanted[positive] = ((overlap.detach() - POOR_FIT) / (GOOD_FIT - POOR_FIT)).clamp(0, 1)
        focal = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        focal = focal * (logits.sigmoid() - wanted).abs().square().add(0.003)
        box = (apart / extents[1] + (extents[0] / extents[1]).log().abs()).sum(dim=1)
        angles = (guess[:, ANGLES] - face[:, ANGLES].nan_to_num()).abs() * face[:, ANGLES].isfinite()
        masked = functional.binary_cross_entropy_with_logits(
            guess[:, MASKED], face[:, MASKED].nan_to_num(), face[:, MASKED].isfinite().float(), reduction="none"
        )
        return {
            "heat": 2 * (focal * batch["weight"]).sum() / batch["share"].sum().clamp(min=1),
            "box": box @ share,
            "pose": angles.mean(dim=1) @ share / ANGLE_UNIT * 1.5,
            "masked": 0.7 * masked @ share,
        }
