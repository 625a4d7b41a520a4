"""The parts that are trained one at a time, and the file that ships each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .db_net import DbNet
from .db_net_samples import DbNetSamples
from .eye_samples import EyeSamples
from .face_network import Eye, Trunk
from .face_samples import FaceSamples, Sample
from .ga_face import GaFace
from .scene_network import SceneNetwork
from .scene_samples import SceneSamples

Network = Trunk | Eye | SceneNetwork | GaFace | DbNet


class Part(NamedTuple):
    network: type[Network]
    samples: Callable[[Path], Callable[[], Sample]]
    batch_size: int
    file: str


PARTS = {
    "trunk": Part(Trunk, FaceSamples, 128, "face.onnx"),
    "eye": Part(Eye, EyeSamples, 256, "face.onnx"),
    "scene": Part(SceneNetwork, partial(SceneSamples, targets=SceneNetwork.targets), 48, "scene.onnx"),
    "ga_face": Part(GaFace, partial(SceneSamples, targets=GaFace.targets), 16, "scene.onnx"),
    "db_net": Part(DbNet, DbNetSamples, 32, "db_net.onnx"),
}
