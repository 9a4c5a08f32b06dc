"""`run --record`: writing the tape, however the program ends."""

from __future__ import annotations

import _thread
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from scriptdbg.analysis.findings import EXIT_CODE
from scriptdbg.core import own_threads
from scriptdbg.core.interruption import FATAL_SIGNALS, Interruption
from scriptdbg.core.stderr import say
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Ending
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import End, Tape, TapeError

_HALT_SECONDS = 0.3
"""A program that has not halted by then is not running: it is stopped, or waits for input."""


class Recording:
    def __init__(
        self,
        program: SeededProgram,
        path: Path,
        write_others: Callable[[], None] = lambda: None,
        takes_signals: bool = True,
    ) -> None:
        """If it `takes_signals`, make it on the main thread. `write_others` is for what else a
        signal must wait for."""
        self.has_failed = False
        self._program = program
        self._path = path
        self._write_others = write_others
        self._lock = _thread.allocate_lock()
        self._is_done = False
        signals = (each for each in FATAL_SIGNALS if signal.getsignal(each) != signal.SIG_IGN)
        self._interruption = Interruption(signals if takes_signals else (), self._halt)
        self._is_cut_short = False
        if takes_signals and program.options.threads:
            self._interruption.keep_main_awake()

    def finish(self, exit_code: int) -> None:
        """Any thread may call it. If a signal ended the run, this then ends the process by it."""
        with self._lock:
            try:
                if not self._is_done and self._has_begun():
                    self._write(self._program.tape(self._end(exit_code)))
                self._write_others()
            finally:
                self._is_done = True
                self._interruption.conclude()

    def cut_short(self) -> None:
        """Do as for SIGTERM, but return once the tape is written."""
        self._is_cut_short = True
        self._program.halt()
        self._finish_anyway()

    @property
    def _signal(self) -> int | None:
        return signal.SIGTERM if self._is_cut_short else self._interruption.number

    def _has_begun(self) -> bool:
        """If not, an older tape of that name is worth more."""
        program = self._program
        is_compiled = program.checkpoints is not None
        return is_compiled and (self._signal is None or any(program.take.extent()))

    def _end(self, exit_code: int) -> End:
        program, scheduler = self._program, self._program.scheduler
        if program.exit_code is not None and scheduler.ending is not Ending.CUT:
            # The tape has the program's own code. A replay's checks find the same things again.
            was_overruled = exit_code == EXIT_CODE != program.exit_code
            failure = f"a check made the exit code {EXIT_CODE}" if was_overruled else None
            return program.take.end_here(program.exit_code, is_cut=False, failure=failure)
        if scheduler.is_stuck:  # Even after a signal, a replay reports that and ends so.
            return program.take.end_here(EXIT_CODE, is_cut=False, failure="no thread could go on")
        if self._signal is None:
            return program.take.end_here(exit_code, is_cut=scheduler.ending is Ending.CUT)
        return program.take.end_here(128 + self._signal, is_cut=True)

    def _write(self, tape: Tape) -> None:
        try:
            files.write(tape, self._path)
        except TapeError as error:
            self.has_failed = True
            say(str(error))
            with suppress(OSError, TapeError):  # The run may never happen again.
                spare = Path(tempfile.mkdtemp(prefix="scriptdbg-"), "rescued.tape")
                files.write(tape, spare)
                say(f"The tape is in {spare} instead.")

    def _halt(self) -> None:
        self._program.halt()
        own_threads.start(self._finish_anyway)

    def _finish_anyway(self) -> None:
        time.sleep(_HALT_SECONDS)
        self.finish(0)
