"""Whole runs of `shallownet`, beside Python doing the same job with its imports already made."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import reading
from row import Command, Job, Peer
from running import forward, random

ROWS, WEIGHTS = (100, 30_000, 300_000), (500, 50_000, 500_000)
FIT = "fit {}-plain.csv --target x10 --hidden 9 --epochs 3 --seed 1 --out model.json"
IMPORT = "import {}-function.m --out model.json"


def command(sizes: tuple[int, int, int], line: str, before: str = "") -> Command:
    def prepare(program: str, size: int) -> list[str]:
        if before:
            subprocess.run([program, *before.format(size).split()], check=True, capture_output=True)
        return line.format(size).split()

    return Command(sizes, prepare)


def on_table(work: Callable[[Any, Any], object]) -> Peer:
    return reading.peer("Polars, NumPy", "plain.csv", reading.write_plain, lambda path: work(*reading.read_csv(path)))


def fit(x: Any, t: Any) -> None:
    import dense_lm
    import numpy as np

    layers, rows = dense_lm.initial_layers([10, 9, 1], np.random.default_rng(1)), int(0.7 * len(x))
    for trained, _ in dense_lm.train(layers, x[:rows] / 50, t[:rows, None] / 50, 3, mu=0.1):
        dense_lm.forward(trained, x[rows:] / 50)


def predict(x: Any, _: Any) -> None:
    import polars as pl

    pl.from_numpy(forward(10, 9, 1)(x)).with_row_index().write_csv("peer.csv")


def test(x: Any, t: Any) -> float:
    return ((forward(10, 9, 1)(x)[:, 0] - t) ** 2).mean()


def convert(path: str) -> None:
    Path("peer.json").write_text(json.dumps([matrix.tolist() for matrix in reading.read_numbers(path)]))


def on_model(work: Callable[[Any], object]) -> Peer:
    def prepare(weights: int) -> Job:
        reading.write_function(f"{weights}-function.m", weights)
        Path("peer.json").write_text(json.dumps(random(weights).tolist()))
        return lambda: work(json.loads(Path("peer.json").read_text()))

    return Peer("Python's `json`", prepare, environment="openblas")


RUNS = {
    "`shallownet fit`, 3 epochs, 10-9-1: rows": (command(ROWS, FIT), on_table(fit)),
    "`shallownet predict`, 10-9-1: rows": (
        command(ROWS, "predict model.json {}-plain.csv --out y.csv", FIT),
        on_table(predict),
    ),
    "`shallownet test`, 10-9-1: rows": (command(ROWS, "test model.json {}-plain.csv", FIT), on_table(test)),
    "`shallownet import`, 97-n-2: weights": (
        command(WEIGHTS, IMPORT),
        reading.peer("NumPy, `json`", "function.m", reading.write_function, convert),
    ),
    "`shallownet view`, 97-n-2: weights": (command(WEIGHTS, "view model.json", IMPORT), on_model(len)),
    "`shallownet export --to c`, 97-n-2: weights": (
        command(WEIGHTS, "export model.json --to c --out model.c", IMPORT),
        on_model(lambda weights: Path("peer.c").write_text(json.dumps(weights))),
    ),
}
COMMANDS = {name: ours for name, (ours, _) in RUNS.items()}
PEERS = {name: theirs for name, (_, theirs) in RUNS.items()}
