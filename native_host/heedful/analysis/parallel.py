"""Threads for the commands. OpenCV and ONNX Runtime let go of the interpreter while they work."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 8  # each holds a picture


def mapped(work: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None) -> Iterator[Result]:
    """In order, and only a few ahead, where `Executor.map` would take in every item at once."""
    workers = workers or min(os.cpu_count() or 1, MAX_WORKERS)
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The next items are made on another thread while this one is used. None must not be among them."""
    for item in mapped(lambda _: next(items, None), itertools.repeat(None), workers=1):
        if item is None:
            return
        yield item
