"""What is done to whole batches of aligned faces, on the training device. Pictures are N x BGR x H x W, from 0 to 1."""

import torch
from torch import Tensor
from torch.nn import functional

from heedful.geometry import IDENTITY_PIXELS

from .store import ALIGNED_MARGIN

SIDE = IDENTITY_PIXELS + 2 * ALIGNED_MARGIN
CLOTHS = ((0.93, 0.93, 0.93), (0.9, 0.78, 0.62), (0.85, 0.66, 0.42), (0.1, 0.09, 0.09), (0.75, 0.82, 0.6))


def uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return torch.empty(len(like), channels, 1, 1, device=like.device).uniform_(low, high)


def chance(like: Tensor, share: float) -> Tensor:
    return (uniform(like, 0, 1) < share).float()


def smooth_noise(like: Tensor, cells: int, channels: int = 1) -> Tensor:
    coarse = torch.randn(len(like), channels, cells, cells, device=like.device)
    smooth: Tensor = functional.interpolate(coarse, like.shape[2:], mode="bilinear", align_corners=True)
    return smooth


def _places(faces: Tensor, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each pixel's x and y, and the points shaped to go with them."""
    steps = torch.arange(SIDE, device=faces.device) + 0.5 - ALIGNED_MARGIN
    return steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1), points.permute(1, 2, 0)[..., None, None, None]


def morphed(faces: Tensor, others: Tensor) -> Tensor:
    """New people: each a blend of two, evenly or part by part."""
    skin, other_skin = (each[..., 50:90, 40:80].mean(dim=(2, 3), keepdim=True) + 0.02 for each in (faces, others))
    parts = smooth_noise(faces, 4)
    parts = (parts + parts.flip(3)) * uniform(faces, 0, 2) ** 2
    return faces.lerp(others * (skin / other_skin), (parts + uniform(faces, -1, 0.5)).sigmoid()).clamp(0, 1)


def warped(faces: Tensor, maps: Tensor, side: int, bend: Tensor | float = 0) -> Tensor:
    """`maps` are N x 2 x 3, from the result to the source, in halves of their sides."""
    steps = (torch.arange(side, device=faces.device) + 0.5) * 2 / side - 1
    terms = maps[:, None, None]
    grid = terms[..., 0] * steps[:, None] + terms[..., 1] * steps[:, None, None] + terms[..., 2]
    return functional.grid_sample(faces, grid + bend, padding_mode="border", align_corners=False)


def reshaped(faces: Tensor) -> Tensor:
    """New people again: wider or narrower, with their features moved a little, alike on both sides."""
    bend = smooth_noise(faces, 6, 2) * uniform(faces, 0, 0.035) * chance(faces, 0.6)
    across, down = bend.unbind(1)
    maps = torch.eye(2, 3, device=faces.device) * uniform(faces, 0.95, 1.05, 2)[..., 0]
    return warped(faces, maps, SIDE, torch.stack([across - across.flip(2), down + down.flip(2)], dim=-1) / 2**0.5)


def misaligned(faces: Tensor, looseness: Tensor) -> Tensor:
    """The network's crop, as points that are a little off would give it."""
    zoom, turn, x, y = torch.randn(4, len(faces), device=faces.device) * looseness
    cos, sin = (IDENTITY_PIXELS / SIDE * (0.025 * zoom).exp() * part for part in ((0.03 * turn).cos(), 0.03 * turn))
    return warped(faces, torch.stack([cos, -sin, 0.02 * x, sin, cos, 0.02 * y], dim=1).view(-1, 2, 3), IDENTITY_PIXELS)


