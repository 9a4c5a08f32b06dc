"""Keeping garbage collection off the debugger's threads during a stop.

Whoever allocates collects, and in a stop that is only us. A finalizer of the program's would then
run on the I/O thread, where it could wait for ever on a lock that a parked thread holds.
"""

from __future__ import annotations

import gc

_HIGH_THRESHOLD = 200_003
"""More objects than the debugger makes. Threads that go on running still reach it, and collect."""


class Collector:
    def __init__(self) -> None:
        self._programs_threshold = 0

    def put_off(self) -> None:
        threshold = gc.get_threshold()[0]
        if 0 < threshold < _HIGH_THRESHOLD:
            self._programs_threshold = threshold
            gc.set_threshold(_HIGH_THRESHOLD)

    def is_put_off(self) -> bool:
        return bool(self._programs_threshold) and gc.get_threshold()[0] == _HIGH_THRESHOLD

    def restore(self) -> None:
        """An overdue collection follows, so not on the I/O thread nor under the debugger's lock."""
        if self.is_put_off():
            gc.set_threshold(self._programs_threshold)

    def catch_up(self) -> None:
        """As `restore`, on a thread of ours that is free to wait in a finalizer."""
        if self.is_put_off() and gc.isenabled():
            gc.collect(0)
        self.restore()
