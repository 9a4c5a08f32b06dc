"""What sections, function timing and statistics cost, in processor time and in memory."""

import argparse
import gc
import subprocess
import sys
import tempfile
import threading
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from benchmarks.goals import FLAT, judge
from benchmarks.scripts import PROGRAMS, WORKLOADS, timed_functions
from benchmarks.side_by_side import run_together
from benchmarks.stopwatch import Times, paired_ratios, time_script
from scriptdbg import game, live
from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.instruments.profiler.pace import Setting
from scriptdbg.instruments.shared import instruments
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg.telemetry.profiling import Profiling

PASSES = 100_000
HOUR = 3600
FRAMES_A_SECOND = 4
"""Of the simulated day. Sixty would fill the same points, and take fifteen times as long."""

_FORMS = {
    "an empty call": "empty()",
    "with section": "with section('a'): pass",
    "begin and end": "begin('a'); end()",
    "a with that does nothing": "with bare: pass",
    "the same, found by name": "with bare_named('a'): pass",
    "a bare stopwatch": "start('a'); stop()",
    "emit": "emit('sections/a', 1.0)",
}
_EMPTY_HOOK = """
import runpy, sys
sys.setprofile(lambda frame, event, argument: None)
runpy.run_path(sys.argv[1])
"""
_DRIVER = """

func _init():
	for workload in {names}:
		print("start")
		print(workload, " ", call("time_" + workload))
"""


class _Bare:
    """The cheapest context manager that we know of."""

    __slots__ = ("__enter__", "__exit__")

    def __init__(self) -> None:
        self.__enter__, self.__exit__ = "".isascii, lambda kind, error, traceback: None


def bare_stopwatch() -> dict[str, Callable[..., None]]:
    """The least that any `begin` and `end` must do while on: read the clock and the thread."""
    clock, local = time.perf_counter, threading.local()
    local.times = [0.0, 0.0]

    def start(name: str) -> None:
        local.times[0] = clock()

    def stop() -> None:
        times = local.times
        times[1] += clock() - times[0]

    return {"start": start, "stop": stop}


def switch_sections(is_on: bool) -> None:
    profiler = instruments.profiler
    profiler.set_pace(profiler.pace.moved_to(profiler.clock())._replace(setting=Setting(is_on)))


def nanoseconds(rounds: int) -> Times:
    """For a pass of each form, less the loop's own time."""
    names = {"empty": lambda: None, "bare": _Bare(), **vars(live), **bare_stopwatch()}
    names["bare_named"] = {"a": _Bare()}.get
    statements = {"loop": "pass", **_FORMS}
    timers = {name: timeit.Timer(each, globals=names) for name, each in statements.items()}
    runs = [{name: it.timeit(PASSES) for name, it in timers.items()} for _ in range(3 * rounds)]
    best = {name: min(run[name] for run in runs) for name in timers}
    return {name: (best[name] - best["loop"]) / PASSES * 1e9 for name in _FORMS}


def sections(rounds: int) -> None:
    off = nanoseconds(rounds)
    switch_sections(True)
    on = nanoseconds(rounds)
    live.set_always_on("sections/a")
    graphed = nanoseconds(rounds)
    live.set_always_on("sections/a", False)
    switch_sections(False)
    columns = off, on, graphed
    call = min(each["an empty call"] for each in columns)
    print(f"{'ns (empty calls)':<28}{'off':>14}{'on':>14}{'graphed':>14}")
    for name in _FORMS:
        cells = (f"{each[name]:.0f} ({each[name] / call:.1f})" for each in columns)
        print(f"{name:<28}" + "".join(f"{cell:>14}" for cell in cells))
    for name in "with section", "begin and end":
        judge(f"Python's `{name}`, off", off[name] / call, "empty calls", at_most=3)
        judge(f"Python's `{name}`, on", on[name] / call, "empty calls", at_most=20)
    for state, is_on in ("off", False), ("on", True):
        runs = [run_script(PROGRAMS / "sections.gd", sections=is_on) for _ in range(rounds)]
        loop, empty, section = (min(each[name] for each in runs) for name in runs[0])
        calls = (section - loop) / (empty - loop)
        judge(f"GDScript's section, {state}", calls, "of its own empty calls")


def run_script(file: Path, *, sections: bool = False, functions: bool = False) -> Times:
    debugger = Debugger()
    hooks = DebugHooks(debugger, Captures(), file, on_ready=lambda: None)
    with debugger.lock:
        debugger.feature(Profiling).switch(sections=sections, functions=functions)
    times = time_script(file, hooks)
    if (sections or functions) and not debugger.feature(Profiling).timings().threads:
        sys.exit(f"{file.name} was not profiled.")
    debugger.finish()
    return times


def gdscript(rounds: int) -> None:
    print(f"{'GDScript':<30}{'plain, ms':>10}{'ratio':>8}")
    ratios = []
    for source in sorted(WORKLOADS.glob("*.gd")):
        text = source.read_text(encoding="utf-8")
        names = timed_functions(text)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, source.name)
            file.write_text(f"extends SceneTree\n{text}{_DRIVER.format(names=names)}")
            kinds = [partial(run_script, file, functions=is_on) for is_on in (False, True)]
            plain, profiled = run_together(kinds, rounds)
        for outcome, ratio in paired_ratios(profiled, plain).items():
            ratios.append(ratio)
            name = f"{source.stem}: {outcome.split()[0]}"
            print(f"{name:<30}{min(each[outcome] for each in plain) * 1000:>10.1f}{ratio:>8.2f}")
    judge("Timing GDScript's functions, as a geometric mean", geometric_mean(ratios))
    judge("Timing GDScript's functions, at worst", max(ratios), at_most=2)


def python(rounds: int) -> None:
    def run(*words: str) -> Times:
        command = [sys.executable, *words, str(PROGRAMS / "profiled.py")]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return {name: float(seconds) for name, seconds in map(str.split, lines.splitlines())}

    with tempfile.TemporaryDirectory() as folder:
        ours = "-m", "scriptdbg", "run", "--profile", f"{folder}/profile.json"
        theirs = "-m", "cProfile", "-o", f"{folder}/profile.prof"
        runs = [(run(), run(*ours), run(*theirs)) for _ in range(rounds)]
    # The only hook that 3.11 has slows every instruction, even if it does nothing.
    floors = [run("-c", _EMPTY_HOOK) for _ in range(rounds) if sys.version_info < (3, 12)]
    for name in runs[0][0]:
        plain, profiled, peer = (min(each[kind][name] for each in runs) for kind in range(3))
        unit = f"times {plain * 1000:.0f} ms, where cProfile takes {peer / plain:.2f}"
        if floors:
            unit += f" and an empty hook {min(each[name] for each in floors) / plain:.2f}"
        judge(f"Timing Python's functions, on {name}", profiled / plain, unit, at_most=2)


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
    judge(f"Memory, {hour:.0f} KB after an hour, after a day", day, "KB", at_most=hour * FLAT)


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
