"""Train one part, on one core or a GPU. Run it again to resume; a new run can start from the shipped weights."""

import argparse
import signal
import threading
import time
from collections import defaultdict
from pathlib import Path

import cv2
import onnx
import torch

from .batches import Feed
from .optimiser import Optimiser
from .parts import PARTS

SHIPPED = Path(__file__).parent.parent
WARM_UP, COOL_DOWN = 0.01, 0.6  # shares of the run
SAVE_SECONDS = 60


def shipped_weights(part: str) -> dict[str, torch.Tensor]:
    unquantised = SHIPPED / "float" / PARTS[part].file
    tensors = onnx.load(unquantised if unquantised.exists() else SHIPPED / PARTS[part].file).graph.initializer
    return {
        tensor.name.removeprefix(f"{part}."): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in tensors
        if tensor.name.startswith(f"{part}.")
    }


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
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--batch", type=int, help="samples a step; a GPU wants several times the default")
    parser.add_argument("--workers", type=int, default=0, help="processes that make samples")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    cv2.setNumThreads(1)
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())

    part = PARTS[args.part]
    size = args.batch or part.batch_size
    batches = part.batches(Feed(args.data / "prepared", size, args.device, args.workers, args.compile))
    network = part.network().to(args.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    checkpoint, seen = args.run / f"{args.part}.pt", 0
    args.run.mkdir(parents=True, exist_ok=True)
    if checkpoint.exists():
        saved = torch.load(checkpoint, args.device)
        network.load_state_dict(saved["network"])
        optimiser.restore(saved["optimiser"])
        seen = saved["seen"]
    elif args.from_shipped:
        network.load_state_dict(shipped_weights(args.part))

    forward = torch.compile(network) if args.compile else network
    history, saved_at = defaultdict(list), time.monotonic()
    while seen < args.samples and not stopping.is_set():
        progress = seen / args.samples
        batch = next(batches)
        with torch.autocast(args.device, torch.bfloat16, enabled=args.bfloat16):
            outputs = forward(batch["pixels"][:, None])
        losses = network.losses(outputs, batch)
        torch.autograd.backward(list(losses.values()))
        optimiser.step(args.rate * min((progress + 1e-4) / WARM_UP, 1, (1 - progress) / COOL_DOWN))
        seen += size
        for name, loss in losses.items():
            history[name].append(loss.detach())
        if time.monotonic() - saved_at > SAVE_SECONDS or seen >= args.samples or stopping.is_set():
            partial = checkpoint.with_suffix(".partial")
            torch.save({"network": network.state_dict(), "optimiser": optimiser.state(), "seen": seen}, partial)
            partial.replace(checkpoint)
            print(seen, *(f"{name} {torch.stack(values).mean():.4f}" for name, values in history.items()), flush=True)
            history.clear()
            saved_at = time.monotonic()


if __name__ == "__main__":
    main()
