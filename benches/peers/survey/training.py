"""The peers of the trainers and the kinds of network."""

import contextlib
import io
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from row import Job, Peer

sys.path.append(str(Path(__file__).parents[1]))
EPOCHS = 3


def textbook_lm(shape: str, largest: float = float("inf"), history: int = 0) -> Peer:
    def prepare(samples: int) -> Job:
        import dense_lm
        import numpy as np
        from compare import workload

        x, t = workload(samples - history, shape)
        first = dense_lm.initial_layers([int(size) for size in shape.split("-")], np.random.default_rng(1))
        return lambda: list(dense_lm.train(first, x, t, EPOCHS, mu=0.1))

    return Peer("NumPy LM", prepare, EPOCHS, largest, "openblas")


def layers(sizes: list[int], transfer: str = "Tanh") -> Any:
    from torch import nn

    parts = [part for a, b in pairwise(sizes) for part in (nn.Linear(a, b), getattr(nn, transfer)())]
    return nn.Sequential(*parts[:-1])


def gradients(count: int, sizes: list[int], classes: bool = False) -> Peer:
    """The least that an epoch needs, in double precision, with no update."""

    def prepare(samples: int) -> Job:
        import torch

        model, x = layers(sizes).double(), torch.randn(samples, sizes[0]).double()
        t = torch.randint(sizes[-1], (samples,)) if classes else torch.randn(samples, sizes[-1]).double()
        loss = torch.nn.functional.cross_entropy if classes else torch.nn.functional.mse_loss
        return lambda: torch.autograd.grad(loss(model(x), t), list(model.parameters()))

    return Peer(f"PyTorch, {count} gradient{'s' * (count > 1)}", prepare, 1 / count)


def adam_epoch(sizes: list[int], batch: int, samples: int, transfer: str = "Tanh") -> Job:
    """In single precision, with no shuffling and no error on the whole set."""
    import torch

    model = layers(sizes, transfer)
    adam = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    batches = list(zip(*(torch.randn(samples, width).split(batch) for width in (sizes[0], sizes[-1]))))

    def epoch() -> None:
        for x, t in batches:
            adam.zero_grad()
            torch.nn.functional.mse_loss(model(x), t).backward()
            adam.step()

    return epoch


def pyrenn_lm(sizes: list[int], largest: int, **delays: list[int]) -> Peer:
    def prepare(steps: int) -> Job:
        import numpy as np
        import pyrenn

        u = np.random.default_rng(0).uniform(-1, 1, steps)
        y = np.tanh(u + np.roll(u, 1) * np.roll(u, 2))

        def epoch() -> None:
            with contextlib.redirect_stdout(io.StringIO()):
                pyrenn.train_LM(u, y, pyrenn.CreateNN(sizes, **delays), k_max=EPOCHS, E_stop=0)

        return epoch

    return Peer("pyrenn", prepare, EPOCHS, largest)


def rnn_gradient(steps: int) -> Job:
    import torch

    rnn, output = torch.nn.RNN(1, 40).double(), torch.nn.Linear(40, 1).double()
    u, weights = torch.randn(steps, 1).double(), [*rnn.parameters(), *output.parameters()]
    return lambda: torch.autograd.grad(torch.nn.functional.mse_loss(output(rnn(u)[0]), u), weights)


PEERS = {
    "`trainlm` epoch, 7-17-2: samples": textbook_lm("7-17-2"),
    "`trainbr` epoch, 7-17-2: samples": textbook_lm("7-17-2"),
    "`trainscg` epoch, 13-20-1: samples": gradients(2, [13, 20, 1]),
    "`trainadam` epoch, full batch, 2-20-5-1, `Poslin`: samples": Peer(
        "PyTorch, f32", lambda samples: adam_epoch([2, 20, 5, 1], samples, samples, "ReLU")
    ),
    "`trainlm` epoch, 13-20-1: samples": textbook_lm("13-20-1", largest=200_000),
    **{
        f"`train{name}` epoch, 7-17-2: samples": gradients(1, [7, 17, 2])
        for name in ["rp", "bfg", "lbfgs", "cgb", "gdx"]
    },
    "`trainadam` epoch, 7-17-2: samples": Peer("PyTorch, f32", partial(adam_epoch, [7, 17, 2], 32)),
    **{
        f"`trainlm` epoch, {shape}: samples": textbook_lm(shape)
        for shape in ["1-40-1", "500-3-1", "6-12-40", "4-9-9-9-9-1"]
    },
    # The chain with the nearest number of weights: 264 against 257.
    "`cascadeforwardnet` epoch, 7-9-9-2: samples": textbook_lm("7-12-12-2"),
    "`trainlm` epoch on a strided view, 7-17-2: samples": textbook_lm("7-17-2"),
    "`patternnet` epoch, 20-30-6: samples": gradients(2, [20, 30, 6], classes=True),
    "`trainadam` epoch, 2048 samples in batches of 256, 9-n-n-1: units": Peer(
        "PyTorch, f32", lambda units: adam_epoch([9, units, units, 1], 256, 2048)
    ),
    "`narxnet` epoch, open, delays 1:3, 9 units: steps": textbook_lm("6-9-1", history=3),
    "`timedelaynet` epoch, 200 delays, 4 units: steps": textbook_lm("200-4-1", history=200),
    "`narxnet` epoch, closed, delays 1:3, 9 units: steps": pyrenn_lm([1, 9, 1], 3000, dIn=[1, 2, 3], dOut=[1, 2, 3]),
    "`narxnet` epoch, closed, 200 delays, 3 units: steps": pyrenn_lm([1, 3, 1], 500, dIn=[1], dOut=[*range(1, 201)]),
    "`elmannet` epoch, delays 1:2, 10 units: steps": pyrenn_lm([1, 10, 1], 100, dIntern=[1, 2]),
    "`layrecnet` epoch, delay 1, 7 and 7 units: steps": pyrenn_lm([1, 7, 7, 1], 300, dIntern=[1]),
    "`elmannet` epoch, `trainscg`, 40 units: steps": Peer("PyTorch, 2 gradients", rnn_gradient, 1 / 2),
}
