"""Finding the files that ship with Heedful."""

from pathlib import Path
from typing import Literal


def asset_folder(name: Literal["models", "extension"]) -> Path:
    """The folder inside an installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent.parent / name
