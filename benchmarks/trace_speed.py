"""What the execution trace costs a tight loop, and whether the debugger still answers.

Two processes run side by side, one of them never traced.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from benchmarks.goals import UNMEASURABLE, judge, judge_flat
from benchmarks.processes import RUN, cpu_seconds, resident_megabytes
from benchmarks.sessions import Session
from benchmarks.side_by_side import on_one_core, paired_ratio
from tests.support.debuggee import write_script

SPELL_SECONDS = 1.0
ROUNDS = 5
STOPS = 10
LOOPS = {
    "main.gd": """
        extends Node
        var n := 0
        func next(of):
            return of + 1
        func _ready():
            while true:
                n = next(n)
    """,
    "main.py": """
        def following(of):
            return of + 1
        n = 0
        while True:
            n = following(n)
    """,
}


class Traced(Session):
    def passes(self) -> int:
        return int(self.ask("evaluate", expression="n", frame=0).value)


def run_for(seconds: float, *sessions: Traced) -> None:
    for session in sessions:
        session.ask("continue")
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.05)
        for session in sessions:
            session.ask("get_threads")
            session.take_batches()


def costs_of_a_pass(seconds: float, *sessions: Traced) -> list[float]:
    """In CPU time, from one stop to the next."""
    before = [(each.passes(), cpu_seconds(each.pid)) for each in sessions]
    run_for(seconds, *sessions)
    for session in sessions:
        session.time_stop("break")
    return [
        (cpu_seconds(each.pid) - cpu) / (each.passes() - passes)
        for each, (passes, cpu) in zip(sessions, before, strict=True)
    ]


@contextmanager
def paused_in(script: Path, *, shares_a_core: bool = False) -> Iterator[Traced]:
    with on_one_core() if shares_a_core else nullcontext():
        process = subprocess.Popen([*RUN, "--wait", str(script)])
    with process:
        try:
            session = Traced(process.pid)
            session.ask("start")
            time.sleep(SPELL_SECONDS)
            session.time_stop("break")
            yield session
            session.close()
        finally:
            process.kill()


def report_cost(script: Path) -> None:
    name, rounds = script.name, []
    start = partial(paused_in, script, shares_a_core=True)
    for _ in range(ROUNDS):
        with start() as session, start() as untraced:
            session.ask("set_trace", paths=[name])
            during = costs_of_a_pass(2 * SPELL_SECONDS, session, untraced)
            session.ask("set_trace")
            rounds.append(during + costs_of_a_pass(2 * SPELL_SECONDS, session, untraced))
    traced, plain, after, plain_after = zip(*rounds, strict=True)
    unit = f"times {statistics.median(plain) * 1e9:.0f} ns a pass"
    judge(f"{name}, traced", paired_ratio(traced, plain), unit)
    ratio = paired_ratio(after, plain_after)
    judge(f"{name}, once the trace is off again", ratio, at_most=UNMEASURABLE)


def report_long_trace(name: str, session: Traced) -> None:
    session.ask("set_trace", paths=[name])
    memory = []
    for seconds in 3 * SPELL_SECONDS, 30 * SPELL_SECONDS:
        costs_of_a_pass(seconds, session)
        memory.append((resident_megabytes(session.pid), resident_megabytes(os.getpid())))
    pauses, steps = [], []
    for _ in range(STOPS):
        run_for(0.4, session)
        pauses.append(session.time_stop("break"))
        steps.append(session.time_stop("next"))
    judge(f"{name}, a pause, until the list is complete", statistics.median(pauses) * 1e3, "ms")
    judge(f"{name}, a step", statistics.median(steps) * 1e3, "ms")
    for who, before, then in zip(("target", "client"), *memory, strict=True):
        judge_flat(f"{name}, the {who}'s memory", before, then)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in LOOPS.items():
            script = write_script(Path(folder, name), text)
            report_cost(script)
            with paused_in(script) as session:
                report_long_trace(name, session)


if __name__ == "__main__":
    main()
