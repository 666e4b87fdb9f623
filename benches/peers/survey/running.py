"""The peers of prediction, model files and the preparation of data."""

import json
import os
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

from row import Job, Peer


def random(*shape: int) -> Any:
    import numpy as np

    return np.random.default_rng(0).uniform(-1, 1, shape)


def forward(*sizes: int) -> Callable[[Any], Any]:
    """One tanh layer, with the scaling already folded into the weights."""
    import numpy as np

    (w, b), (v, c) = [(random(a, n), random(n)) for a, n in pairwise(sizes)]
    return lambda x: np.tanh(x @ w + b) @ v + c


def numpy(sizes: Callable[[int], tuple[int, ...]], inputs: Callable[[int], Any]) -> Peer:
    def prepare(size: int) -> Job:
        net, x = forward(*sizes(size)), inputs(size)
        return lambda: net(x)

    return Peer("NumPy", prepare, environment="openblas")


def free_run(steps: int) -> Job:
    net, u, y = forward(6, 9, 1), random(steps), random(steps)

    def run() -> None:
        taps = random(6)
        for k in range(3, steps):
            taps[:3], taps[3:] = u[k - 3 : k], y[k - 3 : k]
            y[k] = net(taps)[0]

    return run


def save(weights: int) -> Job:
    values = random(weights).tolist()

    def write() -> None:
        with open("peer.json", "w") as file:
            file.write(json.dumps(values))
            file.flush()
            os.fsync(file.fileno())

    return write


def load(weights: int) -> Job:
    save(weights)()
    return lambda: json.loads(Path("peer.json").read_text())


def scale(samples: int) -> Job:
    from sklearn.preprocessing import MinMaxScaler

    x = random(samples, 30)
    return lambda: MinMaxScaler((-1, 1)).fit_transform(x)


def principal_components(samples: int) -> Job:
    from sklearn.decomposition import PCA

    x = random(samples, 30)
    return lambda: PCA(svd_solver="covariance_eigh").fit_transform(x)


def permutation(samples: int) -> Job:
    import numpy as np

    return lambda: np.random.default_rng(1).permutation(samples)


ONE_SAMPLE = numpy(lambda units: (13, units, 1), lambda _: random(13))
PEERS = {
    "`sim`, 7-17-2: samples": numpy(lambda _: (7, 17, 2), lambda samples: random(samples, 7)),
    "`sim` on MATLAB's layout, 500-8-40: samples": numpy(lambda _: (500, 8, 40), lambda n: random(500, n).T),
    "`sim`, one sample, 13-n-1: units": ONE_SAMPLE,
    "`Predictor::predict`, 13-n-1: units": ONE_SAMPLE,
    "`Stepper::step`, NARX, 9 units: delays": numpy(lambda delays: (2 * delays, 9, 1), lambda n: random(2 * n)),
    "`sim_series`, closed NARX, delays 1:3, 9 units: steps": Peer("NumPy", free_run, largest=100_000),
    "`save`, 97-n-2: weights": Peer("Python's `json`", save),
    "`load`, 97-n-2: weights": Peer("Python's `json`", load),
    "`mapminmax`, fit and apply, 30 columns: samples": Peer("scikit-learn", scale),
    "`processpca`, fit and apply, 30 columns: samples": Peer("scikit-learn", principal_components),
    "`dividerand`: samples": Peer("NumPy's `permutation`", permutation),
}
