"""Muon for the hidden layers' weights, which needs fewer samples than AdamW, and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor, nn

WEIGHT_DECAY = 0.03
MIN_SIDE = 16  # orthogonalising a thinner matrix gains nothing


def as_matrix(weight: Tensor) -> Tensor:
    """A row for each output. Of a channels-last weight this is a view, not a copy."""
    return weight.movedim(1, -1).flatten(1)


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._matrices = {
            weight: as_matrix(weight.detach())
            for name, weight in network.named_parameters()
            if weight.ndim > 1 and "head" not in name and min(as_matrix(weight).shape) >= MIN_SIDE
        }
        rest = [weight for weight in network.parameters() if weight not in self._matrices]
        self._both: tuple[torch.optim.Optimizer, ...] = (
            torch.optim.Muon(self._matrices.values(), weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0, fused=True),
        )

    def step(self, rate: float) -> None:
        for weight, matrix in self._matrices.items():
            matrix.grad = None if weight.grad is None else as_matrix(weight.grad)
        for optimiser in self._both:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._network.zero_grad()

    def state(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._both]

    def restore(self, state: list[dict[str, Any]]) -> None:
        for optimiser, saved in zip(self._both, state, strict=True):
            optimiser.load_state_dict(saved)
