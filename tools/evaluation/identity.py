"""Pairs of photographs, as `face_distance` compares them."""

import functools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from cv2.typing import MatLike

from heedful import NoFaceError
from heedful.analysis.media import read_image
from heedful.identity.likeness import SAME_PERSON, FaceEmbedding, distance
from heedful.identity.photographs import central_embedding
from heedful.vision.identity_network import IdentityNetwork
from models.training import datasets
from tools.peers import DlibResNet

from .material import Setup, share, with_border
from .rows import Row

Pair = tuple[Path, Path, bool]


def read_pairs(listed: Path, folder: Path, suffix: str) -> list[Pair]:
    def picture(name: str, number: str) -> Path:
        return folder / name / f"{name}_{int(number):04}{suffix}"

    rows = [line.split() for line in listed.read_text().splitlines()]
    return [
        (picture(row[0], row[1]), picture(row[-2] if len(row) == 4 else row[0], row[-1]), len(row) == 3)
        for row in rows
        if len(row) > 2
    ]


def pairs_of(setup: Setup, name: str) -> tuple[list[Pair], Callable[[Path], MatLike]]:
    if name == "lfw":
        return read_pairs(setup.data / "lfw/pairs.txt", setup.data / "lfw/images", ".jpg"), read_image
    return read_pairs(setup.data / "mfr2/pairs.txt", setup.data / "mfr2", ".png"), bordered


def bordered(path: Path) -> MatLike:
    return with_border(read_image(path))


def embedding_of(setup: Setup, image: MatLike) -> FaceEmbedding | None:
    try:
        return central_embedding(image, "", setup.models)
    except NoFaceError:
        return None


def best_accuracy(distances: list[float], pairs: list[Pair]) -> tuple[float, str]:
    """A pair with a missed face has NaN, and is wrong at any threshold."""
    apart, same = np.array(distances), np.array([pair[2] for pair in pairs])
    right = max(int((apart[same] <= limit).sum() + (apart[~same] > limit).sum()) for limit in np.unique(apart))
    return right / len(pairs), f"{right / len(pairs):.2%} ({right:,} of {len(pairs):,})"


def strangers_accepted(embeddings: list[FaceEmbedding]) -> tuple[str, bool]:
    """Over every pair of them, and whether that is at most 1 in 1,000."""
    vectors = np.array([each.embedding for each in embeddings])
    near = np.argwhere(np.triu(vectors @ vectors.T, 1) >= 1 - SAME_PERSON**2 / 2)
    taken, count = (
        sum(distance(embeddings[a], embeddings[b]) <= SAME_PERSON for a, b in near),
        math.comb(len(embeddings), 2),
    )
    return f"{1000 * taken / count:.2f} ({taken:,} of {count:,})", taken <= count / 1000


def compared(setup: Setup, name: str) -> tuple[list[Pair], list[float], dict[Path, FaceEmbedding | None]]:
    pairs, read = pairs_of(setup, name)
    embeddings = {
        path: embedding_of(setup, read(path)) for path in sorted({path for pair in pairs for path in pair[:2]})
    }
    found = [(embeddings[first], embeddings[second]) for first, second, _ in pairs]
    return pairs, [distance(first, second) if first and second else math.nan for first, second in found], embeddings


def accepted(pairs: list[Pair], distances: list[float]) -> tuple[int, int]:
    """Of the true pairs, at the shipped threshold."""
    own = [apart <= SAME_PERSON for apart, (_, _, same) in zip(distances, pairs, strict=True) if same]
    return sum(own), len(own)


def peer_accuracy(setup: Setup, name: str) -> tuple[float, str]:
    (pairs, read), peer = pairs_of(setup, name), DlibResNet()

    @functools.cache
    def embedding(path: Path) -> list[float]:
        face = setup.central_face(image := read(path))
        return peer.embed(image, face.box)[0] if face else [math.nan] * 128

    return best_accuracy([math.dist(embedding(first), embedding(second)) for first, second, _ in pairs], pairs)


def lfw(setup: Setup) -> Iterator[Row]:
    pairs, distances, embeddings = compared(setup, "lfw")
    (accuracy, ours), (right, true_pairs) = best_accuracy(distances, pairs), accepted(pairs, distances)
    yield Row("LFW pairs", ours, "", "99.38%", "98.5%; aim 99.38%", accuracy >= 0.985)
    yield Row("True LFW pairs accepted", share(right, true_pairs), goal="90%; aim 98%", met=right >= 0.9 * true_pairs)
    people = {path.parent.name: each for path, each in embeddings.items() if each}
    ours, few = strangers_accepted(list(people.values()))
    yield Row("LFW strangers accepted, in 1,000", ours, goal="1", met=few)


def lfw_peer(setup: Setup) -> Iterator[Row]:
    yield Row("The same pairs, by the paper's model", "", f"dlib: {peer_accuracy(setup, 'lfw')[0]:.2%}")


def mfr2(setup: Setup) -> Iterator[Row]:
    pairs, distances, _ = compared(setup, "mfr2")
    (accuracy, ours), theirs = best_accuracy(distances, pairs), peer_accuracy(setup, "mfr2")[0]
    yield Row(
        "MFR2 pairs, with real masks", ours, f"dlib: {theirs:.2%}", "", "92%; aim 96%", accuracy >= max(0.92, theirs)
    )
    yield Row("True MFR2 pairs accepted", share(*accepted(pairs, distances)))


def strangers_by_group(setup: Setup) -> Iterator[Row]:
    embeddings = defaultdict(list)
    for path in datasets.utkface(setup.data, training=False):
        age, _, group = path.name.split("_")[:3]
        if int(age) >= 15 and group in datasets.GROUPS and (found := embedding_of(setup, bordered(path))):
            embeddings[group].append(found)
    for group, name in datasets.GROUPS.items():
        ours, few = strangers_accepted(embeddings[group])
        yield Row(f"Strangers accepted within a group, in 1,000: {name}", ours, goal="1", met=few)


def embedding_time(setup: Setup) -> Iterator[Row]:
    images = map(read_image, datasets.pictures(setup.data / "lfw/images")[:100])
    faces = [(image, face) for image in images if (face := setup.central_face(image))]
    network, peer = IdentityNetwork(setup.models), DlibResNet()
    started = time.process_time()
    for image, face in faces:
        assert face.points is not None
        network.embed(image, face.points)
    mine = 1000 * (time.process_time() - started) / len(faces)
    its = 1000 * fmean(peer.embed(image, face.box)[1] for image, face in faces)
    ours = f"{mine:.2f} ms, 1/{its / mine:.0f} of the peer's"
    yield Row("CPU time of one embedding", ours, f"dlib: {its:.1f} ms", "", "1/10; aim 1/25", mine <= its / 10)
