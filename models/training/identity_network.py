"""The identity network: an aligned colour face to 128 numbers, by way of the teacher's 512."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .face_network import Batch
from .layers import Inverted, Residual, convolution, inverted, standardise

TEACHER_NUMBERS, NUMBERS = 512, 128
BEND_GAIN = 20  # brings the numbers to a spread of about one


class Projection(nn.Module):
    """From 512 numbers to 128: a linear map, and a small bend that spreads out people whom that would crowd."""

    centre: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(TEACHER_NUMBERS))
        self.straight = nn.Linear(TEACHER_NUMBERS, NUMBERS, bias=False)
        self.bend = nn.Sequential(nn.Linear(TEACHER_NUMBERS, 64), nn.ReLU(), nn.Linear(64, NUMBERS))

    def forward(self, wide: Tensor) -> Tensor:
        centred = wide - self.centre
        return functional.normalize(self.straight(centred) + self.bend(centred * BEND_GAIN) / BEND_GAIN)


class IdentityNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(3, 32, stride=2),
            convolution(32, 64, stride=2),
            Residual(64),
            convolution(64, 128, stride=2),
            *(Inverted(128) for _ in range(8)),
            inverted(128, 384, 256, stride=2),
            *(Inverted(256) for _ in range(3)),
            convolution(256, 48, 1),
            nn.Flatten(),
            nn.Linear(48 * 49, 320, bias=False),
            nn.BatchNorm1d(320),
        )
        self.head = nn.Linear(320, TEACHER_NUMBERS)
        self.projection = Projection()  # `identity_projection` fits it, once the rest is trained

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        """`crops` are BGR, with the channels last."""
        features = self.features(standardise(crops[:, 0].permute(0, 3, 1, 2)))
        return (functional.normalize(self.head(features).float()),)

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        gap, masked = 1 - (outputs[0] * batch["teacher"]).sum(dim=1), batch["masked"]
        return {"bare": (gap * (1 - masked)).mean(), "masked": (gap * masked).mean()}
