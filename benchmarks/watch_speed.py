"""What a watchpoint costs code that does not touch its variable, and what a hit costs.

Times are of the CPU. GDScript's runs go side by side. Each of Python's is taken relative to a loop
that touches no attribute, and takes turns with it in the same process.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.goals import UNMEASURABLE, judge, judge_flat
from benchmarks.processes import RUN, peak_megabytes
from benchmarks.scripts import WORKLOADS, timed_functions
from benchmarks.side_by_side import run_together
from benchmarks.stopwatch import Times, paired_ratios, time_script
from scriptdbg.analysis.watching.log import CAPACITY
from scriptdbg.analysis.watching.watchpoints import Watchpoints
from scriptdbg.captures.registry import Captures
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.hooks import DebugHooks

GOAL = 1.2
ROUNDS = 5
HITS = 5000

_DRIVER = f"""
class Watched:
	var number := 0
	var container := []

func time_nodes() -> int:
	var node := Node2D.new()
	for i in 20000:
		node.rotation = node.position.x + i
	node.free()
	return 0

func time_hits() -> int:
	var watched := Watched.new()
	for i in {HITS}:
		watched.number = i
	return 0

func _init():
	var watched := Watched.new()
	for name in NAMES:
		print("start")
		call("time_" + name)
		print(name)
	quit()
"""
_FLOOD = """
extends SceneTree
var items := []
func flood(count: String) -> void:
	for i in int(count):
		items = [i]
"""
_PYTHON = f"""
import statistics, time

class Body:
    def __init__(self):
        self.watched = self.x = self.speed = 1
    def move(self):
        self.x = (self.x + self.speed) % 1000

class Other:
    def __init__(self):
        self.x = self.speed = 1
    def move(self):
        self.x = (self.x + self.speed) % 1000

def run(body):
    for _ in range(10_000):
        body.move()

def write(body):
    for n in range({HITS}):
        body.watched = n

def timed(work, body):
    began = time.process_time()
    work(body)
    return time.process_time() - began

def idle(x):
    for _ in range(10_000):
        x = (x + 1) % 1000

cases = ("idle", idle, 0), ("other", run, Other()), ("same", run, Body())
turns = [[timed(work, body) for _, work, body in cases] for _ in range(50)]
for (name, _, _), times in zip(cases, zip(*turns)):
    print(name, statistics.median(each / turn[0] for each, turn in zip(times, turns)))
print("hits", min(timed(write, Body()) for _ in range(2)))
"""


def run_script(file: Path, watches: tuple[str, ...]) -> Times:
    debugger = Debugger(checks=Checks(watches=watches))
    hooks = DebugHooks(debugger, Captures(), file, on_ready=lambda: None)
    debugger.feature(Watchpoints).log.write_out = lambda index, entry: None
    return time_script(file, hooks)


def run_python(file: Path, watches: tuple[str, ...]) -> Times:
    options = [f"--watch={each}" for each in watches] + [f"--watch-log={os.devnull}"] * len(watches)
    command = [*RUN, "--python", sys.executable, *options]
    words = subprocess.run([*command, file], capture_output=True, text=True, check=True).stdout
    return {name: float(seconds) for name, seconds in map(str.split, words.splitlines())}


def report_memory(folder: Path) -> None:
    (file := folder / "flood.gd").write_text(_FLOOD)
    watch = ["--watch=flood.items", f"--watch-log={os.devnull}", "--call=flood"]
    command = [*RUN, *watch, str(file)]
    short, long = (peak_megabytes([*command, str(CAPACITY * times)]) for times in (1, 10))
    judge_flat("Peak memory with a watch that logs", short, long)


def report_scripts(folder: Path) -> None:
    cases = {"a number": ("Watched.number",), "an array": ("Watched.container",)}
    file, off, hits = folder / "workload.gd", {}, []
    on: dict[str, Times] = {case: {} for case in cases}
    kinds = [partial(run_script, file, watches) for watches in ((), *cases.values())]
    for source in "", *(each.read_text() for each in sorted(WORKLOADS.glob("*.gd"))):
        names = timed_functions(source or _DRIVER)
        file.write_text(f"extends SceneTree\n{source}{_DRIVER.replace('NAMES', str(names))}")
        bare, plain, *watched = run_together([partial(time_script, file), *kinds], ROUNDS)
        off |= paired_ratios(plain, bare)
        for case, runs in zip(cases, watched, strict=True):
            on[case] |= paired_ratios(runs, plain)
        hits += [each["hits"] for each in watched[0] if "hits" in each]
    mean = geometric_mean(off.values())
    judge("GDScript with no watch, against no debugger", mean, at_most=UNMEASURABLE)
    for case, ratios in on.items():
        del ratios["hits"]
        worst = max(ratios, key=ratios.__getitem__)
        name = f"GDScript, a watch on {case}"
        judge(f"{name}, as a geometric mean", geometric_mean(ratios.values()))
        judge(f"{name}, at worst, on {worst}", ratios[worst], at_most=GOAL)
    print(f"GDScript, a hit that is logged: {min(hits) / HITS * 1e6:.0f} µs")


def report_python(folder: Path) -> None:
    (file := folder / "program.py").write_text(_PYTHON)
    turns = [(run_python(file, ()), run_python(file, ("Body.watched",))) for _ in range(ROUNDS)]
    plain, watched = (
        {name: median(it[name] for it in runs) for name in runs[0]}
        for runs in zip(*turns, strict=True)
    )
    for name, words in (
        ("other", "another class"),
        ("same", "the watched object's other attributes"),
    ):
        judge(f"Python with a watch, on {words}", watched[name] / plain[name], at_most=GOAL)
    print(f"Python, a hit that is written to a file: {watched['hits'] / HITS * 1e6:.0f} µs")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report_memory(Path(folder))  # First: a child's peak counts what its parent held.
        report_scripts(Path(folder))
        report_python(Path(folder))


if __name__ == "__main__":
    main()
