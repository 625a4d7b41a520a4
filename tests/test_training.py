"""Training can go on from the shipped files, and gives them back unchanged."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import heedful

from .helpers import seated

pytestmark = pytest.mark.slow
torch = pytest.importorskip("torch", reason="needs the train extra")


def test_the_shipped_weights_survive_a_round_trip(tmp_path):
    command = [sys.executable, "-m", "models.training.export", "--run", tmp_path, "--out", tmp_path]
    subprocess.run(command, cwd=Path(__file__).parent.parent, check=True)
    (face,), (quantised,) = heedful.find_faces(seated(), models=tmp_path), heedful.find_faces(seated())
    assert [face] == heedful.find_faces(seated(), models=Path(__file__).parent.parent / "models/float")
    assert quantised.box == pytest.approx(face.box, abs=0.03 * face.box.size)
    assert (quantised.yaw, quantised.pitch) == pytest.approx((face.yaw, face.pitch), abs=2)
    pair = seated(), seated()[:, ::-1]
    assert heedful.face_distance(*pair, models=tmp_path) == pytest.approx(heedful.face_distance(*pair), abs=0.05)


def test_no_eight_bit_product_can_overflow_without_vnni():
    import onnx

    for name in ("face", "eye", "scene"):
        tensors = onnx.load(Path(__file__).parent.parent / f"models/{name}.onnx").graph.initializer
        weights = [onnx.numpy_helper.to_array(each) for each in tensors if each.data_type == onnx.TensorProto.INT8]
        assert 0 < 2 * 255 * max(int(abs(each.astype(int)).max()) for each in weights) < 2**15


def test_training_and_the_host_read_a_pose_alike():
    from heedful.geometry import euler_degrees
    from heedful.vision.face_network import pose_from_axes
    from models.training.face_network import rotation_from_axes

    axes = np.random.default_rng(0).normal(size=(20, 6)).astype(np.float32)
    for row, matrix in zip(axes.tolist(), rotation_from_axes(torch.from_numpy(axes)).tolist(), strict=True):
        assert pose_from_axes(row) == pytest.approx(euler_degrees(matrix), abs=0.01)


@pytest.mark.parametrize("name", ["scene", "ga_face"])
def test_a_scene_network_learns_a_face_and_fits_the_hosts_interface(name, tmp_path):
    from heedful.vision.scene_network import SceneNetwork
    from models.training.batches import Endless
    from models.training.export import SceneGraph, export
    from models.training.optimiser import Optimiser
    from models.training.parts import PARTS

    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = PARTS[name].network().to(memory_format=torch.channels_last)
    grey, face = seated()[::3, 80:560:3, 1].copy(), np.float32([[1, 80, 62, 54, 68, 20, -10, 5, 1]])
    batch, optimiser = next(iter(Endless(lambda: {"pixels": grey} | network.targets(face), 2))), Optimiser(network)
    for step in range(90):
        sum(network.losses(network(batch["pixels"][:, None]), batch).values()).backward()
        optimiser.step(0.006 * max(0, 1 - step / 60))
    torch.save({"network": network.state_dict()}, tmp_path / f"{name}.pt")
    export(SceneGraph(name), (192, 256), ["picture", "cells"], tmp_path, tmp_path)
    found = SceneNetwork(tmp_path).find(grey, 0.1)[0]
    assert found.box == pytest.approx((53, 28, 54, 68), abs=8) and found.mask_chance > 0.5 and found.yaw > found.pitch


def test_the_projection_learns_what_tells_people_apart(monkeypatch):
    from models.training import identity_projection as step
    from models.training.identity_network import Projection

    monkeypatch.setattr(step, "STEPS", 60)
    torch.manual_seed(0)
    people, spread = torch.arange(2000) // 5, torch.where(torch.arange(512) < 40, 2.5, 0.1)
    own = torch.randn(400, 512)[people] * (spread < 1) * 0.5
    bare, masked = (torch.nn.functional.normalize(own + spread * torch.randn(2000, 512)) for _ in range(2))

    def gap(projection):
        distances = torch.cdist(projection(bare), projection(masked))
        return distances[people[:, None] != people].mean() - distances[people[:, None] == people].mean()

    step.start(before := Projection(), bare)
    step.fit(after := Projection(), bare, masked, people, ["celeba"] * 1880 + [*step.CROWDED] * 24)
    assert gap(after) > 1.5 * gap(before)
