"""`run --profile`: writing the profile, however the program ends."""

from __future__ import annotations

import _thread
import os
import signal
import tempfile
from contextlib import suppress

from scriptdbg.core import own_threads
from scriptdbg.core.feature import Feature
from scriptdbg.core.interruption import FATAL_SIGNALS, Interruption
from scriptdbg.core.stderr import say
from scriptdbg.server.handlers.profiling import profile_of
from scriptdbg.telemetry.profiling import Profiling
from scriptdbg_protocol.saving import replace_file
from scriptdbg_protocol.speedscope import speedscope_file


class ProfileFile(Feature):
    _path: str | None = None
    """While it has yet to be written."""
    _interruption: Interruption | None = None

    def begin(self, program: str) -> None:
        """Switch the profiler on, for the file that `Checks.profile` names."""
        self._path, self._program = self.debugger.checks.profile, program
        self._pid, self._lock = os.getpid(), _thread.allocate_lock()
        self.debugger.feature(Profiling).keep_on()

    def write_on_signals(self) -> Interruption:
        """Those that would end the process at once. Call it on the main thread."""
        signals = (each for each in FATAL_SIGNALS if signal.getsignal(each) == signal.SIG_DFL)
        self._interruption = Interruption(signals, lambda: own_threads.start(self.finish))
        return self._interruption

    def write(self) -> None:
        """Any thread may call it. Only the first call writes, and none does in a forked child."""
        if self._path is not None and self._pid == os.getpid():
            with self._lock:
                if self._path is not None:
                    self._write(self._path)
                self._path = None

    def finish(self) -> None:
        try:
            self.write()
        finally:
            if self._interruption is not None:
                self._interruption.conclude()

    def let_go(self) -> None:
        if self._interruption is not None:
            self._interruption.withdraw()

    def _write(self, path: str) -> None:
        profile = profile_of(self.debugger)
        if not profile.threads and os.path.exists(path):  # The older one is worth more.
            say(f"nothing was timed, so {path} is left as it was")
            return
        for note in profile.notes:
            say(f"profile: {note}")
        data = speedscope_file(profile, self._program)
        try:
            replace_file(path, data)
        except OSError as error:
            say(f"cannot write the profile {path}: {error.strerror}")
            with suppress(OSError):  # The run may never happen again.
                spare = os.path.join(tempfile.mkdtemp(prefix="scriptdbg-"), "rescued.json")
                replace_file(spare, data)
                say(f"The profile is in {spare} instead.")
