"""What the execution trace costs a tight loop, and whether the debugger still answers.

A machine's speed drifts over seconds. So two processes take turns, one of them never traced, and
each figure is the best of its spells.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.goals import UNMEASURABLE, judge, judge_flat
from benchmarks.processes import RUN, resident_megabytes
from benchmarks.sessions import Session
from tests.support.debuggee import write_script

SPELL_SECONDS = 1.0
ROUNDS = 7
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


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Traced(Session):
    def run_for(self, seconds: float) -> None:
        self.ask("continue")
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(0.05)
            self.ask("get_threads")
            self.take_batches()

    def cost_of_a_pass(self, seconds: float = SPELL_SECONDS) -> float:
        """In CPU time, from one stop to the next."""
        passes, cpu = self.passes(), cpu_seconds(self.pid)
        self.run_for(seconds)
        self.time_stop("break")
        return (cpu_seconds(self.pid) - cpu) / (self.passes() - passes)

    def passes(self) -> int:
        return int(self.ask("evaluate", expression="n", frame=0).value)


@contextmanager
def paused_in(script: Path) -> Iterator[Traced]:
    with subprocess.Popen([*RUN, "--wait", str(script)]) as process:
        try:
            session = Traced(process.pid)
            session.ask("start")
            time.sleep(SPELL_SECONDS)
            session.time_stop("break")
            yield session
            session.close()
        finally:
            process.kill()


def report_cost(name: str, session: Traced, untraced: Traced) -> None:
    rounds = []
    for _ in range(ROUNDS):
        session.ask("set_trace", paths=[name])
        traced = session.cost_of_a_pass()
        session.ask("set_trace")
        rounds.append((traced, session.cost_of_a_pass(), untraced.cost_of_a_pass()))
    traced, after, plain = map(min, zip(*rounds, strict=True))
    judge(f"{name}, traced", traced / plain, f"times {plain * 1e9:.0f} ns a pass")
    judge(f"{name}, once the trace is off again", after / plain, at_most=UNMEASURABLE)


def report_long_trace(name: str, session: Traced) -> None:
    session.ask("set_trace", paths=[name])
    memory = []
    for seconds in 3 * SPELL_SECONDS, 30 * SPELL_SECONDS:
        session.cost_of_a_pass(seconds)
        memory.append((resident_megabytes(session.pid), resident_megabytes(os.getpid())))
    pauses, steps = [], []
    for _ in range(STOPS):
        session.run_for(0.4)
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
            with paused_in(script) as session, paused_in(script) as untraced:
                report_cost(name, session, untraced)
            with paused_in(script) as session:
                report_long_trace(name, session)


if __name__ == "__main__":
    main()
