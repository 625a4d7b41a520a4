"""Train one part on one core. Run it again to resume; a new run can start from the shipped weights."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch

from .face_network import Batch
from .face_samples import Sample
from .optimiser import Optimiser
from .parts import PARTS

SHIPPED = Path(__file__).parent.parent
WARM_UP, COOL_DOWN = 0.01, 0.6  # shares of the run
SAVE_SECONDS = 60


def shipped_weights(part: str) -> dict[str, torch.Tensor]:
    tensors = onnx.load(SHIPPED / PARTS[part].file).graph.initializer
    return {
        tensor.name.removeprefix(f"{part}."): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in tensors
        if tensor.name.startswith(f"{part}.")
    }


def next_batch(sample: Callable[[], Sample], size: int) -> Batch:
    samples = [sample() for _ in range(size)]
    return {key: torch.from_numpy(np.array([each[key] for each in samples], np.float32)) for key in samples[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--data", type=Path, required=True, help="the folder given to models.training.prepare")
    parser.add_argument("--run", type=Path, default=Path("runs"), help="the folder for checkpoints")
    parser.add_argument("--samples", type=float, required=True, help="the run's length, such as 5e6")
    parser.add_argument("--rate", type=float, default=0.004, help="the peak learning rate")
    parser.add_argument("--from-shipped", action="store_true")
    parser.add_argument("--bfloat16", action="store_true", help="faster where the CPU has AVX-512 BF16")
    parser.add_argument("--compile", action="store_true", help="faster, and needs a C++ compiler")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)

    part = PARTS[args.part]
    sample = part.samples(args.data / "prepared")
    network = part.network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    checkpoint, seen = args.run / f"{args.part}.pt", 0
    args.run.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.restore(saved["optimiser"])
        seen = saved["seen"]
    elif args.from_shipped:
        network.load_state_dict(shipped_weights(args.part))

    forward = torch.compile(network) if args.compile else network
    history, saved_at = defaultdict(list), time.monotonic()
    while seen < args.samples:
        progress = seen / args.samples
        batch = next_batch(sample, part.batch_size)
        with torch.autocast("cpu", enabled=args.bfloat16):
            outputs = forward(batch["pixels"][:, None])
        losses = network.losses(outputs, batch)
        torch.autograd.backward(list(losses.values()))
        optimiser.step(args.rate * min((progress + 1e-4) / WARM_UP, 1, (1 - progress) / COOL_DOWN))
        seen += part.batch_size
        for name, loss in losses.items():
            history[name].append(loss.item())
        if time.monotonic() - saved_at > SAVE_SECONDS or seen >= args.samples:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"network": network.state_dict(), "optimiser": optimiser.state(), "seen": seen}, partial)
            partial.replace(checkpoint)
            print(seen, *(f"{name} {np.mean(values):.4f}" for name, values in history.items()), flush=True)
            history.clear()
            saved_at = time.monotonic()


if __name__ == "__main__":
    main()
