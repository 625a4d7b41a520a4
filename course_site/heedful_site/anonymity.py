"""The rules that keep one student from being worked out of class totals."""

import random
from collections.abc import Set

MIN_GROUP = 5
LARGE_GROUP = 40  # from here on, one student moves the mean by at most half of the finest step
STEPS = (5, 10, 20)


def coarse(mean: float, group_size: int) -> int:
    """Rounded to a step no smaller than all that one student can move it."""
    step = next(step for step in STEPS if step * group_size >= 100)
    return step * round(mean / step)


def may_show(group: Set[str], last_shown: Set[str]) -> bool:
    return len(group) >= LARGE_GROUP or (len(group) >= MIN_GROUP and len(group ^ last_shown) != 1)


def who_sits_out(reporting: Set[str], last_shown: Set[str]) -> set[str]:
    """Whom to leave out of the next window, so that it differs from the last shown by nobody or by two."""
    if may_show(reporting, last_shown) or len(reporting) <= MIN_GROUP:
        return set()
    return set(reporting - last_shown) or {random.SystemRandom().choice(sorted(reporting))}
