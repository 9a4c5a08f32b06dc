"""What debugging costs a Python program, beside debugpy, on the Python that runs this."""

from __future__ import annotations

import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from scriptdbg_protocol.targets import read_records
from tests.support.dap_adapters import attach_to_debugpy, free_port
from tests.support.debuggee import SCRIPTDBG
from tests.support.wire import Wire, until

HOT_LOOP = Path(__file__).resolve().parent / "programs" / "hot_loop.py"
ROUNDS = 4

Breakpoints = list[dict[str, object]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def line_marked(comment: str) -> int:
    lines = HOT_LOOP.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {comment}"))


def start(*command: str) -> subprocess.Popen[str]:
    words = [*command, str(HOT_LOOP)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def result_of(process: subprocess.Popen[str]) -> Cost:
    return Cost(*map(float, process.communicate()[0].split()))


def under_scriptdbg(breakpoints: Breakpoints) -> Cost:
    process = start(*SCRIPTDBG, "run", "--wait", "--python", sys.executable)
    record = until(lambda: next((it for it in read_records() if it.pid == process.pid), None))
    client = Wire(record.address)
    client.ask("hello", protocol=1, token=record.token)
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


def main() -> None:
    cases: dict[str, Breakpoints] = {
        "attached": [],
        "a breakpoint that is never reached": [{"line": line_marked("never")}],
        "a false condition": [{"line": line_marked("always"), "condition": "n < 0"}],
    }
    build = "" if getattr(sys, "_is_gil_enabled", lambda: True)() else " with no GIL"
    print(
        f"Python {platform.python_version()}{build}, debugpy {version('debugpy')}, best of {ROUNDS}"
    )
    for name, breakpoints in cases.items():
        rounds = [
            (
                result_of(start(sys.executable)),
                under_scriptdbg(breakpoints),
                under_debugpy(breakpoints),
            )
            for _ in range(ROUNDS)
        ]
        bare, ours, theirs = map(min, zip(*rounds, strict=True))
        print(f"  {name}: {bare.seconds * 1e9:.0f} ns a pass undebugged")
        for debugger, cost in ("scriptdbg", ours), ("debugpy", theirs):
            added = cost.megabytes - bare.megabytes
            print(
                f"    {debugger:<9} {cost.seconds / bare.seconds:7.2f} times, {added:5.1f} MB more"
            )


if __name__ == "__main__":
    main()
