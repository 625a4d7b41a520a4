"""A small log of what the host did and what went wrong. It has no pixels, scores, states, names or addresses."""

import contextlib
import logging
import logging.handlers
from pathlib import Path

FILE_NAME = "host.log"
MAX_BYTES = 100_000  # in each of two files

log = logging.getLogger("heedful")


def start_log(folder: Path) -> None:
    logging.raiseExceptions = False  # a full disk must not stop the host
    log.setLevel(logging.INFO)
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = logging.handlers.RotatingFileHandler(folder / FILE_NAME, "a", MAX_BYTES, 1, "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s host %(process)d: %(message)s"))
        log.addHandler(handler)


def erase_log(folder: Path) -> None:
    for path in folder.glob(f"{FILE_NAME}*"):
        path.write_bytes(b"")  # other hosts have it open
