"""`heedful compare`."""

import json
from collections.abc import Sequence
from pathlib import Path

from heedful.identity.likeness import SAME_PERSON, distance
from heedful.identity.photographs import central_embedding

from .media import read_image


def run(paths: Sequence[Path], as_json: bool, models: Path | None) -> None:
    embeddings = [central_embedding(read_image(path), str(path), models) for path in paths]
    apart = distance(*embeddings)
    same = apart <= SAME_PERSON
    if as_json:
        masked = [each.masked for each in embeddings]
        print(
            json.dumps({"same_person": same, "distance": round(apart, 4), "threshold": SAME_PERSON, "masked": masked})
        )
    else:
        print(f"{'The same person' if same else 'Not the same person'}: distance {apart:.3f}, threshold {SAME_PERSON}")
