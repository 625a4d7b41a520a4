"""Write ONNX files from a run's checkpoints. A part with no checkpoint keeps its shipped weights."""

import argparse
import shutil
from pathlib import Path

import torch
from torch import Tensor, nn

from heedful.geometry import DB_NET_PIXELS, EYE_PIXELS, FACE_VIEW_PIXELS, IDENTITY_PIXELS

from .db_net import DbNet
from .eye_network import Eye
from .face_network import Trunk
from .identity_network import IdentityNetwork
from .parts import PARTS
from .train import shipped_weights

# The logit of closure counts that of "only lowered" against it. Both were chosen on the development faces.
CLOSURE_BIAS = 1.6
LOWERED_WEIGHT = 0.3


class FaceGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk()

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        box, axes, log_pose_error, flags, points = self.trunk(view.view(1, 1, *view.shape))
        return torch.cat([box, axes, log_pose_error, flags.sigmoid()], dim=1).view(-1), points.view(-1, 2)


class EyeGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.eye = Eye()

    def forward(self, eyes: Tensor) -> tuple[Tensor, ...]:
        flags, outlines, gaze, pair_flags = self.eye(eyes)
        closure_shift = CLOSURE_BIAS - LOWERED_WEIGHT * pair_flags[:, :1]
        flags = flags + closure_shift * flags.new_tensor([1, 0])
        return flags.sigmoid(), outlines, torch.cat([gaze, pair_flags.sigmoid()], dim=1).view(-1)


class SceneGraph(nn.Module):
    def __init__(self, part: str) -> None:
        super().__init__()
        self.add_module(part, PARTS[part].network())

    def forward(self, picture: Tensor) -> Tensor:
        cells: Tensor = next(self.children())(picture[None, None])[0][0]
        return cells


class DbNetGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.db_net = DbNet()

    def forward(self, crop: Tensor) -> Tensor:
        angles: Tensor = self.db_net(crop[None, None])[0][0]
        return angles


class IdentityGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.identity = IdentityNetwork()

    def forward(self, crop: Tensor) -> Tensor:
        embedding: Tensor = self.identity.projection(self.identity(crop[None, None])[0])[0]
        return embedding


def export(graph: nn.Module, shape: tuple[int, ...], names: list[str], source: Path, target: Path) -> None:
    for name, part in graph.named_children():
        checkpoint = source / f"{name}.pt"
        part.load_state_dict(torch.load(checkpoint, "cpu")["network"] if checkpoint.exists() else shipped_weights(name))
    # Unfolded, the file keeps each tensor under its own name, so training can go on from it.
    torch.onnx.export(
        graph.eval(),
        (torch.zeros(shape, dtype=torch.uint8),),
        target / PARTS[name].file,
        input_names=names[:1],
        output_names=names[1:],
        dynamic_axes={"picture": {0: "height", 1: "width"}} if "picture" in names else {},
        do_constant_folding=False,
        opset_version=17,
        dynamo=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"))
    parser.add_argument("--out", type=Path, required=True, help="evaluate them there, with --models, before shipping")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    export(FaceGraph(), (FACE_VIEW_PIXELS, FACE_VIEW_PIXELS), ["view", "numbers", "points"], args.run, args.out)
    export(EyeGraph(), (2, EYE_PIXELS, EYE_PIXELS), ["eyes", "chances", "outlines", "pair"], args.run, args.out)
    export(SceneGraph("scene"), (192, 256), ["picture", "cells"], args.run, args.out)
    if (args.run / "ga_face.pt").exists():  # a folder that --models can swap in
        (rival := args.out / "ga_face").mkdir(exist_ok=True)
        for name in ("face.onnx", "eye.onnx"):
            shutil.copy(args.out / name, rival)
        export(SceneGraph("ga_face"), (192, 256), ["picture", "cells"], args.run, rival)
    export(IdentityGraph(), (IDENTITY_PIXELS, IDENTITY_PIXELS, 3), ["crop", "embedding"], args.run, args.out)
    export(DbNetGraph(), (DB_NET_PIXELS, DB_NET_PIXELS, 3), ["crop", "angles"], args.run, args.out)


if __name__ == "__main__":
    main()
