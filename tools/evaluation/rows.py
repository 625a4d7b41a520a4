"""A measure's results, as rows of the tables in docs/benchmarks.md."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    heedful: str
    peer: str = ""
    paper: str = ""
    goal: str = ""
    met: bool = True

    def cells(self) -> tuple[str, ...]:
        ours = self.heedful if self.met else f"**{self.heedful}: short**"
        return self.measure, ours, self.peer, self.paper, self.goal


def with_rows(page: str, name: str, rows: Sequence[Row]) -> str:
    """The page, with these in place of the rows that carry the measure's name in a comment."""
    tag = f"<!-- {name} -->"
    lines = "".join(f"| {tag}{' | '.join(row.cells())} |\n" for row in rows)
    page, count = re.subn(rf"(?m)(^\| {tag}.*\n)+", lambda _: lines, page)
    if count != 1:
        raise ValueError(f"the page should have one run of rows marked {tag}")
    return page
