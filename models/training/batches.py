"""Samples that are made one at a time on the CPU, gathered into batches by any number of processes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from .face_network import Batch
from .face_samples import Sample


class Feed(NamedTuple):
    prepared: Path
    size: int
    device: str
    workers: int
    compiled: bool


class Endless(IterableDataset[Batch]):
    def __init__(self, sample: Callable[[], Sample], size: int) -> None:
        self._sample, self._size = sample, size

    def __iter__(self) -> Iterator[Batch]:
        while True:
            samples = [self._sample() for _ in range(self._size)]
            yield {
                key: torch.from_numpy(
                    np.array([each[key] for each in samples], None if key == "pixels" else np.float32)
                )
                for key in samples[0]
            }


def batches_of(samples: Callable[[Path], Callable[[], Sample]]) -> Callable[[Feed], Iterator[Batch]]:
    def batches(feed: Feed) -> Iterator[Batch]:
        endless = Endless(samples(feed.prepared), feed.size)
        for batch in DataLoader(endless, None, num_workers=feed.workers, pin_memory=feed.device != "cpu"):
            yield {key: values.to(feed.device, non_blocking=True) for key, values in batch.items()}

    return batches
