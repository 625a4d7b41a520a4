"""The scene network: for each cell of 8 pixels, whether a face is centred there, and its box."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .face_network import Batch
from .layers import Residual, convolution, standardise


class SceneNetwork(nn.Module):
    """Five maps: the logit, the centre's offset in face sizes, and log width and height over 32 px."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(1, 16, 6, 4), convolution(16, 32, stride=2), Residual(32), Residual(32))
        self.middle = nn.Sequential(convolution(32, 48, stride=2), Residual(48), Residual(48))
        self.coarse = nn.Sequential(convolution(48, 64, stride=2), Residual(64), Residual(64), Residual(64))
        self.from_coarse = convolution(64, 48, 1)
        self.from_middle = convolution(48, 32)
        self.merged = Residual(32)
        self.head = nn.Conv2d(32, 5, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0]))
        nn.init.normal_(self.head.weight, std=0.01)

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(standardise(picture))
        middle = self.middle(fine)
        middle = middle + functional.interpolate(self.from_coarse(self.coarse(middle)), scale_factor=2.0)
        merged = self.merged(fine + functional.interpolate(self.from_middle(middle), scale_factor=2.0)).float()
        with torch.autocast("cpu", enabled=False):
            return (self.head(merged),)

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        logits, boxes = outputs[0][:, 0], outputs[0][:, 1:]
        heat, weight = batch["heat"], batch["weight"]
        focal = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
        focal = focal * (logits.sigmoid() - heat).abs()
        faces = (heat * weight).sum().clamp(min=1)
        return {
            "heat": (focal * weight).sum() / faces,
            "box": ((boxes - batch["box"]).abs().sum(dim=1) * heat * weight).sum() / faces,
        }
