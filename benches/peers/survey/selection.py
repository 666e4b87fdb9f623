"""The peers of searches, ensembles, intervals, derivatives and scores."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from row import Job, Peer
from running import forward, random

sys.path.append(str(Path(__file__).parents[1]))


def grid_search(shape: Callable[[int], tuple[int, str]]) -> Peer:
    """The usual way, and a smaller search than ours: three sizes by two penalties, on five folds."""

    def prepare(size: int) -> Job:
        from compare import workload
        from sklearn.model_selection import GridSearchCV
        from sklearn.neural_network import MLPRegressor

        warnings.simplefilter("ignore")
        x, t = workload(*shape(size))
        grid = {"hidden_layer_sizes": [(5,), (10,), (18, 12)], "alpha": [1e-3, 1e-1]}
        return lambda: GridSearchCV(MLPRegressor(activation="tanh", solver="lbfgs", random_state=0), grid).fit(x, t)

    return Peer("scikit-learn, a grid of 6", prepare)


def size_search(samples: int) -> Job:
    """The same trainings, with no scoring and no intervals."""
    import dense_lm
    import numpy as np
    from compare import workload

    x, t = workload(samples, "7-1")
    fits = [(units, samples * 4 // 5) for units in [4, 8, 16] for _ in range(5)] + [(16, samples)]
    start = partial(dense_lm.initial_layers, rng=np.random.default_rng(1))
    return lambda: [list(dense_lm.train(start([7, units, 1]), x[:n], t[:n], 10, mu=0.1)) for units, n in fits]


def ensemble(with_interval: bool, samples: int) -> Job:
    import numpy as np

    members, x = [forward(7, 17, 2) for _ in range(10)], random(samples, 7)

    def run() -> Any:
        outputs = np.array([net(x) for net in members])
        y = outputs.mean(axis=0)
        if not with_interval:
            return y
        half = 2.0 * np.sqrt(0.1 + outputs.var(axis=0, ddof=1))
        return y, y - half, y + half

    return run


def jacobian(inputs: int, units: int, outputs: int, samples: int) -> Job:
    """The formula for one hidden layer, as one matrix product."""
    import numpy as np

    w, b, v, x = random(inputs, units), random(units), random(units, outputs), random(samples, inputs)
    return lambda: (1 - np.tanh(x @ w + b) ** 2) @ np.einsum("ho,ih->hoi", v, w).reshape(units, -1)


def importance(inputs: int) -> Job:
    import numpy as np

    net, x = forward(inputs, 8, 2), random(4000, inputs)

    def run() -> None:
        y, others = net(x), np.random.default_rng(0).permutation(x)
        for j in range(inputs):
            own, x[:, j] = x[:, j].copy(), others[:, j]
            ((net(x) - y) ** 2).mean(axis=0)
            x[:, j] = own

    return run


def classified(samples: int) -> tuple[Any, Any]:
    import numpy as np

    return np.eye(4)[np.random.default_rng(1).integers(4, size=samples)], random(samples, 4)


def confusion(samples: int) -> Job:
    import numpy as np

    t, y = classified(samples)
    return lambda: np.bincount(4 * t.argmax(axis=1) + y.argmax(axis=1), minlength=16)


def roc(samples: int) -> Job:
    from sklearn.metrics import roc_curve

    t, y = classified(samples)
    return lambda: [roc_curve(t[:, j], y[:, j], drop_intermediate=False) for j in range(4)]


def few_lags(steps: int) -> Job:
    a, b = random(2, steps)
    return lambda: [(a[lag:] @ b[: steps - lag], b[lag:] @ a[: steps - lag]) for lag in range(41)]


def every_lag(steps: int) -> Job:
    from scipy.signal import correlate

    a, b = random(2, steps)
    return lambda: correlate(a, b)


def numpy(prepare: Callable[[int], Job]) -> Peer:
    return Peer("NumPy", prepare, environment="openblas")


PEERS = {
    "`autofit`, 3 inputs: samples": grid_search(lambda samples: (samples, "3-1")),
    "`autofit`, 80 samples: inputs": grid_search(lambda inputs: (80, f"{inputs}-1")),
    "`autofit`, 80 samples of 2 inputs: outputs": grid_search(lambda outputs: (80, f"2-{outputs}")),
    "`Search::among` 4, 8 and 16 units, 5 folds, 10 epochs, 7 inputs: samples": Peer(
        "NumPy LM", size_search, environment="openblas"
    ),
    "`Ensemble::sim`, 10 of 7-17-2: samples": numpy(partial(ensemble, False)),
    "`interval`, 10 of 7-17-2: samples": numpy(partial(ensemble, True)),
    "`jacobian`, 7-17-2: samples": numpy(partial(jacobian, 7, 17, 2)),
    "`jacobian`, 500-8-40: samples": numpy(partial(jacobian, 500, 8, 40)),
    "`importance`, 4000 samples, n-8-2: inputs": numpy(importance),
    "`confusion`, 4 classes: samples": numpy(confusion),
    "`roc`, 4 classes: samples": Peer("scikit-learn", roc),
    "`nncorr`, lags to 40: steps": numpy(few_lags),
    "`nncorr`, every lag: steps": Peer("SciPy", every_lag),
}
