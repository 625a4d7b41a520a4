"""Makes a host count its frames and blinks in a file, for tests and benchmarks. Python runs it from PYTHONPATH."""

import mmap
import os
import sys
from pathlib import Path


def count_readings() -> None:
    from heedful.judge import Judge
    from heedful.measurements import Observation, Reading

    with Path(os.environ["HEEDFUL_COUNTS"]).open("r+b") as file:
        counts = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
    step = Judge.step

    def counted_step(self: Judge, now: float, seen: Observation) -> Reading:
        reading = step(self, now, seen)
        counts[0] += not seen.blind
        counts[1] += sum(event.kind == "blink" for event in reading.events)
        return reading

    Judge.step = counted_step  # type: ignore[method-assign]


if any("heedful-host" in word for word in sys.orig_argv):
    count_readings()
