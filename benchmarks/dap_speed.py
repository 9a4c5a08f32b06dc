"""How long an editor waits for `scriptdbg dap` and for debugpy's adapter, both on stdio."""

from __future__ import annotations

import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import NamedTuple

from benchmarks.goals import judge
from benchmarks.peers import DEBUGPY
from benchmarks.processes import resident_megabytes
from benchmarks.scripts import PROGRAMS, line_marked
from tests.support.dap import Editor, Pipes
from tests.support.dap_adapters import ADAPTERS, Family
from tests.support.wire import HANG_SECONDS

PROGRAM = PROGRAMS / "crowd.py"
BODY_LINE = line_marked(PROGRAM, "body")
CROWD_SIZE = 200
HABITS = ("wait", "nap")
ROUNDS_ALONE, ROUNDS_IN_CROWD = 7, 3
STEPS = 8
SAMPLE_SIZE = 5
"""debugpy waits half a second for each blocked thread to park, so all would take two minutes."""


class Figure(NamedTuple):
    name: str
    goal: float | None = None
    """The most that ours may be, as a share of debugpy's."""
    unit: str = "ms"


Samples = Iterator[tuple[Figure, float]]


class Run(NamedTuple):
    editor: Editor
    family: Family
    thread: int
    since_start: float
    since_launch: float


def milliseconds_since(moment: float) -> float:
    return (perf_counter() - moment) * 1000


@contextmanager
def stopped_in_the_loop(adapter: str, size: int, habit: str) -> Iterator[Run]:
    family = Family()
    started = perf_counter()
    editor = Editor(Pipes(ADAPTERS[adapter], env=family.environment()))
    try:
        editor.initialize(adapterID=adapter)
        launched = perf_counter()
        editor.begin("launch", program=str(PROGRAM), args=[str(size), habit], python=sys.executable)
        editor.set_breakpoints(BODY_LINE, path=PROGRAM)
        editor.configuration_done()
        thread = editor.stop(reason="breakpoint")["threadId"]
        run = Run(editor, family, thread, *map(milliseconds_since, (started, launched)))
        assert editor.stack(thread)[0]["line"] == BODY_LINE
        editor.set_breakpoints(path=PROGRAM)
        editor.forget("thread")  # Or each wait of the client's would look through them all.
        yield run
    finally:
        family.kill()
        editor.close()
        editor.process.wait(HANG_SECONDS)
        family.wait()


def time_steps(run: Run, size: int) -> Iterator[float]:
    """Each with what an editor asks for at a stop."""
    editor = run.editor
    for step in range(1, STEPS + 1):
        began = perf_counter()
        stop = editor.do("next", run.thread)
        threads = editor.threads()
        top = editor.stack(run.thread)[0]
        values = editor.locals(top["id"])
        yield milliseconds_since(began)
        seen = (stop["reason"], stop["threadId"], len(threads), top["line"], values["n"])
        assert seen == ("step", run.thread, size + 1, BODY_LINE - step % 2, str(step // 2)), seen


def time_stacks(run: Run, habit: str, count: int, *, at_once: bool = False) -> float:
    editor = run.editor
    editor.do("next", run.thread)  # So that no adapter can answer from what it has kept.
    workers = sorted(editor.threads().keys() - {run.thread})[:count]
    began = perf_counter()
    if at_once:
        requests = [editor.send("stackTrace", threadId=thread) for thread in workers]
        stacks = [editor.response(seq)["body"]["stackFrames"] for seq in requests]
    else:
        stacks = [editor.stack(thread) for thread in workers]
    elapsed = milliseconds_since(began)
    assert [[frame["name"] for frame in stack] for stack in stacks] == [[habit]] * count
    return elapsed


def alone(adapter: str) -> Samples:
    with stopped_in_the_loop(adapter, 0, "wait") as run:
        yield Figure("The first stop, from starting the adapter", 1), run.since_start
        yield Figure("The first stop, from the launch request", 1), run.since_launch
        for elapsed in time_steps(run, 0):
            yield Figure("A step, with its stack and variables", 1 / 10), elapsed
        yield Figure("The adapter's memory", unit="MB"), resident_megabytes(run.editor.process.pid)
        total = sum(map(resident_megabytes, run.family.living()))
        yield Figure("With the program's and any launcher's", unit="MB"), total


def in_crowd(adapter: str, habit: str) -> Samples:
    crowd = f"{CROWD_SIZE} threads that {habit}"
    with stopped_in_the_loop(adapter, CROWD_SIZE, habit) as run:
        for elapsed in time_steps(run, CROWD_SIZE):
            yield Figure(f"A step beside {crowd}", 1 / 5), elapsed
        if habit == "nap":
            yield Figure(f"The stacks of {crowd}", 1 / 20), time_stacks(run, habit, CROWD_SIZE)
            at_once = time_stacks(run, habit, CROWD_SIZE, at_once=True)
            yield Figure("The same, all asked for at once"), at_once
        else:
            count = SAMPLE_SIZE if adapter == "debugpy" else CROWD_SIZE
            for_all = time_stacks(run, habit, count) * CROWD_SIZE / count
            yield Figure(f"The stacks of {crowd} *", 1 / 20), for_all


def compare(rounds: int, measure: Callable[[str], Samples]) -> None:
    samples: dict[Figure, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for adapter in ADAPTERS:
            for figure, value in measure(adapter):
                samples[figure][adapter].append(value)
    for (name, goal, unit), values in samples.items():
        ours, theirs = (statistics.median(values[it]) for it in ("scriptdbg", "debugpy"))
        beside = f"{name}, {ours:.1f} {unit} beside debugpy's {theirs:.1f}"
        judge(beside, ours / theirs, at_most=goal)


def main() -> None:
    if not DEBUGPY.is_here():
        return
    for adapter in ADAPTERS:
        list(alone(adapter))  # Fill the bytecode caches.
    compare(ROUNDS_ALONE, alone)
    for habit in HABITS:
        compare(ROUNDS_IN_CROWD, partial(in_crowd, habit=habit))
    print(f"All are medians. * For debugpy, scaled up from the time for {SAMPLE_SIZE} of them.")


if __name__ == "__main__":
    main()
