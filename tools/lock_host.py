"""Writes requirements/host.txt: the newest versions of a student's packages that have a wheel for each computer."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
PYTHON = "3.13"
OLDEST_PYTHON = "3.11"  # which UV_PYTHON may name, so no version is newer than it can take
# uv's name for each computer, and the marker that picks it.
TARGETS = {
    "x86_64-manylinux_2_28": 'sys_platform == "linux" and platform_machine == "x86_64"',
    "aarch64-manylinux_2_28": 'sys_platform == "linux" and platform_machine == "aarch64"',
    "x86_64-apple-darwin": 'sys_platform == "darwin" and platform_machine == "x86_64"',
    "aarch64-apple-darwin": 'sys_platform == "darwin" and platform_machine == "arm64"',
    "x86_64-pc-windows-msvc": 'sys_platform == "win32" and platform_machine == "AMD64"',
    "aarch64-pc-windows-msvc": 'sys_platform == "win32" and platform_machine == "ARM64"',
}
HEADER = f"# A student's packages, each with wheels for Python {PYTHON}. Written by: ./run python -m tools.lock_host\n"


def resolve(target: str, python: str, constraints: str = "") -> list[str]:
    """Lines of `name==version`."""
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        "pyproject.toml",
        "--quiet",
        "--no-header",
        "--no-annotate",
    ]
    command += ["--overrides", "requirements/left-out.txt", "--constraints", "-", "--only-binary", ":all:"]
    command += ["--python", sys.executable, "--python-version", python, "--python-platform", target]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    return subprocess.check_output(command, cwd=ROOT, env=environment, input=constraints, text=True).split()


def main() -> None:
    newest = "\n".join(resolve(next(iter(TARGETS)), OLDEST_PYTHON)).replace("==", "<=")
    markers = defaultdict(list)
    for target, marker in TARGETS.items():
        for pin in resolve(target, PYTHON, newest):
            markers[pin].append(f"({marker})")
    lines = (pin if len(where) == len(TARGETS) else f"{pin}; {' or '.join(where)}" for pin, where in markers.items())
    (ROOT / "requirements/host.txt").write_text(HEADER + "".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
