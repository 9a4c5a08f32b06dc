"""The thread that looks at the graph, so that the program's own need do next to nothing.

It is not the I/O thread, since it writes to stderr, which may block, and is wanted with no socket.
It starts when it is first called, and sleeps while no wait could become a hang.
"""

from __future__ import annotations

import _thread
from collections.abc import Callable

from scriptdbg.core import own_threads
from scriptdbg.core.parking import Parker


class Patrol:
    def __init__(self, look: Callable[[], float], is_needed: Callable[[], bool]) -> None:
        """`look` gives the seconds until the next look."""
        self.is_awake = False
        """It will ask `is_needed` again without being called."""
        self._look = look
        self._is_needed = is_needed
        self._is_urgent = False
        self._parker = Parker()
        self._unstarted = _thread.allocate_lock()

    def call(self, is_urgent: bool = False) -> None:
        """Any thread may, at any moment. It never blocks."""
        if is_urgent:
            self._is_urgent = True
        self._parker.post()
        if self._unstarted.acquire(False):
            try:
                own_threads.start(self._run)
            except RuntimeError:  # No thread is to be had just now.
                self._unstarted.release()

    def _run(self) -> None:
        while True:
            self.is_awake, self._is_urgent = True, False
            seconds = self._look()
            self.is_awake = False
            if not (self._is_urgent or self._is_needed()):
                self._parker.sleep(None)
            self.is_awake = True
            self._parker.forget_post()  # Most waits are short, and must not each cause a look.
            if not self._is_urgent:
                self._parker.sleep(seconds)
