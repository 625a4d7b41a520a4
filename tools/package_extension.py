"""Builds the two store packages from the one extension folder, each without the other browser's manifest keys."""

import argparse
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

from heedful.assets import asset_folder

# The Chrome Web Store refuses a manifest that has a key: it signs with its own.
LEFT_OUT = {
    "chrome": ("key", "browser_specific_settings", "background.scripts"),
    "firefox": ("key", "minimum_chrome_version", "background.service_worker"),
}


def build(out: Path) -> Iterator[Path]:
    source = asset_folder("extension")
    out.mkdir(parents=True, exist_ok=True)
    for store, keys in LEFT_OUT.items():
        manifest = json.loads((source / "manifest.json").read_bytes())
        for key in keys:
            section, _, name = key.rpartition(".")
            del (manifest[section] if section else manifest)[name]
        path = out / f"heedful-{manifest['version']}-{store}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
            package.writestr("manifest.json", json.dumps(manifest, indent=2))
            for file in sorted(source.rglob("*")):
                if file.suffix in (".js", ".json", ".html", ".css", ".png") and file.name != "manifest.json":
                    package.write(file, file.relative_to(source))
        yield path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("dist"))
    print(*build(parser.parse_args().out), sep="\n")


if __name__ == "__main__":
    main()
