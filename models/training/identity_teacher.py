"""Espressif's face embedding, rebuilt as an ONNX graph from its own file format. Needs `flatc`."""

import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from cv2.typing import MatLike
from numpy.typing import NDArray

from heedful.vision.alignment import aligned
from heedful.vision.runtime import start_session

HEADER_BYTES = 16


def read_graph(folder: Path) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        body = Path(scratch, "model.bin")
        body.write_bytes((folder / "human_face_feat_mbf_s8_v1.espdl").read_bytes()[HEADER_BYTES:])
        options = ["--json", "--strict-json", "--defaults-json", "--raw-binary", "-o", scratch]
        subprocess.run(["flatc", *options, folder / "espdl.fbs", "--", body], check=True)
        return json.loads(body.with_suffix(".json").read_text())["graph"]


def to_tensor(stored: Any) -> onnx.TensorProto:
    shape, raw = stored["dims"], b"".join(bytes(chunk["bytes"]) for chunk in stored["raw_data"])
    values = np.frombuffer(raw, stored["data_type"].lower())[: math.prod(shape)] * 2.0 ** stored["exponents"][0]
    if len(shape) == 4:
        height, width, inputs, outputs = shape
        if outputs == 1:  # depthwise
            inputs, outputs = 1, inputs
        blocks = values.reshape(outputs // 16, height, width, inputs, 16)
        shape = (outputs, inputs) if "Gemm" in stored["name"] else (outputs, inputs, height, width)
        values = blocks.transpose(0, 4, 3, 1, 2)
    return onnx.numpy_helper.from_array(values.reshape(shape).astype(np.float32), stored["name"])


def to_node(stored: Any) -> onnx.NodeProto:
    kind, given = stored["op_type"], {attribute["name"]: attribute for attribute in stored["attribute"]}
    attributes: dict[str, Any] = {"transB": 1} if kind == "Gemm" else {}
    if kind == "Conv":
        attributes = {name: given[name]["ints"] for name in ("pads", "strides")} | {"group": given["group"]["i"]["i"]}
    # The stored graph is channels-last and transposes before flattening; ours is channels-first throughout.
    return onnx.helper.make_node(kind.replace("Transpose", "Identity"), stored["input"], stored["output"], **attributes)


def teacher_graph(data: Path) -> onnx.ModelProto:
    stored = read_graph(data / "esp-dl")
    graph = onnx.helper.make_graph(
        [to_node(node) for node in stored["node"]],
        "identity",
        [onnx.helper.make_tensor_value_info("input.1", onnx.TensorProto.FLOAT, (1, 3, 112, 112))],
        [onnx.helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, (1, 512))],
        [to_tensor(tensor) for tensor in stored["initializer"]],
    )
    return onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])


class IdentityTeacher:
    def __init__(self, data: Path) -> None:
        self._session = start_session(teacher_graph(data).SerializeToString())

    def embedding(self, image: MatLike, five_points: NDArray[np.float32]) -> NDArray[np.float32]:
        blob = cv2.dnn.blobFromImage(aligned(image, five_points), 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
        numbers = self._session.run(None, {"input.1": blob})[0][0]
        return np.asarray(numbers / np.linalg.norm(numbers))
