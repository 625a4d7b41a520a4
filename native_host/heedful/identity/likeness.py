"""How near two embeddings must be. models/identity.md says how each figure was chosen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heedful.measurements import Verdict
from heedful.vision.identity_network import Embedding

SAME_PERSON = 1.11  # the largest distance
SOMEBODY_ELSE, SOMEBODY_ELSE_MASKED = 1.26, 1.33  # the smallest; in between, a lecture's verdict is unknown
SURELY_SAME, CHANGED = 1.0, 1.05  # from the template, and from the same lecture's earlier prints
MASK_FACTORS = (1, 1.01, 1.075)  # with no mask, one and two, since masked strangers lie closer together


class Print(NamedTuple):
    embedding: Embedding
    masked: bool


def distance(first: Print, second: Print) -> float:
    apart = math.dist(first.embedding.tolist(), second.embedding.tolist())
    return min(2, apart * MASK_FACTORS[first.masked + second.masked])


def verdict_of(template: Print, sample: Print, lately: Print | None) -> Verdict:
    """`lately` is how the student has looked in this lecture, in this light, which tells lookalikes apart."""
    apart = distance(template, sample)
    if lately and lately.masked == sample.masked and apart > SURELY_SAME and distance(lately, sample) > CHANGED:
        return "not_verified" if apart > SAME_PERSON else "unknown"
    if apart >= (SOMEBODY_ELSE_MASKED if sample.masked else SOMEBODY_ELSE):
        return "not_verified"
    return "verified" if apart <= SAME_PERSON else "unknown"


def typical(prints: Sequence[Print]) -> Print:
    total = np.sum([each.embedding for each in prints], axis=0)
    return Print(total / np.linalg.norm(total), any(each.masked for each in prints))
