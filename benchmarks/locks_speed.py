"""What tracking its locks costs a Python program, on the Python that runs this."""

from __future__ import annotations

import subprocess
import sys
from statistics import median
from typing import NamedTuple

from benchmarks.goals import UNMEASURABLE, judge, judge_flat
from benchmarks.processes import RUN, peak_megabytes
from benchmarks.scripts import PROGRAMS

PROGRAM = PROGRAMS / "locks.py"
ROUNDS = 7
TRACKED = [*RUN, "--python", sys.executable]


class Workload(NamedTuple):
    function: str
    title: str
    items: int
    goal: float | None = None


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


WORKLOADS = (
    Workload("queue_and_pool", "a queue that feeds a pool", 15_000, 1.1),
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
    print(f"Each is the median of {ROUNDS}.")
    commands = [sys.executable], TRACKED, [*TRACKED, "--no-track-locks"]
    for workload in (each for each in WORKLOADS if each.function in sys.argv or not sys.argv[1:]):
        rounds = [[measure(each, workload) for each in commands] for _ in range(ROUNDS)]
        plain, tracked, untracked = (
            Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)
        )
        print(f"{workload.title}: {plain.seconds / workload.items * 1e9:.0f} ns each, plain")
        goals = workload.goal, UNMEASURABLE if workload.goal else None
        for name, cost, goal in zip(("tracked", "off"), (tracked, untracked), goals, strict=True):
            added = (cost.cpu_seconds - plain.cpu_seconds) / workload.items * 1e9
            unit = f"times; CPU {cost.cpu_seconds / plain.cpu_seconds:.2f} times, {added:+.0f} ns"
            judge(f"  {workload.title}, {name}", cost.seconds / plain.seconds, unit, at_most=goal)
        words = [*TRACKED, str(PROGRAM), workload.function]
        short, long = (peak_megabytes([*words, str(workload.items * each)]) for each in (1, 10))
        judge_flat(f"  {workload.title}, in memory", short, long)


if __name__ == "__main__":
    main()
