"""What `--races` costs, in processor time and in memory.

Nothing is probed until a program starts its first thread, so each workload here starts one first.
The kinds of run go side by side. A plain run has the debugger but not the check, and a bare one has
neither.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from benchmarks.goals import UNMEASURABLE, judge, judge_flat
from benchmarks.processes import RUN, peak_megabytes
from benchmarks.scripts import PROGRAMS, WORKLOADS, timed_functions
from benchmarks.side_by_side import run_together
from benchmarks.stopwatch import Times, paired_ratios, time_script
from scriptdbg.analysis.findings import Findings
from scriptdbg.captures.registry import Captures
from scriptdbg.cli.gdscript import SWITCH_SECONDS
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.languages.gdscript.hooks import DebugHooks

THREADED = PROGRAMS / "threaded.gd"
GOAL = 4.0
SIZE = 4000
CHURN_ROUNDS = 100

_DRIVER = """

func _init():
	var first := Thread.new()
	first.start(func(): pass)
	first.wait_to_finish()
	for workload in {names}:
		print("start")
		print(workload, " ", callv("time_" + workload, {arguments}))
"""


def run(file: Path, races: bool | None) -> Times:
    """Give the seconds by each workload's name and result. With None, there is no debugger."""
    sys.setswitchinterval(SWITCH_SECONDS)
    if races is None:
        return time_script(file)
    debugger = Debugger(checks=Checks(races=races))
    times = time_script(file, DebugHooks(debugger, Captures(), file, on_ready=lambda: None))
    debugger.finish()
    if debugger.feature(Findings).has_failed:
        sys.exit(f"{file.name} was found to have a race.")
    return times


def compare(source: Path, rounds: int) -> list[tuple[float, float]]:
    """For each workload, plain over bare and checked over plain."""
    text = source.read_text(encoding="utf-8")
    names = timed_functions(text)
    heading, arguments = ("", [SIZE]) if source == THREADED else ("extends SceneTree\n", [])
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, source.name)
        file.write_text(heading + text + _DRIVER.format(names=names, arguments=arguments))
        kinds = [partial(run, file, races) for races in (None, False, True)]
        bare, plain, checked = run_together(kinds, rounds)
    off, on = paired_ratios(plain, bare), paired_ratios(checked, plain)
    for outcome, ratio in on.items():
        name = f"{source.stem}: {outcome.split()[0]}"
        print(f"{name:<30}{min(each[outcome] for each in plain) * 1000:>10.1f}{ratio:>8.2f}")
    return list(zip(off.values(), on.values(), strict=True))


def weigh_churn(rounds: int) -> float:
    command = [*RUN, "--races", "--call", "churn"]
    return peak_megabytes([*command, str(THREADED), str(rounds)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("only", nargs="*", help="such as `arrays`, `threaded` or `memory`")
    options = parser.parse_args()
    # First, because a child's peak counts what its parent held as it began.
    if not options.only or "memory" in options.only:
        short, long = (weigh_churn(CHURN_ROUNDS * times) for times in (1, 10))
        judge_flat("Peak memory with `--races`", short, long)
    print(f"{'':<30}{'plain, ms':>10}{'ratio':>8}")
    sources = [*sorted(WORKLOADS.glob("*.gd")), THREADED]
    chosen = [each for each in sources if not options.only or each.stem in options.only]
    if ratios := [ratio for each in chosen for ratio in compare(each, options.rounds)]:
        off, on = zip(*ratios, strict=True)
        judge("Without `--races`, against no debugger", geometric_mean(off), at_most=UNMEASURABLE)
        judge("With `--races`, at worst", max(on), at_most=GOAL)


if __name__ == "__main__":
    main()
