"""Putting off the signal that would end the process, until a file has been written."""

from __future__ import annotations

import _thread
import os
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from scriptdbg.core import own_threads

FATAL_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_ROUSE_SECONDS = 0.05
_DYING_SECONDS = 5.0


class Interruption:
    """It is itself the handler. That may run inside any lock, so `begin_to_end` must leave the
    work to another thread, which then calls `conclude`."""

    def __init__(self, signals: Iterable[int], begin_to_end: Callable[[], None]) -> None:
        """Make it on the main thread."""
        self.number: int | None = None
        """The signal that came, if one has."""
        self._signals = tuple(signals)
        self._begin_to_end = begin_to_end
        self._is_concluded = False
        self._main, self._pid = _thread.get_ident(), os.getpid()
        for number in self._signals:
            signal.signal(number, self)

    def keep_main_awake(self) -> None:
        """Only main runs a handler. It sleeps through a signal that went to another thread, or that
        came just as it lay down. This takes the process's one wakeup descriptor."""
        if hasattr(signal, "pthread_kill"):
            heard, told = os.pipe()
            os.set_blocking(told, False)
            signal.set_wakeup_fd(told, warn_on_full_buffer=False)
            own_threads.start(lambda: self._rouse_main(heard))

    def conclude(self) -> None:
        """Any thread may call it. If a signal has come, this ends the process by it."""
        self._is_concluded = True
        if (number := self.number) is not None:
            os.kill(self._pid, number)  # Only main can put the default action back.
            time.sleep(_DYING_SECONDS)
            os._exit(128 + number)

    def withdraw(self) -> None:
        with suppress(ValueError):  # Off main it cannot be done.
            for number in self._signals:
                if self._handles(number):
                    signal.signal(number, signal.SIG_DFL)

    def __call__(self, number: int, frame: object) -> None:
        """A second signal waits for the file too, since a wrapper such as `timeout` sends two."""
        if not self._handles(number):
            return  # A handler of the program's is calling the one that it replaced.
        if self._is_concluded or os.getpid() != self._pid:
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)
        elif self.number is None:
            self.number = number
            self._begin_to_end()

    def _handles(self, number: int) -> bool:
        return signal.getsignal(number) is self

    def _rouse_main(self, heard: int) -> None:
        while (number := os.read(heard, 1)[0]) not in self._signals:
            pass
        while True:
            time.sleep(_ROUSE_SECONDS)
            if self.number is None or self._is_concluded:
                signal.pthread_kill(self._main, number)
