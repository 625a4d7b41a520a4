"""Turn the face, eye and scene networks' hidden layers to 8-bit integers, which run faster and fit a core's cache."""

import argparse
import random
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from heedful.vision.runtime import onnxruntime

from .eye_samples import EyeSamples
from .face_samples import FaceSamples, Sample
from .scene_samples import SceneSamples

CALIBRATION_PICTURES = 600
HIDDEN = re.compile(r"/((trunk|eye)/features/features|scene/fine/fine)\.[1-9]/|/scene/(middle|coarse|from_|merged_)")
LAYERS = ("Conv", "Relu", "Add")


class Pictures:
    def __init__(self, name: str, sample: Callable[[], Sample]) -> None:
        self._feeds: Iterator[dict[str, NDArray[Any]]] = (
            {name: sample()["pixels"]} for _ in range(CALIBRATION_PICTURES)
        )

    def get_next(self) -> dict[str, NDArray[Any]] | None:
        return next(self._feeds, None)


def hidden_layers(graph: onnx.GraphProto) -> list[str]:
    """Not a first layer, which is faster as it is, nor the heads, which lose by rounding."""
    return [node.name for node in graph.node if node.op_type in LAYERS and HIDDEN.match(node.output[0])]


def quantise(source: Path, target: Path, sample: Callable[[], Sample]) -> None:
    from onnxruntime import quantization

    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()  # folds each batch norm into its convolution
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = folded = f"{folder}/folded.onnx"
        name = onnxruntime.InferenceSession(source, options).get_inputs()[0].name
        quantization.quantize_static(
            folded,
            target,
            Pictures(name, sample),
            nodes_to_quantize=hidden_layers(onnx.load(folded).graph),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Without VNNI, x86 adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
            reduce_range=True,
            calibrate_method=quantization.CalibrationMethod.Percentile,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder given to models.training.prepare")
    parser.add_argument("--source", type=Path, required=True, help="the folder that models.training.export wrote")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(0)
    np.random.seed(0)
    shutil.copytree(args.source, args.out, dirs_exist_ok=True)  # the others stay in floats
    quantise(args.source / "face.onnx", args.out / "face.onnx", FaceSamples(args.data / "prepared"))
    quantise(args.source / "eye.onnx", args.out / "eye.onnx", EyeSamples(args.data / "prepared"))
    quantise(args.source / "scene.onnx", args.out / "scene.onnx", SceneSamples(args.data / "prepared", lambda _: {}))


if __name__ == "__main__":
    main()
