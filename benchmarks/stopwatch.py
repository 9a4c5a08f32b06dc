"""Times parts of a script that runs in this process."""

from __future__ import annotations

import io
import sys
import time
from pathlib import Path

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
