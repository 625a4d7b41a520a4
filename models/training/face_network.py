"""The face network: a trunk that sees the whole face."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from heedful.geometry import INNER_LIPS, POINT_COUNT

from .layers import Residual, convolution, standardise

FLAGS = ("face", "masked", "mouth_seen")

Batch = dict[str, Tensor]


def rotation_from_axes(axes: Tensor) -> Tensor:
    """Two rough axes to a rotation matrix. The nose's axis is kept, since attention rests on it."""
    z = functional.normalize(axes[:, :3] + axes.new_tensor([0, 0, 1]), dim=1)
    rough_y = axes[:, 3:] + axes.new_tensor([0, 1, 0])
    x = functional.normalize(torch.cross(rough_y, z, dim=1), dim=1)
    return torch.stack([x, torch.cross(z, x, dim=1), z], dim=2)


def known_mean(error: Tensor, label: Tensor) -> Tensor:
    """The mean error over labels that are not NaN."""
    known = ~label.isnan()
    return (error * known).sum() / known.sum().clamp(min=1)


def l1(guess: Tensor, label: Tensor) -> Tensor:
    return known_mean((guess - label.nan_to_num()).abs(), label)


def cross_entropy(logits: Tensor, label: Tensor) -> Tensor:
    return known_mean(functional.binary_cross_entropy_with_logits(logits, label.nan_to_num(), reduction="none"), label)


def gaps(contour: Tensor) -> Tensor:
    """From each point of the upper lid or lip to the one below it."""
    half = contour.shape[1] // 2
    return contour[:, 1:half] - contour[:, half + 1 :].flip(1)


class Trunk(nn.Module):
    """Places are given from the view's centre, in halves of its side."""

    OUTPUTS = (4, 6, 1, len(FLAGS), 2 * POINT_COUNT)

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(1, 16, 6, 4),
            convolution(16, 32, stride=2),
            Residual(32),
            convolution(32, 64, stride=2),
            Residual(64),
            Residual(64),
            convolution(64, 96, stride=2),
            Residual(96),
            Residual(96),
            convolution(96, 48, 1),
            nn.Flatten(),
            nn.Linear(48 * 16, 192, bias=False),
            nn.BatchNorm1d(192),
            nn.ReLU(inplace=True),
        )
        self.head = nn.Linear(192, sum(self.OUTPUTS))
        nn.init.normal_(self.head.weight, std=0.003)

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        features = self.features(standardise(view)).float()
        with torch.autocast(features.device.type, enabled=False):
            box, axes, pose_error, flags, points = self.head(features).split(self.OUTPUTS, dim=1)
        # The gains let logits and coordinates share one learning rate.
        return box * 0.25, axes * 0.5, pose_error, flags * 2, points.view(-1, POINT_COUNT, 2) * 0.25

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        box, axes, log_pose_error, flags, points = outputs
        label = batch["rotation"]
        chord = (rotation_from_axes(axes) - label.nan_to_num()).flatten(1).norm(dim=1)
        radians = chord / 2**0.5
        error_surprise = radians.detach() * (-log_pose_error[:, 0]).exp() + log_pose_error[:, 0]
        return {
            "pose": 4 * known_mean(radians, label[:, 0, 0]),
            "pose_error": 0.03 * known_mean(error_surprise, label[:, 0, 0]),
            "box": 2 * l1(box, batch["box"]),
            "points": 8 * l1(points, batch["points"]),
            "lips": 10 * l1(gaps(points[:, INNER_LIPS]), gaps(batch["points"][:, INNER_LIPS])),
            "flags": 1.5 * cross_entropy(flags, batch["flags"]),
        }
