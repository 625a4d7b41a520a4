"""Building blocks. Plain convolutions train several times faster on a CPU than depthwise ones,
and ONNX Runtime fuses each with its batch norm, sum and ReLU."""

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


def standardise(pictures: Tensor) -> Tensor:
    """Grey levels to zero mean and unit spread. The floor keeps a flat picture's noise small."""
    return nn.functional.instance_norm(pictures.float(), eps=4.0)
