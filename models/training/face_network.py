"""The face network: a trunk that sees the whole face, and a closer look at each eye."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from heedful.geometry import FACE_VIEW_PIXELS, INNER_LIPS, LEFT_EYE, POINT_COUNT, RIGHT_EYE

from .layers import Residual, convolution, standardise

EYE_PIXELS = 32
EYE_SIDE = 0.27  # of the face view's side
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


class Eye(nn.Module):
    """One upright eye, outer corner to the left: logits of "closed" and "can be seen", and its outline."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            convolution(1, 32, 4, 2),
            convolution(32, 48, stride=2),
            Residual(48),
            convolution(48, 64, stride=2),
            Residual(64),
            nn.Flatten(),
            nn.Linear(64 * 16, 64, bias=False),
            nn.BatchNorm1d(64),
            nn.ReLU(inplace=True),
        )
        self.head = nn.Linear(64, 2 + 12)

    def forward(self, patch: Tensor) -> tuple[Tensor, ...]:
        features = self.features(standardise(patch)).float()
        with torch.autocast(features.device.type, enabled=False):
            flags, outline = self.head(features).split((2, 12), dim=1)
        return flags, outline.view(-1, 6, 2) * 0.25

    @staticmethod
    def losses(outputs: tuple[Tensor, ...], batch: Batch) -> Batch:
        flags, outline = outputs
        return {
            "closed": cross_entropy(flags[:, 0], batch["flags"][:, 0]),
            "seen": 0.5 * cross_entropy(flags[:, 1], batch["flags"][:, 1]),
            "outline": 3 * l1(outline, batch["outline"]),
            "lids": 8 * l1(gaps(outline), gaps(batch["outline"])),
        }


def sampled(view: Tensor, places: Tensor) -> Tensor:
    """`grid_sample` for a row of x and a row of y, in operators that ONNX Runtime runs several times faster."""
    side = FACE_VIEW_PIXELS
    exact = (places * (side / 2) + (side / 2 - 0.5)).clamp(0, side - 1.001)
    whole = exact.floor()
    across, down = torch.split(exact - whole, [1, 1])
    corners = torch.tensor([[1.0, side]]) @ whole + torch.tensor([[0.0], [side], [1], [side + 1]])
    left, right = torch.split(view.view(1, -1).gather(1, corners.view(1, -1).long()).view(4, -1), [2, 2])
    above, below = torch.split(left + (right - left) * across, [1, 1])
    return above + (below - above) * down


class FaceNetwork(nn.Module):
    """The exported graph: the trunk finds the eyes, and the eye branch reads both."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk, self.eye = Trunk(), Eye()
        steps = (torch.arange(EYE_PIXELS) + 0.5) * 2 / EYE_PIXELS - 1
        across, down = torch.meshgrid(steps, steps, indexing="xy")
        self.lattice = torch.stack([across, down, torch.ones_like(down)], dim=0).view(3, -1)
        self.eye_centres = torch.zeros(2, POINT_COUNT)
        for row, eye in enumerate((LEFT_EYE, RIGHT_EYE)):
            self.eye_centres[row, [eye.start, eye.start + 3]] = 0.5
        # The direction from eye to eye, to each patch's two axes; the right eye is mirrored.
        self.patch_axes = EYE_SIDE * torch.tensor([[1.0, 0, 0, 1, -1, 0, 0, 1], [0, 1, -1, 0, 0, -1, -1, 0]])

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        view = view.float().view(1, 1, *view.shape)
        box, axes, log_pose_error, flags, points = self.trunk(view)
        centres = self.eye_centres @ points[0]
        direction = functional.normalize(torch.tensor([[-1.0, 1.0]]) @ centres, dim=1)
        patch_axes = (direction @ self.patch_axes).view(2, 2, 2)
        maps = torch.cat([patch_axes, centres.view(2, 1, 2)], dim=1).permute(2, 0, 1).reshape(4, 3)
        patches = sampled(view, (maps @ self.lattice).view(2, -1))
        eye_flags, outlines = self.eye(patches.view(2, 1, EYE_PIXELS, EYE_PIXELS))
        eye_points = (outlines @ patch_axes + centres.view(2, 1, 2)).view(12, 2)
        chances = torch.cat([flags, eye_flags.reshape(1, 4)], dim=1).sigmoid()
        numbers = torch.cat([box, axes, log_pose_error, chances], dim=1)
        return numbers.view(-1), torch.cat([eye_points, points[0, RIGHT_EYE.stop :]])
