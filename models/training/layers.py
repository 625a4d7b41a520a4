"""Building blocks. Plain convolutions train several times faster on a CPU than depthwise ones,
and ONNX Runtime fuses each with its batch norm, sum and ReLU."""

import torch
from torch import Tensor, nn


def convolution(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = convolution(channels, channels)[:2]

    def forward(self, features: Tensor) -> Tensor:
        summed: Tensor = features + self.branch(features)
        return summed.relu_()


def inverted(inputs: int, middle: int, outputs: int, stride: int = 1) -> nn.Sequential:
    """Widen, filter each channel alone, and narrow. Slow to train on a CPU, but more accurate for its running time."""
    return nn.Sequential(
        convolution(inputs, middle, 1),
        nn.Conv2d(middle, middle, 3, stride, 1, groups=middle, bias=False),
        nn.BatchNorm2d(middle),
        nn.ReLU(inplace=True),
        convolution(middle, outputs, 1)[:2],
    )


class Inverted(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = inverted(channels, 2 * channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        summed: Tensor = features + self.branch(features)
        return summed


class Ghost(nn.Module):
    """Half of the channels by a convolution, and the other half cheaply from those."""

    def __init__(self, inputs: int, outputs: int, activation: type[nn.Module], kernel: int = 3) -> None:
        super().__init__()
        half = outputs // 2
        self.basic = nn.Sequential(
            nn.Conv2d(inputs, half, kernel, padding=kernel // 2, bias=False), nn.BatchNorm2d(half), activation()
        )
        self.cheap = nn.Sequential(
            nn.Conv2d(half, half, 3, padding=1, groups=half, bias=False), nn.BatchNorm2d(half), activation()
        )

    def forward(self, features: Tensor) -> Tensor:
        basic = self.basic(features)
        return torch.cat([basic, self.cheap(basic)], dim=1)


def standardise(pictures: Tensor) -> Tensor:
    """Grey levels to zero mean and unit spread. The floor keeps a flat picture's noise small."""
    return nn.functional.instance_norm(pictures.float(), eps=4.0)


def log_light(pictures: Tensor) -> Tensor:
    """Grey levels on a log scale, where a dim corner of any picture has the same contrast as a bright one."""
    return (pictures.float() * (1 / 90) + 0.12).log()
