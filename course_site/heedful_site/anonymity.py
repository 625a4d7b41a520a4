"""The rules that keep one student from being worked out of class totals.

A group is a number with one bit for each student's seat.
"""

import random
from collections.abc import Sequence

MIN_GROUP = 5
MEMORY_WINDOWS = 30  # after five minutes, people have changed too much for a subtraction to mean anything
SCORE_STEPS = (5, 10, 20)
LOWEST_SCORE = 20  # anything lower would say that everybody is distracted


def coarse_score(total: int, size: int) -> int:
    """The mean, rounded to a step no smaller than all that one student can move it."""
    step = next(step for step in SCORE_STEPS if step * size >= 100)
    return max(LOWEST_SCORE, step * round(total / size / step))


def count_range(count: int, size: int) -> tuple[int, int]:
    """The range that stands for a count. None is a single number, so none says "everybody" or "nobody"."""
    step = 2 if size < 20 else 3 if size < 50 else 5
    low = min(count, size - 1) // step * step
    return low, size if low + step >= size else low + step - 1


def may_show(group: int, recent: Sequence[int]) -> bool:
    return group.bit_count() >= MIN_GROUP and all((group ^ shown).bit_count() != 1 for shown in recent)


def choose_spare(reporting: int, recent: Sequence[int], previous: int) -> int:
    """Whom to sum apart in the next window, so that it can be shown without them if just one student comes or goes."""
    seats = [1 << seat for seat in range(reporting.bit_length()) if reporting >> seat & 1]
    if len(seats) <= MIN_GROUP:
        return 0
    draw = random.SystemRandom().sample
    if may_show(reporting, recent):
        return sum(draw(seats, 2)) if len(seats) >= MIN_GROUP + 2 else 0
    newcomers = reporting & ~recent[-1]
    choices = (previous, newcomers, *(sum(draw(seats, count)) for count in (2, 1, 3) * 4))
    return next((spare for spare in choices if may_show(reporting & ~spare, recent)), 0)
