"""GA-Face, with the one-shot paper's context modules, three strides and binned pose, and a mask class."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .face_network import Batch
from .face_samples import Sample
from .layers import Ghost, convolution, log_light
from .scene_cells import ANGLES, CENTRE, EXTENT, LOGIT, MASKED, ROWS, Faces, Level, in_pixels, training_cells

LEVELS = (Level(4, 0, 32), Level(8, 24, 80), Level(16, 64, 999))
X, Y, STRIDE, SMALLEST, LARGEST = training_cells(LEVELS)
# The paper's table 1: the middle and output channels of each structure, block by block.
BLOCKS = (
    ((48, 24, "a"), (72, 24, "b")),
    ((72, 40, "a"), (120, 40, "c")),
    ((240, 80, "a"), (200, 80, "c"), (184, 80, "b"), (184, 80, "b"), (480, 112, "b"), (672, 112, "c")),
    ((672, 160, "a"), (960, 160, "c"), (960, 160, "b"), (960, 160, "b"), (960, 160, "c")),
)
PYRAMID = 24  # channels, as in CenterFace
POSITIVE, NEGATIVE = 0.9, 0.8  # of the Gaussian; between them a cell is ignored
BINS, BIN_DEGREES = 66, 3


class SimAm(nn.Module):
    """Attention with no parameters: a neuron counts for more the further it is from its channel's mean."""

    def forward(self, features: Tensor) -> Tensor:
        apart = (features - features.mean(dim=(2, 3), keepdim=True)).square()
        return features * (apart / (4 * (apart.mean(dim=(2, 3), keepdim=True) + 1e-4)) + 0.5).sigmoid()


class Structure(nn.Module):
    """Two ghost modules: (a) around a stride, (b) with a shortcut, (c) with a shortcut and SimAM."""

    def __init__(self, inputs: int, middle: int, outputs: int, kind: str) -> None:
        super().__init__()
        between: nn.Module = SimAm() if kind == "c" else nn.Identity()
        if kind == "a":
            between = nn.Sequential(
                nn.Conv2d(middle, middle, 3, 2, 1, groups=middle, bias=False), nn.BatchNorm2d(middle)
            )
        self.branch = nn.Sequential(Ghost(inputs, middle, nn.ReLU, 1), between, Ghost(middle, outputs, nn.Identity, 1))
        self.shortcut = None
        if kind != "a":
            self.shortcut = nn.Identity() if inputs == outputs else convolution(inputs, outputs, 1)[:2]

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = self.branch(features)
        return changed if self.shortcut is None else changed + self.shortcut(features)


class Context(nn.Module):
    """Fields of 3, 5 and 7 cells, side by side."""

    def __init__(self) -> None:
        super().__init__()
        quarter = PYRAMID // 4
        self.near, self.shared = convolution(PYRAMID, 2 * quarter), convolution(PYRAMID, quarter)
        self.wider = convolution(quarter, quarter)
        self.widest = nn.Sequential(convolution(quarter, quarter), convolution(quarter, quarter))

    def forward(self, features: Tensor) -> Tensor:
        shared = self.shared(features)
        return torch.cat([self.near(features), self.wider(shared), self.widest(shared)], dim=1)


