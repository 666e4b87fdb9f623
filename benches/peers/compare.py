"""Times shallownet beside its peers on the same data, and prints the first table of docs/performance.md.

    benches/peers/setup DIR
    DIR/mkl/bin/python benches/peers/compare.py DIR [WORKLOAD or SAMPLES:SIZES...]
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
# name: (samples, layer sizes from input to output, goal as a share of the targets' variance)
WORKLOADS = {
    "small": (176, "13-10-1", 0.02),
    "medium": (3000, "8-10-1", 0.2),
    "two-layer": (1200, "2-20-5-1", 0.004),
    "long": (20000, "13-20-1", 0.1),
    "wide": (20000, "20-50-1", 0.1),
    "multi-output": (5000, "10-25-6", 0.1),
    "few-samples": (200, "50-30-1", 0.0025),
}
ROUNDS = 3
ELMAN_STEPS = {"elman-100": 100, "elman-2000": 2000}


def workload(samples: int, shape: str) -> tuple[np.ndarray, np.ndarray]:
    """A smooth function with 5% noise; inputs and targets span [-1, 1]."""
    inputs, *_, outputs = map(int, shape.split("-"))
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (samples, inputs))
    t = np.sin(x @ rng.normal(size=(inputs, 12)) * 2.5 / np.sqrt(inputs)) @ rng.normal(size=(12, outputs))
    t += 0.05 * t.std(axis=0) * rng.normal(size=t.shape)
    return x, 2 * (t - t.min(axis=0)) / np.ptp(t, axis=0) - 1


def run(*command: object) -> dict:
    """The JSON that `command` prints. OpenBLAS is left to detect the processor for itself."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    env |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    return json.loads(subprocess.check_output([str(word) for word in command], env=env))


def ours(bench: str, *arguments: object) -> dict:
    return run("cargo", "bench", "--quiet", "--bench", bench, "--", "--file", *arguments)


def peers(folder: Path, blas: str, *arguments: object) -> dict:
    return run(folder / blas / "bin" / "python", HERE / "lm.py", *arguments)


def best_in_turn(*sides: Callable[[], dict]) -> list[dict]:
    """Each side's lowest figures over rounds, so that a spell of load on the machine hits neither alone."""
    rounds = [[side() for side in sides] for _ in range(ROUNDS)]
    return [{key: min(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds)]


def write(path: Path, x: np.ndarray, t: np.ndarray) -> None:
    np.savetxt(path, np.hstack([x, t]), "%.17g", ",", header="inputs, then targets")


def row(*cells: object) -> str:
    return "| " + " | ".join(f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in cells) + " |"


def compare_static(folder: Path, path: Path, name: str) -> str:
    samples, shape, share = WORKLOADS.get(name) or (int(name.split(":")[0]), name.split(":")[1], 0.1)
    x, t = workload(samples, shape)
    write(path, x, t)
    goal = share * t.var(axis=0).mean()
    others = peers(folder, "mkl", path, shape, 0, "numpy", "torch", *["pyrenn"] * (samples <= 3000))
    others["openblas"] = peers(folder, "openblas", path, shape, 0, "numpy")["numpy"]
    epoch = {peer: figures["epoch"] for peer, figures in others.items()}
    fastest = min(epoch, key=epoch.__getitem__)
    blas, peer = ("openblas", "numpy") if fastest == "openblas" else ("mkl", fastest)
    us, them = best_in_turn(
        lambda: ours("trainers", path, shape, goal), lambda: peers(folder, blas, path, shape, goal, peer)[peer]
    )
    epoch[fastest] = min(epoch[fastest], them["epoch"])
    return row(
        f"{samples}, {shape}",
        us["lm"],
        *(epoch.get(peer, "") for peer in ("numpy", "openblas", "torch", "pyrenn")),
        f"**{epoch[fastest] / us['lm']:.1f}×**",
        f"{them['to_goal'] / us['to_goal']:.1f}× at {100 * share:g}%",
        *(us[key] for key in ("lm_f64", "lm_2_threads", "lm_missing", "br")),
    )


def compare_elman(folder: Path, path: Path, name: str) -> str:
    x = np.random.default_rng(0).uniform(-1, 1, (ELMAN_STEPS[name], 1))
    write(path, x, np.tanh(x + np.roll(x, 1) * np.roll(x, 2)))
    both = best_in_turn(
        lambda: ours("series", path), lambda: peers(folder, "mkl", path, "1-10-1", 0, "pyrenn_elman")["pyrenn_elman"]
    )
    us, peer = both[0]["lm"], both[1]["epoch"]
    return row(f"{len(x)}, Elman", us, "", "", "", peer, f"**{peer / us:.0f}×**", *[""] * 5)


def main(folder: str, *names: str) -> None:
    others = ["NumPy, MKL", "NumPy, OpenBLAS", "PyTorch", "pyrenn"]
    variants = ["f64", "Two threads", "Missing targets", "`trainbr`"]
    print(row("Samples, layers", "Ours", *others, "Lead", "Lead to a goal", *variants), "|---" * 12 + "|", sep="\n")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or [*WORKLOADS, *ELMAN_STEPS]:
            compare = compare_elman if name in ELMAN_STEPS else compare_static
            print(compare(Path(folder), Path(scratch) / "workload.csv", name), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
