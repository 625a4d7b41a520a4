"""The eye network: each eye's state and outline, and from both together the gaze."""

import torch
from torch import Tensor, nn

from heedful.geometry import EYE_PIXELS

from .face_network import Batch, cross_entropy, gaps, l1
from .layers import Residual, convolution, standardise

FEATURES = 96


class Eye(nn.Module):
    """Takes pairs of upright eyes, each with its outer corner to the left.

    For each eye it gives the logits of "closed" and "can be seen", and the outline. For each pair it gives the parts
    of the gaze's unit vector that run along the line of the eyes, to the right, and across it, upwards,
    and the logits of narrow eyes being lowered rather than shut, and of their being a cat's or a dog's.
    """

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(1, 32, 4, 2),
            convolution(32, 48, stride=2),
            Residual(48),
            convolution(48, 64, stride=2),
            Residual(64),
            nn.Flatten(),
            nn.Linear(64 * 16, FEATURES, bias=False),
            nn.BatchNorm1d(FEATURES),
            nn.ReLU(inplace=True),
        )
        self.flags_head = nn.Linear(FEATURES, 2)
        self.outline_head = nn.Linear(FEATURES, 12)
        self.both_eyes = nn.Sequential(nn.Linear(2 * FEATURES, 48), nn.ReLU(inplace=True))
        self.gaze_head = nn.Linear(48, 2)
        self.pair_head = nn.Linear(48, 2)

    def forward(self, pairs: Tensor) -> tuple[Tensor, ...]:
        features = self.features(standardise(pairs.view(-1, 1, EYE_PIXELS, EYE_PIXELS))).float()
        with torch.autocast(features.device.type, enabled=False):
            outlines = self.outline_head(features).view(-1, 6, 2)
            both = self.both_eyes(features.view(-1, 2 * FEATURES))
            # The gains let logits and coordinates share one learning rate.
            return (
                self.flags_head(features),
                outlines * 0.25,
                self.gaze_head(both) * 0.25,
                self.pair_head(both) * 2,
            )

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        flags, outlines, gaze, pair_flags = outputs
        lowered, animal = pair_flags.unbind(1)
        labelled_flags = batch["flags"].flatten(0, 1)
        labelled_outlines = batch["outlines"].flatten(0, 1)
        gaze_errors = (gaze - batch["gaze"]).norm(dim=1)
        return {
            "closed": cross_entropy(flags[:, 0], labelled_flags[:, 0]),
            "seen": 0.5 * cross_entropy(flags[:, 1], labelled_flags[:, 1]),
            "outline": 3 * l1(outlines, labelled_outlines),
            "lids": 8 * l1(gaps(outlines), gaps(labelled_outlines)),
            "lowered": 0.5 * cross_entropy(lowered, batch["lowered"]),
            "animal": 0.5 * cross_entropy(animal, batch["animal"]),
            "gaze": 5 * (gaze_errors * batch["gaze_weight"]).sum() / batch["gaze_weight"].sum(),
        }
