"""MediaPipe Face Mesh and dlib's ResNet-29. The first needs NumPy 1, so they have an environment of their own."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cv2.typing import MatLike

from heedful.geometry import LEFT_EYE, RIGHT_EYE, Box, aspect_ratio
from models.training.mesh import MESH_POINTS

ENVIRONMENT = Path(__file__).parent.parent / ".venv-peers"
PACKAGES = ("mediapipe==0.10.21", "dlib-bin", "face-recognition-models", "setuptools<80")


class MeshResult(NamedTuple):
    points: list[list[list[float]] | None]  # in our layout, for each frame
    cpu_seconds: float

    @property
    def ears(self) -> list[float | None]:
        return [(aspect_ratio(p[LEFT_EYE]) + aspect_ratio(p[RIGHT_EYE])) / 2 if p else None for p in self.points]


class Worker:
    def __init__(self) -> None:
        python = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        if not (ready := ENVIRONMENT / "ready").exists():
            print(f"Installing the peers in {ENVIRONMENT} (once)...", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
            subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True, stdout=sys.stderr)
            ready.touch()
        command = [python, Path(__file__).with_name("peer_worker.py")]
        with (ENVIRONMENT / "worker.log").open("wb") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)

    def _ask(self, job: str, frames: Sequence[MatLike], *options: object) -> tuple[Any, float]:
        """The answer, and the CPU seconds that it took."""
        assert self._process.stdin and self._process.stdout
        pickle.dump((job, [(frame.shape, frame.tobytes()) for frame in frames], options), self._process.stdin)
        self._process.stdin.flush()
        answer, cpu_seconds = pickle.load(self._process.stdout)
        return answer, cpu_seconds


class FaceMesh(Worker):
    def read(self, frames: Sequence[MatLike], *, still: bool = False) -> MeshResult:
        return MeshResult(*self._ask("mesh", frames, still, MESH_POINTS.tolist()))


class DlibResNet(Worker):
    def embed(self, image: MatLike, box: Box) -> tuple[list[float], float]:
        """Its own detector's boxes are square, and lie a little lower than ours."""
        x, y = box.centre
        return self._ask("resnet", [image], float(x), float(y + 0.08 * box.height), float(0.85 * box.size))
