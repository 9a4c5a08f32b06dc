"""Times parts of a script that runs in this process."""

from __future__ import annotations

import io
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.side_by_side import line_up, paired_ratio
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg_vm.engine.program import Options, Program

Times = dict[str, float]


class _Stopwatch(io.StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.times: Times = {}
        self._began = 0.0

    def write(self, text: str) -> int:
        if (name := text.strip()) == "start":
            line_up()
            self._began = time.process_time()
        elif name:
            seconds = time.process_time() - self._began
            self.times[name] = min(seconds, self.times.get(name, seconds))
        return len(text)


def time_script(file: Path, hooks: DebugHooks | None = None) -> Times:
    """The least CPU time from a line `start` to each other line that it prints, by that line."""
    stopwatch = _Stopwatch()
    if Program(Options(file, hooks=hooks, stdout=stopwatch)).run():
        sys.exit(f"{file.name} failed.")
    return stopwatch.times


def paired_ratios(costs: Sequence[Times], bases: Sequence[Times]) -> Times:
    """By name, of two kinds of run that were made together for some rounds."""
    return {
        name: paired_ratio([each[name] for each in costs], [each[name] for each in bases])
        for name in bases[0]
    }
