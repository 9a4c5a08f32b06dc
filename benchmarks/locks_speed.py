"""What tracking its locks costs a Python program, on the Python that runs this."""

from __future__ import annotations

import platform
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.memory import peak_megabytes
from tests.support.debuggee import SCRIPTDBG

PROGRAM = Path(__file__).resolve().parent / "programs" / "locks.py"
ROUNDS = 7
RUN = [*SCRIPTDBG, "run", "--python", sys.executable]


class Workload(NamedTuple):
    function: str
    title: str
    items: int
    goal: str = ""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


WORKLOADS = (
    Workload("queue_and_pool", "a queue that feeds a pool", 15_000, " (goal: at most 1.1)"),
    Workload("pool_with_a_lock", "a pool whose empty tasks each take a lock", 25_000),
    Workload("bare_lock", "`with lock: pass`", 300_000),
    Workload("nested_locks", "`with outer, inner: pass`", 100_000),
    Workload("new_locks", "`threading.Lock()`", 100_000),
)


def measure(command: list[str], workload: Workload) -> Cost:
    words = [*command, str(PROGRAM), workload.function, str(workload.items)]
    output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    return Cost(*map(float, output.split()))


def main() -> None:
    build = "" if getattr(sys, "_is_gil_enabled", lambda: True)() else " with no GIL"
    print(f"Python {platform.python_version()}{build}, median of {ROUNDS}")
    commands = [sys.executable], RUN, [*RUN, "--no-track-locks"]
    for workload in (each for each in WORKLOADS if each.function in sys.argv or not sys.argv[1:]):
        rounds = [[measure(each, workload) for each in commands] for _ in range(ROUNDS)]
        plain, tracked, untracked = (
            Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)
        )
        print(f"  {workload.title}: {plain.seconds / workload.items * 1e9:.0f} ns each, plain")
        for name, cost, goal in ("tracked", tracked, workload.goal), ("off", untracked, ""):
            added = (cost.cpu_seconds - plain.cpu_seconds) / workload.items * 1e9
            print(
                f"    {name:<8}{cost.seconds / plain.seconds:6.2f} times{goal}; "
                f"CPU {cost.cpu_seconds / plain.cpu_seconds:.2f} times, {added:+.0f} ns"
            )
        words = [*RUN, str(PROGRAM), workload.function]
        short, long = (peak_megabytes([*words, str(workload.items * each)]) for each in (1, 10))
        print(f"    memory  {short:6.1f} MB, and {long:.1f} MB in a run ten times as long")


if __name__ == "__main__":
    main()
