"""After training: fit the step from 512 numbers to 128, and print the development people's distances."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from . import identity_paint as paint
from .datasets import GROUPS
from .identity_network import NUMBERS, TEACHER_NUMBERS, IdentityNetwork
from .identity_samples import Teacher, as_crops, as_pictures, decoded, for_development, strangers_to_the_evaluation
from .store import ALIGNED_MARGIN, AlignedFace

RARE_WEIGHT = 2  # or strangers within a group that is rare in the data would lie closer than others do
RIDGE, MASK_WEIGHT = 3, 0.3
LEVELLING = 0.3  # 0.5 would give every number the same spread
MASKED_ONE_IN = 6


def group_of(name: str, face: AlignedFace) -> str:
    parts = face.person.split("_")
    if name == "utkface" and int(parts[0]) >= 15 and parts[2] in GROUPS:
        return f"utkface, {GROUPS[parts[2]]}"
    return name


def weight_of(group: str) -> float:
    return RARE_WEIGHT if group.endswith(("Black", "Asian", "Indian", "scut")) else 1


def wide(network: IdentityNetwork, faces: Sequence[AlignedFace], masks: Tensor | None = None) -> Tensor:
    parts = []
    for start in range(0, len(faces), 32):
        pictures = as_pictures(decoded(some := list(faces[start : start + 32])))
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


def fit(network: IdentityNetwork, faces: Sequence[AlignedFace], weights: Tensor, masks: Tensor) -> None:
    """Keeps the directions in which people differ most, against how much a mask or another day moves one person."""
    bare, people = wide(network, faces), people_of(faces)
    counts = people.bincount()[people, None]
    means = torch.zeros(int(people.max()) + 1, TEACHER_NUMBERS).index_add(0, people, bare / counts)
    own = ((bare - means[people]) * (counts / (counts - 1)).sqrt())[counts[:, 0] > 1]
    by_mask = wide(network, faces[::MASKED_ONE_IN], masks) - bare[::MASKED_ONE_IN]
    nuisance = own.T @ own / len(own) + MASK_WEIGHT * by_mask.T @ by_mask / len(by_mask)
    spreads, axes = torch.linalg.eigh(nuisance / nuisance.diag().mean() + RIDGE * torch.eye(TEACHER_NUMBERS))
    levelled, shares = axes / spreads.sqrt(), weights / counts[:, 0]
    spreads, axes = torch.linalg.eigh((bare @ levelled).T.cov(aweights=shares))
    network.centre = shares @ bare / shares.sum()
    network.projection = levelled @ axes[:, -NUMBERS:] / spreads[-NUMBERS:] ** LEVELLING


def report(network: IdentityNetwork, group: str, faces: Sequence[AlignedFace], masks: Tensor) -> None:
    bare, masked = (network.projected(wide(network, faces, each)) for each in (None, masks))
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
        fit(network, faces, torch.tensor(list(map(weight_of, groups))), masks)
        torch.save(saved | {"network": network.state_dict()}, checkpoint)
    for group in ("celeba", "vlog-faces", "scut", *(f"utkface, {name}" for name in GROUPS.values())):
        report(network, group, [face for its, face in bare if its == group and for_development(face)], masks)


if __name__ == "__main__":
    main()