class GaFace(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem, self.blocks, inputs = convolution(1, 16, stride=2), nn.ModuleList(), 16
        for block in BLOCKS:
            structures = nn.Sequential()
            for middle, outputs, kind in block:
                structures.append(Structure(inputs, middle, outputs, kind))
                inputs = outputs
            self.blocks.append(structures)
        self.lateral = nn.ModuleList(convolution(block[-1][1], PYRAMID, 1) for block in BLOCKS)
        self.up = nn.ModuleList(nn.ConvTranspose2d(PYRAMID, PYRAMID, 2, 2) for _ in LEVELS)
        self.contexts = nn.ModuleList(Context() for _ in LEVELS)
        self.head, self.pose_head = nn.Conv2d(PYRAMID, ROWS - 3, 1), nn.Linear(PYRAMID, 3 * BINS)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0, 0]))
        nn.init.normal_(self.head.weight, std=0.01)
        self.bin_centres = (torch.arange(BINS) + 0.5 - BINS / 2) * BIN_DEGREES

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        stages = [self.stem(log_light(picture))]
        for block in self.blocks:
            stages.append(block(stages[-1]))
        merged, levels = self.lateral[-1](stages[-1]), list[Tensor]()
        for index in reversed(range(len(LEVELS))):
            merged = self.lateral[index](stages[index + 1]) + self.up[index](merged)
            levels.insert(0, self.contexts[index](merged))
        cells = torch.cat(
            [in_pixels(self.head(each).float(), level.stride) for each, level in zip(levels, LEVELS, strict=True)], 2
        )
        features = torch.cat([each.flatten(2) for each in levels], dim=2).transpose(1, 2).float()
        # In training only the positive cells need a pose, and `losses` works those out.
        angles = torch.zeros_like(cells[:, :3]) if self.training else self._pose(features)[1].transpose(1, 2)
        return torch.cat([cells[:, :-1], angles, cells[:, -1:]], dim=1), features

    def _pose(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Each angle's bin logits, and its expectation."""
        logits = self.pose_head(features).reshape(*features.shape[:-1], 3, BINS)
        return logits, logits.softmax(dim=-1) @ self.bin_centres

    @staticmethod
    def targets(faces: Faces) -> Sample:
        if not len(faces):
            return {"face": np.ones((ROWS, len(X))), "heat": np.zeros(len(X))}
        sure, x, y, width, height = faces.T[:5, :, None]
        across, down = (np.floor(x / STRIDE) + 0.5) * STRIDE - X, (np.floor(y / STRIDE) + 0.5) * STRIDE - Y
        size = np.maximum(width, height)
        heat = np.exp(-8 * ((across / width) ** 2 + (down / height) ** 2)) * ((size >= SMALLEST) & (size <= LARGEST))
        heat = np.where(sure > 0, heat, (heat > 0.3) * (POSITIVE + NEGATIVE) / 2)
        return {"face": faces[heat.argmax(axis=0)].T, "heat": heat.max(axis=0)}

    def losses(self, outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        logits, heat = outputs[0][:, LOGIT], batch["heat"]
        positive = heat > POSITIVE
        count, chance = positive.sum().clamp(min=1), logits.sigmoid()
        found = -((1 - chance) ** 2) * functional.logsigmoid(logits)
        rejected = -((1 - heat) ** 4) * chance**2 * functional.logsigmoid(-logits)
        guess, face = (rows.transpose(1, 2)[positive] for rows in (outputs[0], batch["face"]))
        strides = torch.from_numpy(STRIDE).expand_as(heat)[positive][:, None]
        posed, labelled = face[:, ANGLES.start].isfinite(), face[:, MASKED].isfinite()
        bins, angles = self._pose(outputs[1][positive][posed])
        wanted = face[posed][:, ANGLES]
        wanted_bins = (wanted / BIN_DEGREES + BINS / 2).long().clamp(0, BINS - 1)
        pose = functional.cross_entropy(bins.transpose(1, 2), wanted_bins, reduction="sum")
        sums = {
            "heat": (found * positive + rejected * (heat < NEGATIVE)).sum(),
            "offset": 0.5 * ((guess[:, CENTRE] - face[:, CENTRE]) / strides).abs().sum(),
            "scale": (guess[:, EXTENT] / face[:, EXTENT]).log().abs().sum(),
            "pose": 0.02 * (pose + 0.1 * (angles - wanted).square().sum()),
            "masked": functional.binary_cross_entropy_with_logits(
                guess[labelled, MASKED], face[labelled, MASKED], reduction="sum"
            ),
        }
        return {name: total / count for name, total in sums.items()}
