"""What the survey's modules declare: a peer for each row, and the rows that run the command line."""

import time
from collections.abc import Callable
from dataclasses import dataclass

Job = Callable[[], object]


@dataclass
class Peer:
    """The fastest other way that we know to do a row's job, or its arithmetic limit."""

    name: str
    # Makes the job for a size. It runs before ours, in the same folder, so it may write files for both.
    # It imports what it needs itself, since the two environments hold different packages.
    prepare: Callable[[int], Job]
    # The units of work in one call of the job, such as epochs.
    units: float = 1
    # Larger sizes would take too long, and are prepared but not timed.
    largest: float = float("inf")
    # The environment from `setup` in which it is faster: "mkl" or "openblas".
    environment: str = "mkl"


@dataclass
class Command:
    """A row that times whole runs of `shallownet`."""

    sizes: tuple[int, int, int]
    # From the program's path and a size, writes the files and returns the arguments.
    prepare: Callable[[str, int], list[str]]


def best_seconds(job: Job, budget: float = 0.15) -> float:
    """The shortest time over runs that fill `budget` seconds."""
    best, deadline = float("inf"), time.perf_counter() + budget
    while (start := time.perf_counter()) < deadline:
        job()
        best = min(best, time.perf_counter() - start)
    return best
