"""A lecture's identity verdicts, on clips of people and on photographs of them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from heedful.identity.enrolment import PRINT_SECONDS, PRINTS, Enrolment
from heedful.identity.likeness import Print, typical
from heedful.identity.sampling import Examiner, Sampler
from heedful.identity.verifier import Verifier
from heedful.measurements import Verdict
from heedful.vision.frames import WholeFrame
from heedful.vision.tracker import Tracker

from .material import FPS, HEIGHT, WIDTH, Setup, at_webcam_size, back_and_forth, clip_frames, share, with_noise

LECTURE_SECONDS, BEFORE_SWAP_SECONDS, SWAP_SECONDS, PHOTOGRAPH_SECONDS = 60, 15, 30, 40


def examined(setup: Setup, frames: Iterable[MatLike], examiners: list[Examiner]) -> Iterator[Print | None]:
    """Steps them all through the frames, as the host does."""
    tracker, sampler = Tracker(setup.models), Sampler(setup.models)
    for index, frame in enumerate(map(WholeFrame, frames)):
        now = index / FPS
        seen, wanting = tracker.observe(now, frame), [each for each in examiners if each.wants_print(now)]
        sample = sampler.take(frame, seen) if wanting else None
        for each in examiners:
            each.step(now, seen, sample if each in wanting else None)
        yield sample


def verdicts_of(setup: Setup, frames: Iterable[MatLike], templates: list[Print]) -> list[tuple[Verdict, ...]]:
    """For each template, a verdict a frame."""
    verifiers = list(map(Verifier, templates))
    steps = examined(setup, frames, list(verifiers))
    return list(zip(*([each.verdict for each in verifiers] for _ in steps), strict=True))


def looped(clip: Path, seconds: float) -> Iterator[MatLike]:
    return with_noise(back_and_forth(list(map(at_webcam_size, clip_frames(clip))), seconds))


@functools.cache
def templates_of(setup: Setup) -> dict[Path, Print]:
    """No clip has a head turn, so each template is made from an enrolment's number of prints, without that step."""
    templates = {}
    for clip in setup.clips("blinks", "talking"):
        taken = filter(None, examined(setup, looped(clip, 10 * PRINTS * PRINT_SECONDS), [Enrolment()]))
        if prints := list(itertools.islice(taken, 2 * PRINTS)):
            templates[clip] = typical(prints)
    return templates


def person(clip: Path) -> str:
    return clip.stem.split("_")[0]


def own_clips(setup: Setup) -> Iterator[str]:
    templates, totals, worst = templates_of(setup), Counter[Verdict](), 1.0
    for clip in setup.clips("blinks", "talking"):
        own = [template for other, template in templates.items() if other != clip and person(other) == person(clip)]
        for said in verdicts_of(setup, looped(clip, LECTURE_SECONDS), own) if own else ():
            totals.update(said)
            worst = min(worst, said.count("verified") / len(said))
    yield f"enrolled from one clip, verified in another: {share(totals['verified'], totals.total())} frames"
    yield f"the worst pair {worst:.0%}; not verified in {totals['not_verified']} frames"


def swaps(setup: Setup) -> Iterator[str]:
    """The picture cuts from one person to the next of the same set, with no frame between."""
    templates, delays, lingering = templates_of(setup), [], 0.0
    for folder, step in (("blinks", 4), ("talking", 2)):
        clips = setup.clips(folder)
        for first, second in zip(clips, clips[step:] + clips[:step], strict=True):
            if first in templates:
                frames = itertools.chain(looped(first, BEFORE_SWAP_SECONDS), looped(second, SWAP_SECONDS))
                after = verdicts_of(setup, frames, [templates[first]])[0][BEFORE_SWAP_SECONDS * FPS :]
                delays.append((after.index("not_verified") / FPS if "not_verified" in after else math.inf, second.stem))
                lingering = max(lingering, after.count("verified") / FPS)
    caught = [delay for delay, _ in delays if delay < math.inf]
    yield f"not verified within 30 s: {share(len(caught), len(delays))}"
    yield f"after {np.median(caught):.1f} s as a median, and {max(caught):.1f} s at most"
    yield f"still verified for {lingering:.1f} s at most"
    yield f"the rest are unknown: {[name for delay, name in delays if delay == math.inf]}"


def waved(picture: MatLike, seconds: float, vigour: float, seed: int) -> Iterator[MatLike]:
    """A card that is moved, spun and tilted by hand, with the blur of a slow shutter."""
    paces, phases = np.random.default_rng(seed).uniform((1, 0), (6, 6), (6, 2)).T
    focal, centre = 0.87 * WIDTH, np.array([[1, 0, WIDTH / 2], [0, 1, HEIGHT / 2], [0, 0, 1]])

    def at(now: float) -> MatLike:
        x, y, zoom, *turn = vigour * np.sin(paces * now + phases) * (60, 35, 0.15, 0.6, 0.6, 0.25)
        card = cv2.Rodrigues(np.array(turn))[0] / ((1,), (1,), (focal,))
        card[:, 2] = x, y, 1 + zoom
        return cv2.warpPerspective(
            picture, centre @ card @ np.linalg.inv(centre), (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST
        )

    for index in range(round(seconds * FPS)):
        yield cv2.addWeighted(at(index / FPS), 0.5, at((index + 0.3) / FPS), 0.5, 0)


def photographs(setup: Setup) -> Iterator[str]:
    templates = list(templates_of(setup).items())[::2]
    for name, vigour in (("frozen", 0), ("held", 0.05), ("waved", 0.4), ("waved hard", 1)):
        verified = enrolled = 0
        for seed, (clip, template) in enumerate(templates):
            picture, verifier, enrolment = at_webcam_size(clip_frames(clip)[0]), Verifier(template), Enrolment()
            frames = with_noise(waved(picture, PHOTOGRAPH_SECONDS, vigour, seed)) if vigour else [picture] * 10 * FPS
            enrolment.size = WIDTH, HEIGHT
            verified += any(verifier.verdict == "verified" for _ in examined(setup, frames, [verifier, enrolment]))
            enrolled += enrolment.stage not in ("look", "blink")
        yield f"{name}: ever verified {verified} of {len(templates)}; past an enrolment's blink {enrolled}"
