"""`run --record`: writing the tape, however the program ends."""

from __future__ import annotations

import _thread
import os
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from scriptdbg.analysis.findings import EXIT_CODE
from scriptdbg.core import own_threads
from scriptdbg.core.stderr import say
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Ending
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import End, Tape, TapeError

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_HALT_SECONDS = 0.3
"""A program that has not halted by then is not running: it is stopped, or waits for input."""
_ROUSE_SECONDS = 0.05
_DYING_SECONDS = 5.0


class Recording:
    def __init__(self, program: SeededProgram, path: Path) -> None:
        """Make it on the main thread."""
        self.has_failed = False
        self._program = program
        self._path = path
        self._signal: int | None = None
        self._lock = _thread.allocate_lock()
        self._is_done = False
        self._main = _thread.get_ident()
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)
        if program.options.threads and hasattr(signal, "pthread_kill"):
            heard, told = os.pipe()
            os.set_blocking(told, False)
            signal.set_wakeup_fd(told, warn_on_full_buffer=False)
            own_threads.start(lambda: self._rouse_main(heard))

    def finish(self, exit_code: int) -> None:
        """Any thread may call it. If a signal ended the run, this then ends the process by it."""
        with self._lock:
            try:
                if not self._is_done and self._has_begun():
                    self._write(self._program.tape(self._end(exit_code)))
            finally:
                self._is_done = True
                if self._signal is not None:
                    _die_of(self._signal)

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

    def _interrupt(self, number: int, frame: object) -> None:
        """It may run inside any lock, so it leaves the work to other threads. A second signal waits
        for the tape too, since a wrapper such as `timeout` sends two."""
        if self._is_done:
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)
        elif self._signal is None:
            self._signal = number
            self._program.halt()
            own_threads.start(self._finish_anyway)

    def _finish_anyway(self) -> None:
        time.sleep(_HALT_SECONDS)
        self.finish(0)

    def _rouse_main(self, heard: int) -> None:
        """Only main runs a handler. It sleeps through a signal that went to another thread, or that
        came just as it lay down."""
        while (number := os.read(heard, 1)[0]) not in _SIGNALS:
            pass
        while True:
            time.sleep(_ROUSE_SECONDS)
            if self._signal is None or self._is_done:
                signal.pthread_kill(self._main, number)


def _die_of(number: int) -> None:
    """Only main can put the default action back, which its handler does."""
    os.kill(os.getpid(), number)
    time.sleep(_DYING_SECONDS)
    os._exit(128 + number)
