"""A training epoch and a prediction in PyTorch, each in the fastest of the ways that it offers.

It is spared shuffling and gathering its batches, and predicts with batch normalisation folded into
the convolutions. A `size` is that of one sample, with its channels first.
"""

import copy
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

Job = Callable[[], object]


def seconds(job: Job, repeats: int = 2) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def fastest(ways: Iterable[Callable[[int], object]], samples: int, trial: int) -> Job:
    """Each way runs on as many samples as it is told, and is tried on `trial` of them."""
    repeats = 2 if samples > 16 else 5
    return partial(
        min(ways, key=lambda way: seconds(partial(way, min(samples, trial)), repeats)),
        samples,
    )


def layouts(
    layers: list[Any], size: list[int], samples: int
) -> Iterator[tuple[Any, torch.Tensor]]:
    model: Any = nn.Sequential(*layers)
    model(torch.rand(2, *size))  # It settles the sizes of lazy layers.
    for layout in [torch.contiguous_format, torch.channels_last][: len(size)]:
        yield (
            copy.deepcopy(model).to(memory_format=layout),
            torch.rand(samples, *size).to(memory_format=layout),
        )


def training(
    layers: list[Any],
    size: list[int],
    samples: int,
    batch: int,
    rule: Callable[..., Any],
) -> Job:
    def way(model: Any, x: torch.Tensor) -> Callable[[int], None]:
        t, optimiser = (
            torch.rand(samples, model[-1].out_features),
            rule(model.parameters()),
        )

        def epoch(count: int) -> None:
            for inputs, targets in zip(x[:count].split(batch), t[:count].split(batch)):
                optimiser.zero_grad()
                nn.functional.mse_loss(model(inputs), targets).backward()
                optimiser.step()

        return epoch

    return fastest(
        (way(*pair) for pair in layouts(layers, size, samples)), samples, batch
    )


def prediction(layers: list[Any], size: list[int], samples: int) -> Job:
    @torch.inference_mode()
    def run(model: nn.Module, x: torch.Tensor, batch: int, count: int) -> object:
        return (
            model(x)
            if samples <= batch and count == samples
            else [model(part) for part in x[:count].split(batch)]
        )

    batches = {
        min(batch, samples)
        for batch in ([8, 32, 128] if len(size) > 1 else [128, 1024])
    }
    ways = [
        partial(run, folded(model), x, n)
        for model, x in layouts(layers, size, samples)
        for n in batches
    ]
    return fastest(ways, samples, max(batches))


def folded(model: nn.Sequential) -> nn.Sequential:
    layers: list[nn.Module] = []
    for layer in model.eval():
        if isinstance(layer, nn.BatchNorm2d) and isinstance(layers[-1], nn.Conv2d):
            layers[-1] = fuse_conv_bn_eval(layers[-1], layer)
        else:
            layers.append(layer)
    return nn.Sequential(*layers)
