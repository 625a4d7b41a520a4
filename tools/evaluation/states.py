"""Presence, attention and yawns, through `Monitor`."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.analysis.media import Video, read_image
from heedful.monitor import Monitor
from models.training import datasets
from models.training.teachers import BoxTeacher
from tools.peers import FaceMesh

from .material import (
    FOCAL_LENGTH,
    FPS,
    SINGLE_PERSON,
    Setup,
    at_webcam_size,
    back_and_forth,
    clip_frames,
    share,
    with_noise,
)
from .pose import labelled
from .rows import Row

AWAKE_SECONDS = 70


def faces_held(setup: Setup) -> Iterator[Row]:
    mesh = FaceMesh()
    for folder in SINGLE_PERSON:
        clips, peer = [], 0
        for clip in setup.clips(folder):
            monitor, timed = Monitor(models=setup.models), list(Video(clip).frames())
            clips.append([monitor.update(frame, seconds).face is not None for seconds, frame in timed])
            peer += sum(map(bool, mesh.read([frame for _, frame in timed]).points))
        frames, worst = sum(map(len, clips)), min(sum(clip) / len(clip) for clip in clips)
        ours = f"{share(sum(map(sum, clips)), frames)}; the worst clip {worst:.0%}"
        yield Row(f"Face held: {folder}", ours, f"MediaPipe: {peer / frames:.1%}", "", "95%", worst >= 0.95)


def empty_rooms(setup: Setup) -> Iterator[Row]:
    states, peer, peer_empty = Counter[str](), BoxTeacher(setup.data, 0.6), 0
    for path in datasets.rooms(setup.data, training=False):
        room = cv2.resize(read_image(path), (640, 480), interpolation=cv2.INTER_AREA)
        states[setup.watch(with_noise([room] * 2 * FPS))[-1].state] += 1
        peer_empty += not len(peer.faces(room, 320))
    ours, enough = share(states["nobody"], states.total()), states["nobody"] >= 0.95 * states.total()
    yield Row("Empty rooms that read `nobody`", ours, f"YuNet: {peer_empty}", "", "95%", enough)


def from_the_side(frame: MatLike) -> MatLike:
    """The picture as a flat card turned by 25 degrees, which is all that one camera's clip allows."""
    height, width = frame.shape[:2]
    focal, turn = FOCAL_LENGTH * width, math.radians(25)
    centre = np.array([[1, 0, width / 2], [0, 1, height / 2], [0, 0, 1]])
    card = np.array([[math.cos(turn), 0, 0], [0, 1, 0], [math.sin(turn) / focal, 0, 1]])
    return cv2.warpPerspective(
        frame, centre @ card @ np.linalg.inv(centre), (width, height), borderMode=cv2.BORDER_REPLICATE
    )


def awake(setup: Setup) -> Iterator[Row]:
    conditions: dict[str, tuple[Callable[[MatLike], MatLike], float]] = {
        "as filmed": (lambda frame: frame, 1),
        "dimmed to a quarter": (lambda frame: frame, 0.25),
        "mirrored": (lambda frame: cv2.flip(frame, 1), 1),
        "warped 25° to the side": (from_the_side, 1),
    }
    cases = {name: (setup.clips("blinks", "talking", "hands"), *how) for name, how in conditions.items()}
    cases["filmed from the side"] = ([setup.lists / "clips/yawns/talking-no-yawn.mp4"], *conditions["as filmed"])
    for name, (clips, change, brightness) in cases.items():
        states, short = Counter[str](), []
        for clip in clips:
            frames = with_noise(
                back_and_forth([change(frame) for frame in clip_frames(clip)], AWAKE_SECONDS), brightness
            )
            own = Counter(reading.state for reading in setup.watch(frames))
            states.update(own)
            if own["drowsy"] or own["distracted"] >= 0.02 * own.total() or own["attentive"] <= 0.9 * own.total():
                short.append(max(own.keys() - {"attentive"}, key=own.__getitem__))
        shares = ", ".join(f"{state} {states[state] / states.total():.1%}" for state in ("attentive", "unknown"))
        rest = f"; the rest read {' or '.join(f'`{state}`' for state in sorted(set(short)))}" if short else ""
        ours = f"{len(clips) - len(short)} of {len(clips)} clips pass ({shares}){rest}"
        yield Row(f"Awake people, {name}", ours, goal="all", met=not short)


def turned_heads(setup: Setup) -> Iterator[Row]:
    """After 5 s of a frontal face, a photograph of a turned one is held for 25 s."""
    level = [(path, abs(yaw)) for path, (yaw, pitch, roll) in labelled(setup.data) if max(abs(pitch), abs(roll)) < 15]
    frontal = at_webcam_size(read_image(next(path for path, yaw in level if yaw < 2)))
    for low, high in ((12, 18), (60, 75), (75, 99)):
        states = Counter[str]()
        for path in itertools.islice((path for path, yaw in level if low <= yaw < high), 40):
            readings = setup.watch(with_noise([frontal] * 5 * FPS + [at_webcam_size(read_image(path))] * 25 * FPS))
            states[readings[-1].state] += 1
        goal = states.total() if low >= 60 else 0
        name, ours = f"Heads turned {low} to {high}° that read `distracted`", states["distracted"]
        yield Row(name, f"{ours} of {states.total()}", goal="all" if goal else "none", met=ours == goal)


def yawns(setup: Setup) -> Iterator[Row]:
    def found(frames: list[MatLike], preset: str) -> list[str]:
        events = (event for reading in setup.watch(frames, preset) for event in reading.events)
        return [f"`{kind}`, {start:.1f} to {end:.1f} s" for kind, start, end in events if kind.endswith("yawn")]

    folder = setup.lists / "clips/yawns"
    yawning = clip_frames(folder / "deep-yawn.mp4")
    others = {
        clip.stem: clip_frames(clip) for clip in [folder / "talking-no-yawn.mp4", *setup.clips("talking", "hands")]
    }
    ours, by_paper = (", ".join(found(yawning, preset)) for preset in ("default", "paper"))
    yield Row("The one clear yawn, at 4 to 9.5 s", ours or "missed", "", f"its rule: {by_paper}", "found", bool(ours))
    false, papers = (
        sum(bool(found(list(with_noise(back_and_forth(frames, 20))), preset)) for frames in others.values())
        for preset in ("default", "paper")
    )
    yield Row(f"False yawns, in {len(others)} clips", str(false), "", f"its rule: {papers}", "0", not false)
