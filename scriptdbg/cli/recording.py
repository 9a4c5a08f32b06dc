"""`run --record`: writing the tape, however the program ends."""

from __future__ import annotations

import _thread
import os
import signal
import time
from pathlib import Path

from scriptdbg.analysis.findings import EXIT_CODE, say
from scriptdbg.core import own_threads
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import TapeError

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_HALT_SECONDS = 0.3
"""A program that has not halted by then is not running: it is stopped, or waits for input."""


class Recording:
    def __init__(self, program: SeededProgram, path: Path) -> None:
        """Make it on the main thread."""
        self.has_failed = False
        self._program = program
        self._path = path
        self._signal: int | None = None
        self._lock = _thread.allocate_lock()
        self._is_written = False
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)

    def finish(self, exit_code: int) -> None:
        """Any thread may call it. If a signal ended the run, this then ends the process by it."""
        with self._lock:
            if not self._is_written and self._program.checkpoints is not None:
                self._is_written = True
                self._write(exit_code)
            if self._signal is not None:
                os.kill(os.getpid(), self._signal)

    def _write(self, exit_code: int) -> None:
        program = self._program
        is_cut = self._signal is not None and not program.scheduler.is_stuck
        if self._signal is not None:  # A replay of one that is stuck reports that, and ends so.
            exit_code = 128 + self._signal if is_cut else EXIT_CODE
        try:
            files.write(program.tape(program.take.end_here(exit_code, is_cut=is_cut)), self._path)
        except TapeError as error:
            self.has_failed = True
            say(str(error))

    def _interrupt(self, number: int, frame: object) -> None:
        """It may run inside any lock, so it leaves the work to other threads."""
        if self._signal is None:
            self._signal = number
            signal.signal(number, signal.SIG_DFL)
            self._program.halt()
            own_threads.start(self._finish_anyway)

    def _finish_anyway(self) -> None:
        time.sleep(_HALT_SECONDS)
        self.finish(0)
