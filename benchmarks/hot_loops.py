"""Runs GDScript's hot loop in several processes side by side, for what a pass costs in each."""

from __future__ import annotations

import os
import re
import selectors
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import RUN, cpu_seconds
from benchmarks.scripts import PROGRAMS, line_marked
from benchmarks.sessions import Session
from benchmarks.side_by_side import on_one_core

ROUNDS = 5
PASSES_A_LINE = 100_000
"""So many that the print, which a client is sent too, does not count."""
LINES = 5
"""Of the slowest loop."""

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
    with ExitStack() as stack, selectors.DefaultSelector() as outputs:
        pids = [_start(loop, folder, stack, outputs) for loop in loops]
        marks: dict[int, list[float]] = {pid: [] for pid in pids}  # Its CPU time at each line.

        def take_lines() -> None:
            for key, _ in outputs.select():
                if not (text := os.read(key.fd, 4096)):
                    raise RuntimeError(f"this ended: {loops[pids.index(key.data)].command}")
                marks[key.data] += [cpu_seconds(key.data)] * len(re.findall(rb"(?m)^\d+$", text))

        while not all(marks.values()):
            take_lines()
        for each in marks.values():
            each.clear()
        while min(map(len, marks.values())) <= LINES:
            take_lines()
    return [(each[-1] - each[0]) / (len(each) - 1) / PASSES_A_LINE for each in marks.values()]


def _start(loop: Loop, folder: Path, stack: ExitStack, outputs: selectors.BaseSelector) -> int:
    with on_one_core():
        process = subprocess.Popen(
            loop.command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdout
    outputs.register(process.stdout, selectors.EVENT_READ, process.pid)
    if loop.breakpoint is not None:
        session = stack.enter_context(closing(Session(process.pid)))
        assert session.ask("add_breakpoint", **loop.breakpoint).breakpoints[0]["state"] == "enabled"
        session.ask("start")
    return process.pid
