"""Training can go on from the shipped files, and gives them back unchanged."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import heedful

from .helpers import seated

torch = pytest.importorskip("torch", reason="needs the train extra")


def test_the_shipped_weights_survive_a_round_trip(tmp_path):
    command = [sys.executable, "-m", "models.training.export", "--run", tmp_path, "--out", tmp_path]
    subprocess.run(command, cwd=Path(__file__).parent.parent, check=True)
    assert heedful.find_faces(seated(), models=tmp_path) == heedful.find_faces(seated())


def test_training_and_the_host_read_a_pose_alike():
    from heedful.geometry import euler_degrees
    from heedful.vision.face_network import pose_from_axes
    from models.training.face_network import rotation_from_axes

    axes = np.random.default_rng(0).normal(size=(20, 6)).astype(np.float32)
    for row, matrix in zip(axes.tolist(), rotation_from_axes(torch.from_numpy(axes)).tolist(), strict=True):
        assert pose_from_axes(row) == pytest.approx(euler_degrees(matrix), abs=0.01)
