"""How near two embeddings must be. models/identity.md says how each figure was chosen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heedful.vision.identity_network import Embedding
from heedful_contract import Verdict

SAME_PERSON = 1.07  # the largest distance between two photographs of one person
MASK_FACTORS = (1, 1.015, 1.07)  # with no mask, one and two, since masked strangers lie closer together
# In a lecture, for a bare face and a masked one. Between the two limits the verdict is unknown, which costs nothing.
VERIFIED_WITHIN, SOMEBODY_ELSE_FROM = (1.05, 1.08), (1.26, 1.33)
SURELY_SAME = 0.95  # from the template, or from the same lecture's earlier embeddings
CHANGED = 1.05  # from those embeddings


class FaceEmbedding(NamedTuple):
    embedding: Embedding
    masked: bool


def distance(first: FaceEmbedding, second: FaceEmbedding) -> float:
    apart = math.dist(first.embedding.tolist(), second.embedding.tolist())
    return min(2, apart * MASK_FACTORS[first.masked + second.masked])


def verdict_of(template: FaceEmbedding, sample: FaceEmbedding, lately: FaceEmbedding | None) -> Verdict:
    """`lately` is how the student has looked in this lecture, in this light, which tells lookalikes apart."""
    apart = distance(template, sample)
    change = distance(lately, sample) if lately and lately.masked == sample.masked else 0
    if apart <= VERIFIED_WITHIN[sample.masked]:
        return "verified" if min(apart, change) <= SURELY_SAME else "unknown"
    return "not_verified" if apart >= SOMEBODY_ELSE_FROM[sample.masked] or change > CHANGED else "unknown"


def typical(embeddings: Sequence[FaceEmbedding]) -> FaceEmbedding:
    total = np.sum([each.embedding for each in embeddings], axis=0)
    return FaceEmbedding(total / np.linalg.norm(total), any(each.masked for each in embeddings))
