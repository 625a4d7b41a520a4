"""After training: fit the step from 512 numbers to 128, and print the development people's distances."""

import argparse
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from . import identity_paint as paint
from .datasets import GROUPS
from .identity_network import NUMBERS, IdentityNetwork, Projection
from .identity_samples import Teacher, as_crops, as_pictures, decoded, for_development, strangers_to_the_evaluation
from .store import ALIGNED_MARGIN, AlignedFace

CROWDED = ("scut", *(f"utkface, {name}" for name in GROUPS.values()))  # groups in which strangers lie close
PAIR_WEIGHTS = {"celeba": 1, "pins": 1, "vlog-faces": 0.3}  # of the sets that name people; a video's frames are easy
STEPS, PAIRS, GROUP_FACES, MASKED_PAIRS = 600, 768, 200, 0.4
SHARPNESS, MARGIN, RIVALS = 20, 0.15, 300  # a true pair is to beat the nearest of so many strangers by this cosine
GROUP_WEIGHT = 0.06  # of each group's strangers, beside strangers at large
SAME_UNNAMED = 0.6  # a cosine; nearer "strangers" in a set without names are one person twice
WORST_LOSS = 10  # so that wrong names teach nothing
LEVELLING = 0.3  # 0.5 would give every number the same spread


def group_of(name: str, face: AlignedFace) -> str:
    parts = face.person.split("_")
    if name == "utkface" and int(parts[0]) >= 15 and parts[2] in GROUPS:
        return f"utkface, {GROUPS[parts[2]]}"
    return name


def wide(network: IdentityNetwork, faces: Sequence[AlignedFace], masks: Tensor | None = None) -> Tensor:
    parts = []
    for first in range(0, len(faces), 32):
        pictures = as_pictures(decoded(some := list(faces[first : first + 32])))
        if masks is not None:
            points = torch.tensor(np.array([face.points for face in some], np.float32))
            pictures = paint.masked(pictures, points, as_pictures(masks[torch.randint(len(masks), (len(some),))]))
        with torch.autocast("cpu"):
            parts += network(
                as_crops(pictures)[:, None, ALIGNED_MARGIN:-ALIGNED_MARGIN, ALIGNED_MARGIN:-ALIGNED_MARGIN]
            )
    return torch.cat(parts)


def people_of(faces: Sequence[AlignedFace]) -> Tensor:
    return torch.tensor(np.unique([face.person for face in faces], return_inverse=True)[1])


def start(projection: Projection, bare: Tensor) -> None:
    """With the directions in which faces differ most, and no bend."""
    spreads, axes = torch.linalg.eigh(bare.T.cov())
    directions = axes[:, -NUMBERS:] / spreads[-NUMBERS:] ** LEVELLING
    projection.centre = bare.mean(dim=0)
    projection.straight.weight.data = directions.T / directions.norm(dim=0).mean()
    for weight in projection.bend[-1].parameters():
        nn.init.zeros_(weight)


def true_pairs(people: Tensor, weights: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    counts, by_person = people.bincount(), people.argsort()
    firsts, own = (counts.cumsum(0) - counts)[people], counts[people]
    while True:
        rows = torch.multinomial(weights * (own > 1) / own.clamp(min=5), PAIRS)
        partners = by_person[firsts[rows] + (torch.rand(PAIRS) * own[rows]).long()]
        yield rows[rows != partners], partners[rows != partners]


def nearness(cosines: Tensor, left_out: Tensor) -> Tensor:
    """A mean in which the nearest strangers count most."""
    return (SHARPNESS * cosines.masked_fill(left_out, -1)).exp().mean()


@torch.enable_grad()
def fit(projection: Projection, bare: Tensor, masked: Tensor, people: Tensor, groups: Sequence[str]) -> None:
    """One threshold is to part true pairs from strangers, at large and within each group, with masks or without."""
    start(projection, bare)
    optimiser = torch.optim.AdamW(
        [
            {"params": projection.straight.parameters(), "lr": 3e-4, "weight_decay": 0},
            {"params": projection.bend.parameters(), "lr": 2e-3, "weight_decay": 0.1},
        ]
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    crowded = [torch.tensor([row for row, its in enumerate(groups) if its == group]) for group in CROWDED]
    weights = torch.tensor([PAIR_WEIGHTS.get(group, 0) for group in groups])
    for rows, partners in itertools.islice(true_pairs(people, weights), STEPS):
        others = torch.where(torch.rand(len(rows), 1) < MASKED_PAIRS, masked[partners], bare[partners])
        cosines = projection(bare[rows]) @ projection(others).T
        strangers, moved_by_masks = nearness(cosines, people[rows, None] == people[rows]), []
        for group in crowded:
            some = group[torch.randperm(len(group))[:GROUP_FACES]]
            faces = projection(bare[some])
            within = faces @ faces.T
            strangers = strangers + GROUP_WEIGHT * nearness(within, within > SAME_UNNAMED)
            # These groups have no true pairs. Without this, they could be spread out by mere noise.
            moved_by_masks.append(1 - (faces * projection(masked[some])).sum(dim=1))
        losses = functional.softplus((RIVALS * strangers).log() - SHARPNESS * (cosines.diag() - MARGIN))
        optimiser.zero_grad()
        torch.autograd.backward([losses.clamp(max=WORST_LOSS).mean(), torch.cat(moved_by_masks).mean()])
        optimiser.step()
        schedule.step()


def report(network: IdentityNetwork, group: str, faces: Sequence[AlignedFace], masks: Tensor) -> None:
    bare, masked = (network.projection(wide(network, faces, each)) for each in (None, masks))
    people, other = people_of(faces), ~torch.eye(len(faces), dtype=torch.bool)
    same = people[:, None] == people
    for name, pair in {"no mask": (bare, bare), "one mask": (bare, masked), "two masks": (masked, masked)}.items():
        distances = torch.cdist(*pair)
        line = f"{group}, {name}: 1 in 1,000 strangers is nearer than {np.quantile(distances[~same], 0.001):.3f}"
        if (same & other).any():
            line += f"; 9 in 10 true pairs than {np.quantile(distances[same & other], 0.9):.3f}"
            line += f", and 999 in 1,000 than {np.quantile(distances[same & other], 0.999):.3f}"
        print(line, flush=True)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder given to models.training.identity_faces")
    parser.add_argument("--run", type=Path, default=Path("runs"))
    parser.add_argument("--fit", action="store_true", help="fit it anew, which voids every student's template")
    args = parser.parse_args()
    torch.manual_seed(0)
    folder, checkpoint = args.data / "prepared/identity", args.run / "identity.pt"
    sets = strangers_to_the_evaluation(folder, Teacher(folder / "teacher.onnx"), "cpu")
    masks = decoded([face for faces in sets.values() for face in faces if face.masked])
    bare = [
        (group_of(name, face), face) for name in sets if "mask" not in name for face in sets[name] if not face.masked
    ]
    saved, network = torch.load(checkpoint, "cpu"), IdentityNetwork().eval()
    network.load_state_dict(saved["network"])
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if args.fit:
        groups, faces = zip(*(each for each in bare if not for_development(each[1])), strict=True)
        fit(network.projection, wide(network, faces), wide(network, faces, masks), people_of(faces), groups)
        torch.save(saved | {"network": network.state_dict()}, checkpoint)
    for group in ("celeba", "vlog-faces", *CROWDED):
        report(network, group, [face for its, face in bare if its == group and for_development(face)], masks)


if __name__ == "__main__":
    main()
