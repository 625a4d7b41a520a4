"""A lecture's identity verdicts, on clips of people and on photographs of them."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from cv2.typing import MatLike

from heedful.identity.guide import EMBEDDING_SECONDS, EMBEDDINGS, EnrolmentSteps
from heedful.identity.likeness import FaceEmbedding, typical
from heedful.identity.sampling import IdentityCheck, Sampler
from heedful.identity.verifier import Verifier
from heedful.vision.frames import WholeFrame
from heedful.vision.tracker import Tracker
from heedful_contract import Verdict

from .material import FPS, HEIGHT, WIDTH, Setup, at_webcam_size, back_and_forth, clip_frames, waved, with_noise
from .rows import Row

LECTURE_SECONDS, BEFORE_SWAP_SECONDS, SWAP_SECONDS, PHOTOGRAPH_SECONDS = 60, 15, 30, 40


def examined(setup: Setup, frames: Iterable[MatLike], checks: list[IdentityCheck]) -> Iterator[FaceEmbedding | None]:
    """Steps them all through the frames, as the host does."""
    tracker, sampler = Tracker(setup.models), Sampler(setup.models)
    for index, frame in enumerate(map(WholeFrame, frames)):
        now = index / FPS
        seen = tracker.observe(now, frame, thorough=True)
        wanting = [each for each in checks if each.wants_embedding(now)]
        sample = sampler.take(frame, seen) if wanting else None
        for each in checks:
            each.step(now, seen, sample if each in wanting else None)
        yield sample


def verdicts_of(setup: Setup, frames: Iterable[MatLike], templates: list[FaceEmbedding]) -> list[tuple[Verdict, ...]]:
    """For each template, a verdict a frame."""
    verifiers = list(map(Verifier, templates))
    steps = examined(setup, frames, list(verifiers))
    return list(zip(*([each.verdict for each in verifiers] for _ in steps), strict=True))


def looped(clip: Path, seconds: float) -> Iterator[MatLike]:
    return with_noise(back_and_forth(list(map(at_webcam_size, clip_frames(clip))), seconds))


@functools.cache
def templates_of(setup: Setup) -> dict[Path, FaceEmbedding]:
    """No clip has a head turn, so each template is made from an enrolment's number of embeddings, without that step."""
    templates = {}
    for clip in setup.clips("blinks", "talking"):
        taken = filter(None, examined(setup, looped(clip, 10 * EMBEDDINGS * EMBEDDING_SECONDS), [EnrolmentSteps()]))
        if embeddings := list(itertools.islice(taken, 2 * EMBEDDINGS)):
            templates[clip] = typical(embeddings)
    return templates


def person(clip: Path) -> str:
    return clip.stem.split("_")[0]


def own_clips(setup: Setup) -> Iterator[Row]:
    templates, totals, worst = templates_of(setup), Counter[Verdict](), 1.0
    for clip in setup.clips("blinks", "talking"):
        own = [template for other, template in templates.items() if other != clip and person(other) == person(clip)]
        for said in verdicts_of(setup, looped(clip, LECTURE_SECONDS), own) if own else ():
            totals.update(said)
            worst = min(worst, said.count("verified") / len(said))
    ours = f"{totals['verified'] / totals.total():.1%} of frames; the worst pair of clips {worst:.0%}"
    yield Row("Verified, when enrolled from another clip", ours, goal="90%", met=worst >= 0.9)
    yield Row("Not verified there", f"{totals['not_verified']} frames", goal="0", met=not totals["not_verified"])


def swaps(setup: Setup) -> Iterator[Row]:
    """The picture cuts from one person to the next of the same set, with no frame between."""
    templates, delays, lingering = templates_of(setup), [], 0.0
    for folder, step in (("blinks", 4), ("talking", 2)):
        clips = setup.clips(folder)
        for first, second in zip(clips, clips[step:] + clips[:step], strict=True):
            if first in templates:
                frames = itertools.chain(looped(first, BEFORE_SWAP_SECONDS), looped(second, SWAP_SECONDS))
                after = verdicts_of(setup, frames, [templates[first]])[0][BEFORE_SWAP_SECONDS * FPS :]
                delays.append(after.index("not_verified") / FPS if "not_verified" in after else math.inf)
                lingering = max(lingering, after.count("verified") / FPS)
    caught = [delay for delay in delays if delay < math.inf]
    ours = f"{len(caught)} of {len(delays)}, in {np.median(caught):.0f} s as a median, {max(caught):.0f} s at most"
    yield Row("Swaps that read not verified within 30 s", ours, goal="all", met=caught == delays)
    yield Row("The longest that a swap stayed verified", f"{lingering:.0f} s", goal="30 s", met=lingering < 30)


def photographs(setup: Setup) -> Iterator[Row]:
    templates = list(templates_of(setup).items())[::2]
    for name, vigour in (("frozen", 0), ("held", 0.05), ("waved", 0.4), ("waved hard", 1)):
        verified = enrolled = 0
        for seed, (clip, template) in enumerate(templates):
            picture, verifier, enrolment = at_webcam_size(clip_frames(clip)[0]), Verifier(template), EnrolmentSteps()
            frames = with_noise(waved(picture, PHOTOGRAPH_SECONDS, vigour, seed)) if vigour else [picture] * 10 * FPS
            enrolment.size = WIDTH, HEIGHT
            verified += any(verifier.verdict == "verified" for _ in examined(setup, frames, [verifier, enrolment]))
            enrolled += enrolment.stage not in ("look", "blink")
        ours = f"{verified} of {len(templates)} ever verified; {enrolled} pass an enrolment's blink"
        yield Row(f"Photographs, {name}", ours, goal="0", met=not verified + enrolled)
