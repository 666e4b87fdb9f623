"""Times every feature beside its peer, on one thread, and prints the table of docs/performance.md.

    benches/peers/setup DIR
    python benches/peers/survey/main.py DIR [WORD...]

With words, it runs the rows whose name holds one. SURVEY and SHALLOWNET may name the benchmark and
the command, already built.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from row import Command, Peer, best_seconds

HERE = Path(__file__).resolve().parent
MODULES = [importlib.import_module(path.stem) for path in sorted(HERE.glob("*.py")) if path.stem != "main"]
PEERS: dict[str, Peer] = {name: peer for m in MODULES for name, peer in getattr(m, "PEERS", {}).items()}
COMMANDS: dict[str, Command] = {name: row for m in MODULES for name, row in getattr(m, "COMMANDS", {}).items()}
# OpenBLAS is left to detect the processor for itself.
ONE_THREAD = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")} | {
    f"{library}_NUM_THREADS": "1" for library in ["OMP", "MKL", "OPENBLAS", "RAYON"]
}


def built(variable: str, name: str) -> str:
    if variable in os.environ:
        return str(Path(os.environ[variable]).resolve())
    build = ["cargo", "build", "--release", "--workspace", "--bins", "--bench", "survey", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(build, cwd=HERE).splitlines())
    return next(m["executable"] for m in messages if m.get("executable") and m["target"]["name"] == name)


def output(*command: object, **variables: str) -> list[list[str]]:
    text = subprocess.check_output([str(word) for word in command], env=ONE_THREAD | variables, text=True)
    return [line.split("\t") for line in text.splitlines()]


def time_row(survey: str, name: str, *flags: str, **variables: str) -> list[tuple[float, float]]:
    """Seconds, and the most bytes on the heap, for each size."""
    lines = output(survey, name, *flags, **variables)
    return [(float(time.split()[0]), float(memory.split()[0])) for own, _, time, memory in lines if own == name]


def time_peer(name: str, *sizes: str) -> None:
    peer = PEERS[name]
    for size in map(int, sizes):
        job = peer.prepare(size)
        if size == int(sizes[0]):
            job()  # Libraries set themselves up in their first call.
        print(best_seconds(job) / peer.units if size <= peer.largest else "nan")


def time_command(command: list[str]) -> tuple[float, float]:
    """Seconds, and the most bytes that were resident."""
    usages = []

    def run() -> None:
        process = subprocess.Popen(command, env=ONE_THREAD, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        usages.append(usage)

    return best_seconds(run), usages[-1].ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def scaled(value: float, units: dict[str, float]) -> str:
    unit, scale = next((pair for pair in units.items() if value >= 0.995 * pair[1]), list(units.items())[-1])
    return f"{float(f'{value / scale:.2g}'):g}{unit}"


def cell(ours: float, theirs: float) -> str:
    time = scaled(ours, {" s": 1, " ms": 1e-3, " µs": 1e-6, " ns": 1e-9})
    return f"{time} ({float(f'{theirs / ours:.2g}'):,g}×)" if theirs > 0 else time


def main(folder: str, *words: str) -> None:
    environments, survey = Path(folder).resolve(), built("SURVEY", "survey")
    program = built("SHALLOWNET", "shallownet")
    rows = defaultdict(list)
    for name, size in output(survey, "--list", *words):
        rows[name].append(int(size))
    rows |= {name: list(row.sizes) for name, row in COMMANDS.items() if any(w in name for w in words or [""])}

    print("| Feature | Sizes | Small | Large | Ten times | Memory | AVX2 | Peer |\n" + "|---" * 8 + "|")
    for name, sizes in rows.items():
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            theirs, peer, avx2 = [0.0] * len(sizes), PEERS.get(name), ""
            if peer:
                python = environments / peer.environment / "bin" / "python"
                theirs = [float(line[0]) for line in output(python, HERE / "main.py", "--peer", name, *sizes)]
            if name in COMMANDS:
                ours = [time_command([program, *COMMANDS[name].prepare(program, size)]) for size in sizes]
            else:
                ours = time_row(survey, name)
                avx2 = f"{time_row(survey, name, '--large', SHALLOWNET_SIMD='avx2')[0][0] / ours[1][0]:.1f}"
            os.chdir(HERE)
        feature, counted = name.rsplit(": ", 1)
        counts = ", ".join(scaled(size, {"M": 1e6, "k": 1e3, "": 1}) for size in sizes)
        times = [cell(time, other) for (time, _), other in zip(ours, theirs)]
        memory = scaled(ours[-1][1], {" GB": 1e9, " MB": 1e6, " kB": 1e3, " B": 1})
        cells = [feature, f"{counts} {counted}", *times, memory, avx2, peer.name if peer else ""]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        time_peer(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
