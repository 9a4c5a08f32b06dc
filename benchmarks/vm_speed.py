"""The VM beside Godot 3's interpreter, on the scripts in `workloads/`.

Both run the same text, once as written and once with its types removed. Each function named
`time_*` is timed inside the script, so starting and compiling do not count. The two take turns,
the best time of each is kept, and their results must be equal.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.goals import judge
from benchmarks.peers import GODOT, GODOT_COMMAND
from benchmarks.processes import RUN
from benchmarks.scripts import WORKLOADS, timed_functions

CATEGORIES = ("calls", "arithmetic", "arrays", "dictionaries", "strings")
OUTSIDE_THE_MEAN = ("vectors", "objects")

_ANNOTATION = re.compile(r"(?:: | -> )(?:int|float|bool|String|Array|void)\b|:(?==)")
_DRIVER = """

func _init():
	for workload in {names}:
		for attempt in range(3):
			var started = {clock}.get_ticks_usec()
			var result = call("time_" + workload)
			print("timed ", workload, " ", {clock}.get_ticks_usec() - started, " ", result)
	quit()
"""


class Interpreter(NamedTuple):
    command: tuple[str, ...]
    clock: str
    """The singleton that has `get_ticks_usec`: the one difference between the two programs."""


OURS = Interpreter(tuple(RUN), "Time")
THEIRS = Interpreter((GODOT_COMMAND, "-s"), "OS")


def run(interpreter: Interpreter, source: str) -> list[tuple[str, float, str]]:
    """Return the name, the milliseconds and the result of each attempt at each workload."""
    names = timed_functions(source)
    program = "extends SceneTree\n" + source + _DRIVER.format(names=names, clock=interpreter.clock)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "workload.gd").write_text(program, encoding="utf-8")
        command = [*interpreter.command, "workload.gd"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    rows = re.findall(r"^timed (\w+) (\d+) (-?\d+)$", done.stdout, re.MULTILINE)
    if {name for name, _, _ in rows} != set(names):
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return [(name, int(microseconds) / 1000, result) for name, microseconds, result in rows]


def measure(
    source: str, interpreters: Sequence[Interpreter], rounds: int
) -> dict[str, dict[Interpreter, float]]:
    """Return the best time of each interpreter on each workload."""
    best: dict[str, dict[Interpreter, float]] = {}
    results: dict[str, str] = {}
    for interpreter in list(interpreters) * rounds:
        for name, elapsed, result in run(interpreter, source):
            if results.setdefault(name, result) != result:
                sys.exit(f"The results of {name} differ: {results[name]} and {result}.")
            times = best.setdefault(name, {})
            times[interpreter] = min(elapsed, times.get(interpreter, elapsed))
    return best


def report(typed: bool, interpreters: Sequence[Interpreter], rounds: int) -> None:
    kind, compared = "typed" if typed else "untyped", THEIRS in interpreters
    print(f"\n{kind:<28}{'ours, ms':>10}" + (f"{'Godot, ms':>11}{'ratio':>8}" if compared else ""))
    ratios: dict[str, list[float]] = {}
    for category in CATEGORIES + OUTSIDE_THE_MEAN:
        source = (WORKLOADS / f"{category}.gd").read_text(encoding="utf-8")
        best = measure(source if typed else _ANNOTATION.sub("", source), interpreters, rounds)
        for name, times in best.items():
            row = f"{category + ': ' + name:<28}{times[OURS]:>10.1f}"
            if compared:
                ratio = times[OURS] / times[THEIRS]
                ratios.setdefault(category, []).append(ratio)
                row += f"{times[THEIRS]:>11.1f}{ratio:>8.1f}"
            print(row, flush=True)
    if compared:
        means = {category: geometric_mean(each) for category, each in ratios.items()}
        five, others = (
            ", ".join(f"{category} {means[category]:.1f}" for category in group)
            for group in (CATEGORIES, OUTSIDE_THE_MEAN)
        )
        overall = geometric_mean(means[category] for category in CATEGORIES)
        judge(f"The VM, {kind}, as a geometric mean", overall, "times Godot 3", at_most=5)
        print(f"In the mean: {five}")
        print(f"Outside the mean: {others}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="turns that each interpreter takes")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    interpreters = [OURS, THEIRS] if GODOT.is_here() else [OURS]
    for typed in (True, False):
        report(typed, interpreters, rounds)


if __name__ == "__main__":
    main()
