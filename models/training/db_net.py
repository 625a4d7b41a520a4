"""DB-Net, the attention paper's pose network: a colour and a grey branch on FSA-Net's head.

The paper's text gives the branches but not their widths, which follow FSA-Net's here.
"""

import itertools

import torch
from torch import Tensor, nn
from torch.nn import functional

from .face_network import Batch, l1
from .layers import Ghost

FEATURES, CELLS = 64, 8 * 8  # of each stage's fused map
MIXES, GROUPS = 5, 7  # FSA-Net's m and n'
STAGES = BINS = 3
CAPSULE = 16
LIMIT_DEGREES = 99


class ChannelAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.neighbours = nn.Conv1d(1, 1, 3, padding=1, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        weights: Tensor = self.neighbours(features.mean(dim=(2, 3))[:, None])
        return features * weights.sigmoid()[:, 0, :, None, None]


class SpatialAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.places = nn.Conv2d(2, 1, 7, padding=3, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        weights: Tensor = self.places(torch.stack([features.mean(dim=1), features.amax(dim=1)], dim=1))
        return features * weights.sigmoid()


def branch(inputs: int, activation: type[nn.Module], pool: nn.Module, attention: type[nn.Module]) -> nn.ModuleList:
    """Three stages of three ghost modules, with attention in the last two."""

    def ghosts(*widths: int) -> list[nn.Module]:
        return [Ghost(a, b, activation, 3 if a < 64 else 1) for a, b in itertools.pairwise(widths)]

    return nn.ModuleList(
        [
            nn.Sequential(*ghosts(inputs, 16), pool, *ghosts(16, 32, 32), pool),
            nn.Sequential(*ghosts(32, 64, 64, 64), attention(), pool),
            nn.Sequential(*ghosts(64, 128, 128, 128), attention()),
        ]
    )


class DbNet(nn.Module):
    """A 64x64 BGR crop of 1.3 times the face, to yaw, pitch and roll in degrees."""

    def __init__(self) -> None:
        super().__init__()
        self.colour = branch(3, nn.ReLU, nn.MaxPool2d(2), ChannelAttention)
        self.grey = branch(1, nn.Tanh, nn.AvgPool2d(2), SpatialAttention)
        self.fuse = nn.ModuleList(
            nn.Sequential(nn.Conv2d(2 * width, FEATURES, 1), nn.BatchNorm2d(FEATURES), nn.ReLU(), nn.AvgPool2d(shrink))
            for width, shrink in ((32, 2), (64, 1), (128, 1))
        )
        self.score = nn.Conv2d(FEATURES, 1, 1)
        self.mixes = nn.Sequential(nn.Linear(CELLS, 8), nn.Linear(8, MIXES * STAGES * CELLS), nn.Sigmoid())
        self.groups = nn.Sequential(nn.Linear(STAGES * CELLS, GROUPS * MIXES), nn.Sigmoid())
        self.votes = nn.Parameter(0.1 * torch.randn(STAGES * GROUPS, FEATURES, STAGES * CAPSULE))
        self.heads = nn.ModuleList(nn.Linear(CAPSULE, 3 * (BINS + 2)) for _ in range(STAGES))

    def forward(self, crop: Tensor) -> tuple[Tensor, ...]:
        colour = crop[:, 0].permute(0, 3, 1, 2).float() / 127.5 - 1
        grey = 0.114 * colour[:, :1] + 0.587 * colour[:, 1:2] + 0.299 * colour[:, 2:]
        maps = []
        for colour_stage, grey_stage, fuse in zip(self.colour, self.grey, self.fuse, strict=True):
            colour, grey = colour_stage(colour), grey_stage(grey)
            maps.append(fuse(torch.cat([colour, grey], dim=1)).float())
        with torch.autocast("cpu", enabled=False):
            return (self._regress(self._aggregate(self._group(maps))),)

    def _group(self, maps: list[Tensor]) -> Tensor:
        """Fine-grained structure mapping: all cells of all stages, averaged into a few learnt groups."""
        scores = [self.score(each).sigmoid().flatten(1) for each in maps]
        groups = self.groups(torch.cat(scores, dim=1)).view(-1, GROUPS, MIXES)
        shares = torch.cat([groups @ self.mixes(score).view(-1, MIXES, STAGES * CELLS) for score in scores], dim=1)
        cells = torch.cat([each.flatten(2) for each in maps], dim=2).transpose(1, 2)
        return shares @ cells / shares.sum(dim=2, keepdim=True)

    def _aggregate(self, groups: Tensor) -> Tensor:
        """A capsule for each stage, by two rounds of routing."""
        votes = (groups.transpose(0, 1) @ self.votes).transpose(0, 1).reshape(-1, STAGES * GROUPS, STAGES, CAPSULE)

        def capsules(shares: Tensor | float) -> Tensor:
            total = (votes * shares).sum(dim=1)
            squared = total.square().sum(dim=2, keepdim=True)
            return total * (squared + 1e-7).sqrt() / (1 + squared)

        agreement = (votes * capsules(1 / STAGES)[:, None]).sum(dim=3, keepdim=True)
        return capsules(agreement.softmax(dim=2))

    def _regress(self, capsules: Tensor) -> Tensor:
        """Soft stage-wise regression: each stage splits the last one's bin, and may shift and stretch it."""
        angles, width = torch.zeros(1), torch.full((1,), float(LIMIT_DEGREES))
        for stage, head in enumerate(self.heads):
            numbers = head(capsules[:, stage]).view(-1, 3, BINS + 2)
            bins = torch.arange(BINS) - BINS // 2 + numbers[..., BINS : BINS + 1].tanh()
            width = width / (BINS * (1 + numbers[..., BINS + 1].tanh()))
            angles = angles + (functional.relu(numbers[..., :BINS] + 1) * bins).sum(dim=2) * width
        return angles

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        return {"degrees": l1(outputs[0], batch["angles"])}
