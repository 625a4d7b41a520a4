"""Endless batches for the identity network. The teacher sees each face clean and bare; the network sees it spoilt."""

import pickle
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from heedful.geometry import IDENTITY_PIXELS

from . import identity_paint as paint
from .batches import Feed
from .face_network import Batch
from .store import ALIGNED_MARGIN, AlignedFace

MAYBE_SAME_PERSON = 0.4  # the teacher's cosine; low enough to drop lookalikes too
DEVELOPMENT_ONE_IN = 14
MORPHED, MASKED, BESPECTACLED = 0.5, 0.28, 0.1  # shares of a batch
LIKE_POSE_ROWS = 0.03  # a morph's partner is within this share of the faces, in order of yaw


class Teacher(nn.Module):
    """The teacher's ONNX graph, run by PyTorch so that it can label each batch where that is trained on."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        graph = onnx.load(file).graph
        self._places = {tensor.name: place for place, tensor in enumerate(graph.initializer)}
        self.weights = nn.ParameterList(torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer)
        self._steps = [
            (
                node.op_type,
                list(node.input),
                node.output[0],
                {each.name: [*each.ints, each.i][0] for each in node.attribute},
            )
            for node in graph.node
        ]
        self.requires_grad_(False)

    def forward(self, faces: Tensor) -> Tensor:
        centre = faces[..., ALIGNED_MARGIN:-ALIGNED_MARGIN, ALIGNED_MARGIN:-ALIGNED_MARGIN]
        values = {name: self.weights[place] for name, place in self._places.items()}
        values["input.1"] = (centre.flip(1) * 2 - 1).contiguous(memory_format=torch.channels_last)
        for kind, names, output, given in self._steps:
            first, *rest = (values[name] for name in names)
            if kind == "Conv":
                first = functional.conv2d(first, rest[0], rest[1], given["strides"], given["pads"], 1, given["group"])
            elif kind == "PRelu":
                first = functional.prelu(first, rest[0].flatten().to(first.dtype))
            elif kind == "Add":
                first = first + rest[0]
            elif kind == "Gemm":
                first = functional.linear(first.flatten(1), rest[0], rest[1])
            values[output] = first
        return functional.normalize(values["output"].float())


def as_pictures(crops: Tensor) -> Tensor:
    return crops.permute(0, 3, 1, 2) / 255


def as_crops(pictures: Tensor) -> Tensor:
    return (pictures.permute(0, 2, 3, 1) * 255).round()


def decoded(faces: list[AlignedFace]) -> Tensor:
    with ThreadPoolExecutor() as pool:
        crops = pool.map(lambda face: cv2.imdecode(np.frombuffer(face.webp, np.uint8), cv2.IMREAD_COLOR), faces)
    return torch.from_numpy(np.array(list(crops)))


def for_development(face: AlignedFace) -> bool:
    return zlib.crc32(face.person.encode()) % DEVELOPMENT_ONE_IN == 0


def strangers_to_the_evaluation(folder: Path, teacher: Teacher, device: str) -> dict[str, list[AlignedFace]]:
    """Each set without anyone who may be in LFW, MFR2 or UTKFace's evaluated part. The verdict is kept in a file."""
    sets = {file.stem: pickle.loads(file.read_bytes()) for file in sorted(folder.glob("*.pickle"))}
    evaluated, listed = sets.pop("evaluated"), folder / "dropped.txt"

    def embeddings(faces: list[AlignedFace]) -> Iterator[Tensor]:
        return (teacher(as_pictures(part.to(device))) for part in torch.split(decoded(faces), 256))

    if not listed.exists():
        known, everyone = torch.cat(list(embeddings(evaluated))), [face for faces in sets.values() for face in faces]
        nearest = torch.cat([(part @ known.T).amax(dim=1) for part in embeddings(everyone)]).tolist()
        matched = {face.person for face, cosine in zip(everyone, nearest, strict=True) if cosine >= MAYBE_SAME_PERSON}
        listed.write_text("\n".join(sorted(matched)))
    dropped = set(listed.read_text().splitlines())
    return {name: [face for face in faces if face.person not in dropped] for name, faces in sets.items()}


def identity_batches(feed: Feed) -> Iterator[Batch]:
    prepared, size, device, _, compiled = feed
    teacher = Teacher(prepared / "identity/teacher.onnx").to(device)
    sets = strangers_to_the_evaluation(prepared / "identity", teacher, device)
    usable = [(name, face) for name, faces in sets.items() for face in faces if not for_development(face)]
    bare = [face for name, face in usable if not face.masked and not name.startswith("mask")]
    bare.sort(key=lambda face: face.yaw)
    crops, real_masks = decoded(bare).to(device), decoded([face for _, face in usable if face.masked]).to(device)
    points = torch.tensor(np.array([face.points for face in bare], np.float32), device=device)
    print(len(bare), "faces of", len({face.person for face in bare}), "people;", len(real_masks), "masks", flush=True)
    label = torch.compile(teacher) if compiled else teacher
    morphs, masks, glasses = (round(share * size) for share in (MORPHED, MASKED, BESPECTACLED))
    reach = round(LIKE_POSE_ROWS * len(bare))
    is_masked = (torch.arange(size, device=device) < masks).float()
    while True:
        rows = torch.randint(len(bare), (size,), device=device)
        partners = (rows[:morphs] + torch.randint(-reach, reach + 1, (morphs,), device=device)).clamp(0, len(bare) - 1)
        faces = as_pictures(crops[rows])
        faces[:morphs] = paint.morphed(faces[:morphs], as_pictures(crops[partners]))
        order = torch.randperm(size, device=device)
        faces, places = paint.reshaped(faces[order]), points[rows[order]]
        faces[::2] = faces[::2].flip(3)
        places[::2, :, 0] = IDENTITY_PIXELS - places[::2, [1, 0, 2, 4, 3, 5], 0]
        with torch.autocast(device, torch.float16, enabled=device != "cpu"):
            wanted = label(faces)

        worn = as_pictures(real_masks[torch.randint(len(real_masks), (masks,), device=device)])
        faces[:masks] = paint.masked(faces[:masks], places[:masks], worn)
        wearers = torch.randperm(size, device=device)[:glasses]
        faces[wearers] = paint.bespectacled(faces[wearers], places[wearers])
        seen = paint.through_webcam(paint.misaligned(faces, 1 + 0.8 * is_masked))
        yield {"pixels": as_crops(seen), "teacher": wanted, "masked": is_masked}
