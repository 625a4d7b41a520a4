"""A set of a lecture's 10-second windows, as the bits of one number. A term of attendance is then a few kilobytes."""

import re

from heedful_contract import MAX_LECTURE_SECONDS, WINDOW_SECONDS

MAX_WINDOWS = MAX_LECTURE_SECONDS // WINDOW_SECONDS + 1


def between(first: int, end: int) -> int:
    return max(0, (1 << end) - (1 << first))


def switched(moments: int, sequence: int, on: bool) -> int:
    """The same until that window, and from there on all in or all out."""
    return moments & between(0, sequence) | (between(sequence, MAX_WINDOWS) if on else 0)


def has(moments: int, sequence: int) -> bool:
    return bool(moments >> sequence & 1)


def bounds(moments: int) -> tuple[int, int]:
    """The first window, and the one after the last."""
    return (moments & -moments).bit_length() - 1, moments.bit_length()


def runs(moments: int) -> list[tuple[int, int]]:
    return [run.span() for run in re.finditer("1+", f"{moments:b}"[::-1])]
