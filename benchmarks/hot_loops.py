"""Runs GDScript's hot loop in several processes side by side, for what a pass costs in each."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import RUN, cpu_seconds
from benchmarks.scripts import PROGRAMS, line_marked
from benchmarks.sessions import Session
from benchmarks.side_by_side import on_one_core
from tests.support.wire import until

ROUNDS = 5
PASSES_A_LINE = 10_000
SECONDS_EACH = 1.5

ENDLESS = f"""extends SceneTree
{(PROGRAMS / "hot_loop.gd").read_text(encoding="utf-8")}
func _init():
	while true:
		run({PASSES_A_LINE})
"""


class Loop(NamedTuple):
    command: Sequence[str]
    breakpoint: dict[str, object] | None = None
    """With one, a client of ours attaches and sets it."""


def undebugged(script: Path) -> Loop:
    return Loop([*RUN, "--no-listen", str(script)])


def debugged(script: Path, condition: str | None = None) -> Loop:
    """With a breakpoint on the line that never runs, or with a condition on the one after it."""
    place = {"path": str(script), "line": line_marked(script, "never") + (condition is not None)}
    return Loop([*RUN, "--wait", str(script)], {**place, "condition": condition})


def seconds_a_pass(folder: Path, *loops: Loop) -> list[list[float]]:
    """CPU time, by loop and then by round. Each round has new processes."""
    rounds = [_measure(folder, loops) for _ in range(ROUNDS)]
    return [list(each) for each in zip(*rounds, strict=True)]


def _measure(folder: Path, loops: Sequence[Loop]) -> list[float]:
    logs = [folder / f"{index}.log" for index in range(len(loops))]
    with ExitStack() as stack:
        pids = [_start(loop, log, stack) for loop, log in zip(loops, logs, strict=True)]
        until(lambda: all(map(_passes, logs)))

        def progress() -> list[tuple[float, int]]:
            return [(cpu_seconds(pid), _passes(log)) for pid, log in zip(pids, logs, strict=True)]

        before = progress()
        time.sleep(SECONDS_EACH * len(loops))
        return [(b[0] - a[0]) / (b[1] - a[1]) for a, b in zip(before, progress(), strict=True)]


def _start(loop: Loop, log: Path, stack: ExitStack) -> int:
    with on_one_core(), log.open("wb") as output:
        process = stack.enter_context(subprocess.Popen(loop.command, cwd=log.parent, stdout=output))
    stack.callback(process.kill)
    if loop.breakpoint is not None:
        session = stack.enter_context(closing(Session(process.pid)))
        wanted = {name: it for name, it in loop.breakpoint.items() if it is not None}
        assert session.ask("add_breakpoint", **wanted).breakpoints[0]["state"] == "enabled"
        session.ask("start")
    return process.pid


def _passes(log: Path) -> int:
    return PASSES_A_LINE * sum(line.isdigit() for line in log.read_text().splitlines())
