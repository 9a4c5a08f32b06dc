"""What sections, function timing and statistics cost, in processor time and in memory."""

import argparse
import gc
import re
import subprocess
import sys
import tempfile
import timeit
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

from benchmarks.stopwatch import Times, time_script
from scriptdbg import game, live
from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.instruments.profiler.pace import Setting
from scriptdbg.instruments.shared import instruments
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg.telemetry.profiling import Profiling

HERE = Path(__file__).parent
PASSES = 100_000
HOUR = 3600
FRAMES_A_SECOND = 4
"""Of the simulated day. Sixty would fill the same points, and take fifteen times as long."""

_FORMS = {
    "with section": "with section('a'): pass",
    "begin and end": "begin('a'); end()",
    "a bare with, on a C object": "with bare: pass",
    "emit": "emit('sections/a', 1.0)",
}
_DRIVER = """

func _init():
	for workload in {names}:
		print("start")
		print(workload, " ", call("time_" + workload))
"""


class _Bare:
    __enter__, __exit__ = set().clear, "".format


def switch_sections(is_on: bool) -> None:
    profiler = instruments.profiler
    profiler.set_pace(profiler.pace.moved_to(profiler.clock())._replace(setting=Setting(is_on)))


def in_empty_calls(rounds: int) -> dict[str, float]:
    """The loop's own time is taken off both sides."""
    names = {"empty": lambda: None, "bare": _Bare(), **vars(live)}
    statements = {"loop": "pass", "call": "empty()", **_FORMS}
    timers = {name: timeit.Timer(each, globals=names) for name, each in statements.items()}
    runs = [{name: it.timeit(PASSES) for name, it in timers.items()} for _ in range(3 * rounds)]
    best = {name: min(run[name] for run in runs) for name in timers}
    return {name: (best[name] - best["loop"]) / (best["call"] - best["loop"]) for name in _FORMS}


def sections(rounds: int) -> None:
    off = in_empty_calls(rounds)
    switch_sections(True)
    on = in_empty_calls(rounds)
    live.set_always_on("sections/a")
    graphed = in_empty_calls(rounds)
    live.set_always_on("sections/a", False)
    switch_sections(False)
    print(f"{'in empty Python calls':<30}{'off':>8}{'on':>8}{'graphed':>9}   (goals: 3 and 20)")
    for name in _FORMS:
        print(f"{name:<30}{off[name]:>8.1f}{on[name]:>8.1f}{graphed[name]:>9.1f}")


def run_script(file: Path, is_profiled: bool) -> Times:
    debugger = Debugger()
    hooks = DebugHooks(debugger, Captures(), file, on_ready=lambda: None)
    if is_profiled:
        debugger.feature(Profiling).keep_on()
    times = time_script(file, hooks)
    if is_profiled and not debugger.feature(Profiling).timings().threads:
        sys.exit(f"{file.name} was not profiled.")
    debugger.finish()
    return times


def gdscript(rounds: int) -> None:
    print(f"{'GDScript':<30}{'plain, ms':>10}{'profiled':>10}{'ratio':>8}   (goal: 2)")
    ratios = []
    for source in sorted((HERE / "workloads").glob("*.gd")):
        text = source.read_text(encoding="utf-8")
        names = re.findall(r"^func time_(\w+)", text, re.MULTILINE)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, source.name)
            file.write_text(f"extends SceneTree\n{text}{_DRIVER.format(names=names)}")
            runs = [(run_script(file, False), run_script(file, True)) for _ in range(rounds)]
        for outcome in runs[0][0]:
            plain, profiled = (min(each[kind][outcome] for each in runs) for kind in range(2))
            ratios.append(profiled / plain)
            name = f"{source.stem}: {outcome.split()[0]}"
            print(f"{name:<30}{plain * 1000:>10.1f}{profiled * 1000:>10.1f}{ratios[-1]:>8.2f}")
    print(f"geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


def python(rounds: int) -> None:
    def run(*words: str) -> Times:
        command = [sys.executable, *words, str(HERE / "programs" / "profiled.py")]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return {name: float(seconds) for name, seconds in map(str.split, lines.splitlines())}

    with tempfile.TemporaryDirectory() as folder:
        ours = "-m", "scriptdbg", "run", "--profile", f"{folder}/profile.json"
        theirs = "-m", "cProfile", "-o", f"{folder}/profile.prof"
        runs = [(run(), run(*ours), run(*theirs)) for _ in range(rounds)]
    print(f"{'Python':<30}{'plain, ms':>10}{'--profile':>10}{'cProfile':>10}   (goal: 2)")
    for name in runs[0][0]:
        plain, profiled, peer = (min(each[kind][name] for each in runs) for kind in range(3))
        print(f"{name:<30}{plain * 1000:>10.1f}{profiled / plain:>10.2f}{peer / plain:>10.2f}")


def memory(rounds: int) -> None:
    """A game's frames on a replaced clock, with everything on."""

    def kilobytes_after(first_second: int, last_second: int) -> float:
        for frame in range(first_second * FRAMES_A_SECOND, last_second * FRAMES_A_SECOND):
            live.set_time(frame / FRAMES_A_SECOND)
            with live.section("update"):
                live.emit("units", frame % 100)
                live.say(f"frame {frame:09}")
            game.poll()
        gc.collect()
        return tracemalloc.get_traced_memory()[0] / 1000

    tracemalloc.start()
    switch_sections(True)
    live.set_listener("units", lambda name, value: None)
    for name in "units", "sections/update", "frame_time", "threads":
        live.set_always_on(name)
    hour, day = kilobytes_after(0, HOUR), kilobytes_after(HOUR, 24 * HOUR)
    tracemalloc.stop()
    print(f"memory: {hour:.1f} KB after an hour, and {day:.1f} KB after a day (goal: the same)")


def main() -> None:
    parts = {each.__name__: each for each in (sections, gdscript, python, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(parts)}")
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.rounds)


if __name__ == "__main__":
    main()
