"""Pairs of photographs, as `face_distance` compares them."""

import functools
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from cv2.typing import MatLike

from heedful import NoFaceError
from heedful.analysis.media import read_image
from heedful.identity.likeness import SAME_PERSON, Print, distance
from heedful.identity.photographs import central_print
from heedful.vision.identity_network import IdentityNetwork
from models.training import datasets
from tools.peers import DlibResNet

from .material import Setup, share, with_border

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


def print_of(setup: Setup, image: MatLike) -> Print | None:
    try:
        return central_print(image, "", setup.models)
    except NoFaceError:
        return None


def best_accuracy(distances: list[float], pairs: list[Pair]) -> str:
    """A pair with a missed face has NaN, and is wrong at any threshold."""
    apart, same = np.array(distances), np.array([pair[2] for pair in pairs])
    right = max(int((apart[same] <= limit).sum() + (apart[~same] > limit).sum()) for limit in np.unique(apart))
    return f"{right / len(pairs):.2%} ({right} of {len(pairs)}; {np.isnan(apart).sum()} pairs with a missed face)"


def strangers_accepted(prints: list[Print]) -> str:
    """Over every pair of them."""
    embeddings = np.array([each.embedding for each in prints])
    near = np.argwhere(np.triu(embeddings @ embeddings.T, 1) >= 1 - SAME_PERSON**2 / 2)
    accepted, count = sum(distance(prints[a], prints[b]) <= SAME_PERSON for a, b in near), math.comb(len(prints), 2)
    return f"{1000 * accepted / count:.2f} in 1,000 ({accepted} of {count})"


def _pairs(setup: Setup, name: str) -> Iterator[str]:
    pairs, read = pairs_of(setup, name)
    prints = {path: print_of(setup, read(path)) for path in sorted({path for pair in pairs for path in pair[:2]})}
    found = [(prints[first], prints[second]) for first, second, _ in pairs]
    distances = [distance(first, second) if first and second else math.nan for first, second in found]
    yield f"at the best threshold: {best_accuracy(distances, pairs)}"
    for kind, same in (("true pairs", True), ("strangers", False)):
        own = [apart <= SAME_PERSON for apart, pair in zip(distances, pairs, strict=True) if pair[2] == same]
        yield f"{kind} accepted at the shipped threshold: {share(sum(own), len(own))}"
    people = {path.parent.name: each for path, each in prints.items() if each}
    yield f"strangers accepted, of one picture of each person: {strangers_accepted(list(people.values()))}"


def _peer_pairs(setup: Setup, name: str) -> Iterator[str]:
    (pairs, read), peer = pairs_of(setup, name), DlibResNet()

    @functools.cache
    def embedding(path: Path) -> list[float]:
        face = setup.central_face(image := read(path))
        return peer.embed(image, face.box)[0] if face else [math.nan] * 128

    distances = [math.dist(embedding(first), embedding(second)) for first, second, _ in pairs]
    yield f"peer: dlib's ResNet-29, from our boxes: {best_accuracy(distances, pairs)}"


def lfw(setup: Setup) -> Iterator[str]:
    return _pairs(setup, "lfw")


def lfw_peer(setup: Setup) -> Iterator[str]:
    return _peer_pairs(setup, "lfw")


def mfr2(setup: Setup) -> Iterator[str]:
    return itertools.chain(_pairs(setup, "mfr2"), _peer_pairs(setup, "mfr2"))


def strangers_by_group(setup: Setup) -> Iterator[str]:
    prints = defaultdict(list)
    for path in datasets.utkface(setup.data, training=False):
        age, _, group = path.name.split("_")[:3]
        if int(age) >= 15 and group in datasets.GROUPS and (found := print_of(setup, bordered(path))):
            prints[group].append(found)
    yield from (f"{name}: {strangers_accepted(prints[group])}" for group, name in datasets.GROUPS.items())


def embedding_time(setup: Setup) -> Iterator[str]:
    network, peer, ours, theirs = IdentityNetwork(setup.models), DlibResNet(), [], []
    for path in datasets.pictures(setup.data / "lfw/images")[:100]:
        if (face := setup.central_face(image := read_image(path))) and face.points is not None:
            started = time.process_time()
            network.embed(image, face.points)
            ours.append(time.process_time() - started)
            theirs.append(peer.embed(image, face.box)[1])
    mine, its = 1000 * np.median(ours), 1000 * np.median(theirs)
    yield f"{mine:.2f} ms; peer: dlib's ResNet-29 {its:.1f} ms; 1/{its / mine:.0f}"
