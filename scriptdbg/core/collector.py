"""Putting garbage collection off while a finalizer of the program's could hang the debugger.

Whoever allocates collects. In a stop that is only us, and a finalizer on the I/O thread could wait
for ever on a lock that a parked thread holds. Under a lock of ours, one could join a thread that
needs that lock in order to end.
"""

from __future__ import annotations

import gc
from _thread import get_ident
from collections.abc import Callable
from gc import get_threshold, set_threshold  # The program may mock those in `gc`.

from scriptdbg.core.gil import HAS_GIL

_HIGH_THRESHOLD = 200_003
"""More objects than the debugger makes. Threads that go on running still reach it, and collect."""
STOP = "stop"


class _Collector:
    def __init__(self) -> None:
        self.minds_locks = False
        self._reasons: set[object] = set()
        self._programs_threshold = 0

    def expect_finalizers(self) -> None:
        """With no GIL, a new threshold stops every thread, which is too dear for each lock."""
        self.minds_locks = HAS_GIL

    def put_off(self, reason: object) -> None:
        self._reasons.add(reason)
        self._raise_threshold()

    def is_put_off(self, reason: object) -> bool:
        return reason in self._reasons

    def allow(self, reason: object) -> None:
        """An overdue collection follows the last reason, so call it where one may run."""
        self._reasons.discard(reason)
        while not self._reasons and self._is_raised():
            set_threshold(self._programs_threshold)
            if not self._reasons:
                return
            self._raise_threshold()  # One came just now and found it high. It may go as fast.

    def allow_always(self) -> None:
        """For the child of a fork, which lacks the threads that had reasons."""
        self._reasons.clear()
        self.allow(STOP)

    def end_stop(self, is_holding: Callable[[], bool]) -> None:
        """It needs no lock, so the next stop may begin at any moment."""
        while not is_holding():
            self.allow(STOP)
            if not is_holding():
                return
            self.put_off(STOP)

    def catch_up(self, is_holding: Callable[[], bool]) -> None:
        """After a stop, on a thread of ours that is free to wait in a finalizer."""
        if self._is_raised() and gc.isenabled():
            gc.collect(0)
        self.end_stop(is_holding)

    def _is_raised(self) -> bool:
        return bool(self._programs_threshold) and get_threshold()[0] == _HIGH_THRESHOLD

    def _raise_threshold(self) -> None:
        threshold = get_threshold()[0]
        if 0 < threshold < _HIGH_THRESHOLD:
            self._programs_threshold = threshold
            set_threshold(_HIGH_THRESHOLD)


COLLECTOR = _Collector()


class NoCollection:
    """Enter it before a lock, and leave it after. Each lock has its own, and it does not nest."""

    def __enter__(self) -> None:
        if COLLECTOR.minds_locks:
            COLLECTOR.put_off((self, get_ident()))

    def __exit__(self, *exception: object) -> None:
        if COLLECTOR.minds_locks:
            COLLECTOR.allow((self, get_ident()))
