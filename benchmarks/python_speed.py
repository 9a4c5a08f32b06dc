"""What debugging costs a Python program, beside debugpy, on the Python that runs this."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.goals import judge
from benchmarks.peers import DEBUGPY
from benchmarks.scripts import PROGRAMS, line_marked
from benchmarks.sessions import Session
from tests.support.dap_adapters import attach_to_debugpy, free_port
from tests.support.debuggee import SCRIPTDBG

HOT_LOOP = PROGRAMS / "hot_loop.py"
ROUNDS = 4

Breakpoints = list[dict[str, object]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def start(*command: str) -> subprocess.Popen[str]:
    words = [*command, str(HOT_LOOP)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def result_of(process: subprocess.Popen[str]) -> Cost:
    return Cost(*map(float, process.communicate()[0].split()))


def under_scriptdbg(breakpoints: Breakpoints) -> Cost:
    process = start(*SCRIPTDBG, "run", "--wait", "--python", sys.executable)
    client = Session(process.pid)
    placed = client.ask("set_breakpoints", path=str(HOT_LOOP), breakpoints=breakpoints)
    assert all(each["state"] == "enabled" for each in placed.breakpoints)
    client.ask("start")
    client.expect("exited")
    client.close()
    return result_of(process)


def under_debugpy(breakpoints: Breakpoints) -> Cost:
    port = free_port()
    options = ["-Xfrozen_modules=off", "-m", "debugpy", "--listen", str(port), "--wait-for-client"]
    process = start(sys.executable, *options)
    client = attach_to_debugpy(port)
    assert all(each["verified"] for each in client.set_breakpoints(*breakpoints, path=HOT_LOOP))
    client.ask("configurationDone")
    client.event("terminated")
    client.close()
    return result_of(process)


def compare(name: str, breakpoints: Breakpoints, goal: Callable[[float], float]) -> None:
    """The goal is a function of debugpy's ratio."""
    rounds = [
        (result_of(start(sys.executable)), under_scriptdbg(breakpoints), under_debugpy(breakpoints))
        for _ in range(ROUNDS)
    ]
    bare, ours, theirs = map(min, zip(*rounds, strict=True))
    peer = theirs.seconds / bare.seconds
    unit = f"times {bare.seconds * 1e9:.0f} ns a pass, where debugpy takes {peer:.2f}"
    most = goal(peer) if sys.version_info >= (3, 12) else peer
    judge(name, ours.seconds / bare.seconds, unit, at_most=most)
    unit = f"MB more, where debugpy adds {theirs.megabytes - bare.megabytes:.1f}"
    judge(f"{name}, in memory", ours.megabytes - bare.megabytes, unit, at_most=30)


def main() -> None:
    if not DEBUGPY.is_here():
        return
    print(f"Each is the best of {ROUNDS}.")
    never, always = (line_marked(HOT_LOOP, mark) for mark in ("never", "always"))
    compare("Attached", [], lambda peer: 1.05)
    compare("A breakpoint that is never reached", [{"line": never}], lambda peer: 1.1)
    compare("A false condition", [{"line": always, "condition": "n < 0"}], lambda peer: peer / 10)


if __name__ == "__main__":
    main()
