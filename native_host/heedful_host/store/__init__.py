"""What the host keeps on the student's computer."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    return Path(os.environ.get("HEEDFUL_HOME") or platformdirs.user_data_path("heedful", appauthor=False))