def masked(faces: Tensor, points: Tensor, real_masks: Tensor) -> Tensor:
    """Half get the lower part of a really masked face, and half a painted cloth."""
    x, y, (*_, (nose_x, _), _, _, (_, chin_y)) = _places(faces, points)
    aside = ((x - nose_x).abs() / uniform(faces, 20, 45)).clamp(max=1.3)
    top = uniform(faces, 56, 69) + uniform(faces, 2, 13) * aside ** uniform(faces, 0.8, 2)
    across = (x - 56 + 0.5 * (nose_x - 56)).abs() / uniform(faces, 39, 50)
    down = (y - 68).clamp(min=0) / (chin_y.clamp(min=95) - 68 + uniform(faces, 2, 14))
    real = chance(faces, 0.5)
    inside = ((1 - across**2.4 - down**2.4) * 12 + 40 * real * chance(faces, 0.5)).sigmoid()
    usual = faces.new_tensor(CLOTHS)[torch.randint(len(CLOTHS), (len(faces),), device=faces.device), :, None, None]
    cloth = usual.lerp(uniform(faces, 0, 1, 3), chance(faces, 0.3)) * uniform(faces, 0.7, 1.08)
    pleats = ((y - top * uniform(faces, -1, 1)) * uniform(faces, 0.3, 0.9)).sin() * uniform(faces, -0.05, 0.08).relu()
    shade = 1 + pleats + smooth_noise(faces, 7) * uniform(faces, 0.01, 0.1) - across**2 * uniform(faces, 0, 0.35)
    cloth = cloth * shade + smooth_noise(faces, 18, 3).tanh() * uniform(faces, 0, 0.5) * chance(faces, 0.2)
    return faces.lerp(cloth.clamp(0, 1).lerp(real_masks, real), inside * ((y - top) * 2).sigmoid())


def bespectacled(faces: Tensor, points: Tensor) -> Tensor:
    x, y, ((left_x, left_y), (right_x, _), *_) = _places(faces, points)
    apart, from_middle = (right_x - left_x).clamp(min=15) / 2, (x - (left_x + right_x) / 2).abs()
    below, power = y - left_y - uniform(faces, -1, 4), uniform(faces, 2, 4)
    across, down = (from_middle - apart * 1.05).abs() / apart / uniform(faces, 0.75, 0.9), below / uniform(faces, 8, 14)
    from_rim = ((across**power + down.abs() ** power) ** (1 / power) - 1) * 12
    lens, thickness = (-3 * from_rim).sigmoid(), uniform(faces, 0.2, 1.6)
    bridge_and_arms = (1 - lens) * (3 * (thickness - (below + 3).abs())).sigmoid() * (from_middle < 2.5 * apart)
    frame = (3 * (thickness - from_rim.abs())).sigmoid().maximum(bridge_and_arms)
    glare = (smooth_noise(faces, 20) - 0.8).relu() * uniform(faces, -0.4, 0.6).relu() * uniform(faces, 0.6, 1, 3)
    glazed: Tensor = faces * (1 - lens * uniform(faces, 0, 0.25)) + lens * glare
    return glazed.lerp(uniform(faces, 0, 0.8) ** 3, frame)


def through_webcam(faces: Tensor) -> Tensor:
    """Other light and colour, blur and sensor noise."""
    grey = faces.mean(dim=1, keepdim=True)
    faces = grey + (faces - grey) * uniform(faces, 0.6, 1.3) * chance(faces, 0.92)
    light = (smooth_noise(faces, 3) * uniform(faces, -0.3, 0.45).relu()).exp() * uniform(faces, 0.85, 1.15, 3)
    faces = (faces.clamp(min=1e-3) ** uniform(faces, -0.4, 0.4).exp() * light).clamp(max=1)
    for offset, side in enumerate((28, 36, 44, 56, 72)):
        small = functional.interpolate(faces[offset::23], (side, side), mode="area")
        faces[offset::23] = functional.interpolate(small, faces.shape[2:], mode="bilinear")
    gain = 1 - uniform(faces, 0, 0.8) * chance(faces, 0.25)
    return (faces * gain + torch.randn_like(faces) * uniform(faces, -0.012, 0.016).relu()).clamp(0, 1)
