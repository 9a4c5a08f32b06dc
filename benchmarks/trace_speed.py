"""What the execution trace costs a tight loop, and whether the debugger still answers."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.goals import UNMEASURABLE, judge, judge_flat
from benchmarks.processes import RUN, resident_megabytes
from benchmarks.sessions import Session
from tests.support.debuggee import write_script

SPELL_SECONDS = 1.5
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


def measure(name: str, pid: int) -> None:
    session = Traced(pid)
    session.ask("start")
    time.sleep(SPELL_SECONDS)
    session.time_stop("break")
    plain = session.cost_of_a_pass()
    session.ask("set_trace", paths=[name])
    traced = session.cost_of_a_pass(2 * SPELL_SECONDS)
    early = resident_megabytes(pid), resident_megabytes(os.getpid())
    session.cost_of_a_pass(20 * SPELL_SECONDS)
    late = resident_megabytes(pid), resident_megabytes(os.getpid())
    pauses, steps = [], []
    for _ in range(STOPS):
        session.run_for(0.4)
        pauses.append(session.time_stop("break"))
        steps.append(session.time_stop("next"))
    session.ask("set_trace")
    after = session.cost_of_a_pass()
    session.close()
    print(f"{name}: {plain * 1e9:.0f} ns a pass with the trace off")
    print(f"  traced        {traced / plain:6.1f} times")
    judge(f"  {name}, once the trace is off again", after / plain, at_most=UNMEASURABLE)
    print(f"  pause         {statistics.median(pauses) * 1e3:6.0f} ms, with the list complete")
    print(f"  step          {statistics.median(steps) * 1e3:6.0f} ms")
    for who, before, then in zip(("target", "client"), early, late, strict=True):
        judge_flat(f"  {name}, the {who}'s memory", before, then)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in LOOPS.items():
            script = write_script(Path(folder, name), text)
            with subprocess.Popen([*RUN, "--wait", str(script)]) as process:
                try:
                    measure(name, process.pid)
                finally:
                    process.kill()


if __name__ == "__main__":
    main()
