"""Times the networks of benches/deep.rs beside PyTorch and ONNX Runtime, for the table of docs/images.md.

DIR/mkl/bin/pip install onnxruntime
DIR/mkl/bin/python benches/peers/deep.py [--ours EXECUTABLE] [NETWORK...]
"""

import argparse
import json
import subprocess
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import nn
from torch_jobs import Job, fastest, prediction, seconds, training

BATCH = 128
ROUNDS = 3


def translate(saved: list[Any]) -> tuple[list[nn.Module], list[int]]:
    """PyTorch's layers and the size of a sample, from the layers of a model file."""
    (first,) = saved[0].values()
    size = (
        [first["size"][i] for i in (2, 0, 1)]
        if "size" in first
        else [first["features"]]
    )
    layers: list[nn.Module] = []
    for layer in saved[1:]:
        match layer:
            case {"convolution": {"filters": filters, "window": window}}:
                padding = window["padding"]["sides"][0]
                layers.append(
                    nn.LazyConv2d(filters, window["size"], window["stride"], padding)
                )
            case {"average_pooling": window}:
                layers.append(nn.AvgPool2d(window["size"], window["stride"]))
            case {"max_pooling": window}:
                layers.append(nn.MaxPool2d(window["size"], window["stride"]))
            case {"fully_connected": {"outputs": outputs}}:
                flat = len(size) == 1 or any(
                    isinstance(earlier, nn.Flatten) for earlier in layers
                )
                layers += [nn.Flatten()] * (not flat) + [nn.LazyLinear(outputs)]
            case name:
                plain = {
                    "batch_normalization": nn.LazyBatchNorm2d(),
                    "relu": nn.ReLU(inplace=True),
                    "tanh": nn.Tanh(),
                }
                layers.append(plain[name])
    return layers, size


def runtime(path: str, threads: int, samples: int) -> Job:
    """ONNX Runtime on our export, in its fastest size of batch."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"]
    )
    x = np.random.default_rng(0).random(
        [samples, *session.get_inputs()[0].shape[1:]], np.float32
    )

    def run(batch: int, count: int) -> object:
        return [
            session.run(None, {"x": x[start : start + batch]})
            for start in range(0, count, batch)
        ]

    return fastest(
        [partial(run, batch) for batch in {min(n, samples) for n in (1, 16, BATCH)}],
        samples,
        BATCH,
    )


def measure(ours: dict[str, Any]) -> list[float]:
    """Seconds for each sample, in the order of the table."""
    torch.set_num_threads(ours["threads"])
    model, samples = translate(ours["model"]["layers"]), ours["samples"]
    sgdm = partial(torch.optim.SGD, lr=1e-5, momentum=0.9, weight_decay=1e-4)
    times = [ours["train"], seconds(training(*model, samples, BATCH, sgdm)) / samples]
    for task, count, repeats in ("predict", samples, 2), ("one", 1, 50):
        times += [ours[task], seconds(prediction(*model, count), repeats) / count]
        times.append(
            seconds(runtime(ours["onnx"], ours["threads"], count), repeats) / count
        )
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ours", help="the benchmark, if it is already built")
    parser.add_argument("networks", nargs="*")
    arguments = parser.parse_args()
    command = (
        [arguments.ours]
        if arguments.ours
        else ["cargo", "bench", "--quiet", "--bench", "deep", "--"]
    )
    # On a shared machine the speed drifts, so each side counts at its best.
    rounds = defaultdict(list)
    for _ in range(ROUNDS):
        for ours in map(
            json.loads,
            subprocess.check_output(command + arguments.networks).splitlines(),
        ):
            rounds[ours["network"], ours["threads"]].append(measure(ours))
    print(
        "| Network | Threads | Training | PyTorch | Prediction | PyTorch | ORT | One sample | PyTorch | ORT |"
    )
    print("|---" * 10 + "|")
    for name, times in rounds.items():
        cells = list(name)
        for own, *theirs in np.split(np.min(times, axis=0), [2, 5]):
            cells += [
                f"{float(f'{1e6 * own:.3g}'):g}",
                *(f"{time / own:.1f}×" for time in theirs),
            ]
        print("|", " | ".join(map(str, cells)), "|")


if __name__ == "__main__":
    main()
