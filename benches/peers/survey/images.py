"""The peers of the convolutional networks."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from row import Job, Peer
from running import load, save

sys.path.append(str(Path(__file__).resolve().parents[1]))

# The layers, and the size of a sample.
Model = tuple[list[Any], list[int]]


def convolutional(pixels: int) -> Model:
    from torch import nn

    side, relu = math.isqrt(pixels), nn.ReLU(inplace=True)
    layers = [nn.Conv2d(3, 16, 5, padding=2), nn.BatchNorm2d(16), relu, nn.MaxPool2d(2)]
    layers += [
        nn.Conv2d(16, 40, 3, padding=1),
        relu,
        nn.Conv2d(40, 56, 3, 2),
        relu,
        nn.AvgPool2d(3),
    ]
    return [*layers, nn.Flatten(), nn.LazyLinear(3)], [3, side, side]


def dense() -> Model:
    from torch import nn

    relu = nn.ReLU(inplace=True)
    return [nn.Linear(300, 200), relu, nn.Linear(200, 90), relu, nn.Linear(90, 3)], [
        300
    ]


def epoch(case: Callable[[int], tuple[Model, int, int]]) -> Peer:
    """`case` gives the model, the samples and the size of a batch."""

    def prepare(size: int) -> Job:
        import torch
        from torch_jobs import training

        model, samples, batch = case(size)
        return training(
            *model,
            samples,
            batch,
            lambda weights: torch.optim.Adam(weights, fused=True),
        )

    return Peer("PyTorch", prepare)


def predicting(case: Callable[[int], tuple[Model, int]]) -> Peer:
    def prepare(size: int) -> Job:
        from torch_jobs import prediction

        model, samples = case(size)
        return prediction(*model, samples)

    return Peer("PyTorch", prepare)


PEERS = {
    "`trainnet`, an epoch, 40 × 40 × 3: images": epoch(
        lambda n: (convolutional(1600), n, 100)
    ),
    "`trainnet`, an epoch of 600 such images: in a batch": epoch(
        lambda n: (convolutional(1600), 600, n)
    ),
    "`trainnet`, an epoch, 24 images in 4 batches: pixels": epoch(
        lambda n: (convolutional(n), 24, 6)
    ),
    "`trainnet`, an epoch, 300-200-90-3: samples": epoch(lambda n: (dense(), n, 100)),
    "`minibatchpredict`, 40 × 40 × 3: images": predicting(
        lambda n: (convolutional(1600), n)
    ),
    "`minibatchpredict`, 300-200-90-3: samples": predicting(lambda n: (dense(), n)),
    "`predict`, one image: pixels": predicting(lambda n: (convolutional(n), 1)),
    "`DeepNetwork::save`: weights": Peer("Python's `json`", save),
    "`DeepNetwork::load`: weights": Peer("Python's `json`", load),
}
