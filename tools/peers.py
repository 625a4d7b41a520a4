"""MediaPipe Face Mesh 0.10.21, which needs NumPy 1 and so an environment of its own."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cv2.typing import MatLike

from heedful.geometry import LEFT_EYE, RIGHT_EYE
from heedful.vision.face_network import aspect_ratio
from models.training.mesh import MESH_POINTS

ENVIRONMENT = Path(__file__).parent.parent / ".venv-mediapipe"


class MeshResult(NamedTuple):
    points: list[list[list[float]] | None]  # in our layout, for each frame
    cpu_seconds: float

    @property
    def ears(self) -> list[float | None]:
        return [(aspect_ratio(p[LEFT_EYE]) + aspect_ratio(p[RIGHT_EYE])) / 2 if p else None for p in self.points]


class FaceMesh:
    def __init__(self) -> None:
        python, ready = (
            ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin") / "python",
            ENVIRONMENT / "ready",
        )
        if not ready.exists():
            print(f"Installing MediaPipe in {ENVIRONMENT} (once)...", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
            subprocess.run(
                [python, "-m", "pip", "install", "--quiet", "mediapipe==0.10.21"], check=True, stdout=sys.stderr
            )
            ready.touch()
        command = [str(python), str(Path(__file__).with_name("mediapipe_worker.py")), *map(str, MESH_POINTS)]
        with (ENVIRONMENT / "worker.log").open("wb") as log:
            self._worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)

    def read(self, frames: Sequence[MatLike], *, still: bool = False) -> MeshResult:
        assert self._worker.stdin and self._worker.stdout
        pickle.dump((still, [(frame.shape, frame.tobytes()) for frame in frames]), self._worker.stdin)
        self._worker.stdin.flush()
        return MeshResult(*pickle.load(self._worker.stdout))
