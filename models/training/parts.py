"""The parts that are trained one at a time, and the file that ships each."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from .batches import Feed, batches_of
from .db_net import DbNet
from .db_net_samples import DbNetSamples
from .eye_network import Eye
from .eye_samples import EyeSamples
from .face_network import Batch, Trunk
from .face_samples import FaceSamples
from .ga_face import GaFace
from .identity_network import IdentityNetwork
from .identity_samples import identity_batches
from .scene_network import SceneNetwork
from .scene_samples import SceneSamples

Network = Trunk | Eye | SceneNetwork | GaFace | DbNet | IdentityNetwork


class Part(NamedTuple):
    network: type[Network]
    batches: Callable[[Feed], Iterator[Batch]]
    batch_size: int
    file: str


PARTS = {
    "trunk": Part(Trunk, batches_of(FaceSamples), 128, "face.onnx"),
    "eye": Part(Eye, batches_of(EyeSamples), 128, "eye.onnx"),
    "scene": Part(SceneNetwork, batches_of(partial(SceneSamples, targets=SceneNetwork.targets)), 48, "scene.onnx"),
    "ga_face": Part(GaFace, batches_of(partial(SceneSamples, targets=GaFace.targets)), 16, "scene.onnx"),
    "db_net": Part(DbNet, batches_of(DbNetSamples), 32, "db_net.onnx"),
    "identity": Part(IdentityNetwork, identity_batches, 64, "identity.onnx"),
}
