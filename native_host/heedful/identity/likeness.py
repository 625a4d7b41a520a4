"""How near two embeddings must be. models/identity.md says how each figure was chosen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heedful.measurements import Verdict
from heedful.vision.identity_network import Embedding

SAME_PERSON = 1.07  # the largest distance between two photographs of one person
MASK_FACTORS = (1, 1.015, 1.07)  # with no mask, one and two, since masked strangers lie closer together
# In a lecture, for a bare face and a masked one. Between the two limits the verdict is unknown, which costs nothing.
VERIFIED_WITHIN, SOMEBODY_ELSE_FROM = (1.05, 1.08), (1.26, 1.33)
SURELY_SAME, CHANGED = 0.95, 1.05  # from the template, and from the same lecture's earlier prints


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
        return "not_verified" if apart > VERIFIED_WITHIN[sample.masked] else "unknown"
    if apart >= SOMEBODY_ELSE_FROM[sample.masked]:
        return "not_verified"
    return "verified" if apart <= VERIFIED_WITHIN[sample.masked] else "unknown"


def typical(prints: Sequence[Print]) -> Print:
    total = np.sum([each.embedding for each in prints], axis=0)
    return Print(total / np.linalg.norm(total), any(each.masked for each in prints))
