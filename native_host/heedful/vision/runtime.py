"""Loading networks into ONNX Runtime."""

import os
from pathlib import Path

# By default the runtime makes a device id and reports its use to Microsoft, from the moment that it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as onnxruntime  # for others to import from here, and only here

from heedful.assets import asset_folder
from heedful.errors import HeedfulError

onnxruntime.disable_telemetry_events()  # older Windows builds ignore the variable


def start_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def load_network(name: str, models: Path | None, input_name: str) -> onnxruntime.InferenceSession:
    path = (models or asset_folder("models")) / f"{name}.onnx"
    if not path.is_file():
        remedy = "Check the models folder that you gave." if models else "Install Heedful again."
        raise HeedfulError(f"The {name} model is missing: there is no {path}. {remedy}")
    try:
        session = start_session(path.read_bytes())
    except Exception as error:  # the runtime's errors share no base class
        raise HeedfulError(f"The {name} model {path} cannot be loaded: {error}") from error
    if [each.name for each in session.get_inputs()] != [input_name]:
        raise HeedfulError(f"{path} is not a {name} model: its one input should be named '{input_name}'.")
    return session
