"""Open and shut eyes in stills, and blinks in clips."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from heedful.analysis.media import read_image
from models.training import datasets
from tools.peers import FaceMesh

from .material import FPS, Setup, as_webcam, clip_frames, share, with_border, with_noise
from .rows import Row

PEER_THRESHOLDS = np.arange(0.05, 0.3, 0.005).tolist()
Span = tuple[float, float]


def eye_state(setup: Setup) -> Iterator[Row]:
    names = (setup.lists / "open-eyes.txt").read_text().split()[:600]
    opened = [read_image(setup.data / "lfw/images" / name) for name in names]
    shut = [with_border(read_image(path)) for path in datasets.closed_eyes(setup.data, training=False)]
    said_open, said_shut = (
        [(face := setup.central_face(image)) and face.eyes_closed for image in images] for images in (opened, shut)
    )
    right_open, right_shut = said_open.count(False), said_shut.count(True)
    ours, mesh = (right_open / len(opened) + right_shut / len(shut)) / 2, FaceMesh()
    open_ears, shut_ears = (
        np.array([mesh.read([image], still=True).ears[0] for image in images], float) for images in (opened, shut)
    )
    best = max(((open_ears >= limit).mean() + (shut_ears < limit).mean()) / 2 for limit in PEER_THRESHOLDS)
    counts = f"{right_open} of {len(opened)} open, {right_shut} of {len(shut)} shut"
    name = "Eyes open or shut, balanced accuracy"
    yield Row(name, f"{ours:.2%} ({counts})", f"MediaPipe: {best:.2%}", "", "97%; aim 98.5%", ours >= 0.97)


def blink_counts(found: Sequence[Sequence[Span]], labelled: Sequence[Sequence[Span]]) -> tuple[float, str]:
    matched = 0
    for events, labels in zip(found, labelled, strict=True):
        left = list(labels)
        for start, end in events:
            if label := next((label for label in left if start <= label[1] + 0.1 and end >= label[0] - 0.1), None):
                left.remove(label)
                matched += 1
    events_found, wanted = sum(map(len, found)), sum(map(len, labelled))
    f1 = 2 * matched / (events_found + wanted)
    return f1, f"{f1:.4f} ({matched} of {wanted} found, {events_found - matched} false)"


def spans_below(ears: Sequence[float | None], limit: float) -> list[Span]:
    runs = itertools.groupby(enumerate(ears), key=lambda pair: pair[1] is not None and pair[1] < limit)
    frames = ([index for index, _ in run] for below, run in runs if below)
    return [(run[0] / FPS, (run[-1] + 1) / FPS) for run in frames]


def blinks(setup: Setup) -> Iterator[Row]:
    labels, mesh = json.loads((setup.lists / "clips/blinks/labels.json").read_text()), FaceMesh()
    found: dict[str, list[list[Span]]] = {"default": [], "paper": []}
    labelled, peer_ears = [], []
    for clip in setup.clips("blinks"):
        frames = clip_frames(clip)
        labelled.append([(first / 30, last / 30) for first, last in labels[clip.stem]["blinks"]])
        peer_ears.append(mesh.read(frames).ears)
        for preset, spans in found.items():
            events = (event for reading in setup.watch(frames, preset) for event in reading.events)
            spans.append([(start, end) for kind, start, end in events if kind in ("blink", "long_closure")])
    f1, ours = blink_counts(found["default"], labelled)
    best = max(blink_counts([spans_below(ears, limit) for ears in peer_ears], labelled) for limit in PEER_THRESHOLDS)
    by_paper = f"its rule, here: {blink_counts(found['paper'], labelled)[0]:.3f}"
    yield Row("Blinks, F1", ours, f"MediaPipe: {best[0]:.3f}", by_paper, "0.98; aim 0.99", f1 >= 0.98)


def shut_eyes(setup: Setup) -> Iterator[Row]:
    """A clip plays up to a frame labelled as shut, which is then held with fresh noise.

    Some of those frames show lids half open, so the one held is the one that the peer finds most shut.
    """
    labels, mesh = json.loads((setup.lists / "clips/blinks/labels.json").read_text()), FaceMesh()
    people: dict[str, list[bool]] = {}
    peer_shut = 0
    for clip in setup.clips("blinks"):
        frames = clip_frames(clip)
        ears = [1 if ear is None else ear for ear in mesh.read(frames).ears]
        shut = [index // 2 for index in labels[clip.stem]["both_closed"] if index % 2 == 0]
        held = min(shut, key=ears.__getitem__)
        readings = setup.watch(with_noise([*frames[:held], *[frames[held]] * (4 * FPS)]))
        people.setdefault(clip.stem[:6], []).append(any(each.state == "drowsy" for each in readings[held:]))
        peer_shut += ears[held] < 0.2
    clips = [drowsy for results in people.values() for drowsy in results]
    always = sum(map(all, people.values()))
    ours = f"{sum(clips)} of {len(clips)} clips; {always} of {len(people)} people in all of theirs"
    peer, enough = f"MediaPipe's EAR is under 0.2 in {peer_shut}", always >= 0.9 * len(people)
    yield Row("Held blinks that read `drowsy` within 4 s", ours, peer, "", "90% of people", enough)
    stills = [as_webcam(path) for path in datasets.closed_eyes(setup.data, training=False)]
    asleep = sum(any(each.state == "drowsy" for each in setup.watch(with_noise([still] * 4 * FPS))) for still in stills)
    yield Row("Shut-eyed photographs that do", share(asleep, len(stills)), goal="90%", met=asleep >= 0.9 * len(stills))


def dimmed_portraits(setup: Setup) -> Iterator[Row]:
    total, ours, peer, mesh = Counter[str](), Counter[str](), Counter[str](), FaceMesh()
    for seed, path in enumerate(datasets.utkface(setup.data, training=False)):
        age, _, race, *rest = path.name.split("_")
        if rest and 15 <= int(age) <= 45 and race in datasets.GROUPS:
            group, (image,) = (
                datasets.GROUPS[race],
                with_noise([as_webcam(path)], 1 / 3, seed),
            )
            face = setup.central_face(image)
            total[group] += 1
            ours[group] += face is not None and face.eyes_closed is False
            peer[group] += (mesh.read([image], still=True).ears[0] or 0) >= 0.2
    shares = {group: ours[group] / total[group] for group in datasets.GROUPS.values()}
    for group, own in shares.items():
        name, theirs = f"Dimmed portraits found with open eyes: {group}", f"MediaPipe: {peer[group] / total[group]:.1%}"
        yield Row(name, share(ours[group], total[group]), theirs, "", "96%; aim 99%", own >= 0.96)
    gap = 100 * (max(shares.values()) - min(shares.values()))
    yield Row("From the best group to the worst", f"{gap:.2f} points", goal="2", met=gap <= 2)
