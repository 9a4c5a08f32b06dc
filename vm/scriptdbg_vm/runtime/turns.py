"""Keeps a crowd of busy threads from fighting over the GIL.

Python hands that lock to an arbitrary waiter. So with two hundred busy script threads, each frame
of main's, each `Thread.start` and each read by a debugger waits for about two hundred time slices.
Here only a few workers have a seat at a time, and the rest sleep in line. The seated ones still
interleave anywhere, so a script's races stay as they are.
"""

from __future__ import annotations

import _thread
import sys
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

SEATS = 3
TURN_SECONDS = 0.005


def has_gil() -> bool:
    is_enabled: bool = getattr(sys, "_is_gil_enabled", lambda: True)()
    return is_enabled


class Turns:
    """A seat is taken away after its time, so a thread that a debugger or the host holds in its
    seat delays nobody for long."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # Guards all below.
        self._seated: set[Context] = set()
        self._offered: set[Context] = set()  # Woken for a seat that they have not taken yet.
        self._line: dict[Context, None] = {}
        self._is_rotating = False

    def try_take(self, context: Context) -> bool:
        """Take a seat, or else get in line, to be woken with one."""
        if context in self._seated:
            return True
        with self._lock:
            if context in self._offered or self._has_room():
                self._offered.discard(context)
                self._seated.add(context)
                return True
            if not self._is_rotating:
                try:
                    _thread.start_new_thread(self._rotate, ())
                except RuntimeError:  # No thread is to be had, so nobody would end the wait.
                    return True
                self._is_rotating = True
            self._line[context] = None
            return False

    def is_offered(self, context: Context) -> bool:
        return context in self._offered

    def give_up(self, context: Context) -> None:
        with self._lock:
            self._seated.discard(context)
            self._offered.discard(context)
            self._line.pop(context, None)
            self._fill_seats()

    def _rotate(self) -> None:
        while True:
            time.sleep(TURN_SECONDS)
            with self._lock:
                self._is_rotating = bool(self._line)
                if not self._is_rotating:
                    return
                unseated, self._seated = self._seated, set()
                for context in unseated:
                    context.trap = True  # It asks again at its next statement.
                # A debugger is holding these. Left awake, they would all set off when it lets go.
                self._line.update(dict.fromkeys(self._offered))
                self._offered.clear()
                self._fill_seats()

    def _has_room(self) -> bool:
        return len(self._seated) + len(self._offered) < SEATS

    def _fill_seats(self) -> None:
        while self._line and self._has_room():
            context = next(iter(self._line))
            del self._line[context]
            self._offered.add(context)
            context.hooks.wake()
