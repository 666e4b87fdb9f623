"""Compares the errors of Adam with PyTorch's, and the default classifier with scikit-learn.

    python benches/peers/first_order.py peaks|classes [PROGRAM]

PROGRAM is benches/first_order.rs, already built. Without it, cargo builds and runs that.
"""

import json
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from torch import nn

ROOT = Path(__file__).parents[2]


def peaks_errors(seed: int) -> tuple[float, float]:
    """The last and the lowest error of the published recipe."""
    points = torch.cartesian_prod(torch.linspace(-3, 3, 30), torch.linspace(-3, 3, 40))
    x, y = points.split(1, dim=1)
    t = 3 * (1 - x) ** 2 * (-(x**2) - (y + 1) ** 2).exp() - (-((x + 1) ** 2) - y**2).exp() / 3
    t -= 10 * (x / 5 - x**3 - y**5) * (-(x**2) - y**2).exp()
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(2, 20), nn.ReLU(), nn.Linear(20, 5), nn.ReLU(), nn.Linear(5, 1))
    for name, weights in model.named_parameters():
        (nn.init.zeros_ if name.endswith("bias") else nn.init.xavier_uniform_)(weights)
    adam, errors = torch.optim.Adam(model.parameters(), 0.08, fused=True), []
    for _ in range(2002):
        adam.zero_grad()
        loss = nn.functional.mse_loss(model(points), t)
        loss.backward()
        adam.step()
        errors.append(loss.item())
    return errors[-1], min(errors)


def peaks(ours: list[list[float]]) -> None:
    last, lowest, lm = np.median(ours, axis=0)
    their_last, their_lowest = np.median([peaks_errors(seed + 1) for seed in range(len(ours))], axis=0)
    print("| Median MSE | Ours | PyTorch |\n|---|---|---|")
    print(f"| ReLU and Adam, last epoch | {last:.3f} | {their_last:.3f} |")
    print(f"| ReLU and Adam, best epoch | {lowest:.3f} | {their_lowest:.3f} |")
    print(f"| tanh and `trainlm` | {lm:.1e} | |")


def mlp_classifier(table: np.ndarray, split: str, trained_on: list[str], seed: int) -> tuple[float, float]:
    """Test accuracy and seconds. `split` has 1, 2 or 3 for each training, validation or test sample."""
    sets, start = np.array(list(split)), time.perf_counter()
    train, test = table[np.isin(sets, trained_on)], table[sets == "3"]
    model = make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)).fit(train[:, :-1], train[:, -1])
    seconds = time.perf_counter() - start
    return model.score(test[:, :-1], test[:, -1]), seconds


def classes(ours: dict[str, list[Any]]) -> None:
    """On our splits. scikit-learn needs no validation samples, so it is run without and with them."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    print("| Median (mean), time | Ours | scikit-learn, 70% | scikit-learn, 85% |\n" + "|---" * 4 + "|")
    for name, runs in ours.items():
        table = np.loadtxt(ROOT / "datasets" / f"{name}.csv", delimiter=",", skiprows=1)
        sides = [[run[1:] for run in runs]]
        for sets in ["1"], ["1", "2"]:
            sides.append([mlp_classifier(table, run[0], sets, seed) for seed, run in enumerate(runs, 1)])
        figures = np.array(sides).transpose(0, 2, 1)
        cells = [f"{np.median(a):.1%} ({a.mean():.1%}), {1e3 * np.median(s):.3g} ms" for a, s in figures]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    modes: dict[str, Callable[[Any], None]] = {"peaks": peaks, "classes": classes}
    if len(sys.argv) < 2 or sys.argv[1] not in modes:
        sys.exit(__doc__)
    program = sys.argv[2:] or ["cargo", "bench", "--quiet", "--bench", "first_order", "--"]
    torch.set_num_threads(1)
    with threadpool_limits(1):
        modes[sys.argv[1]](json.loads(subprocess.check_output([*program, f"--{sys.argv[1]}"])))
