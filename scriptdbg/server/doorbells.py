"""Waking a task of the I/O thread from any other thread.

trio's `run_sync_soon` takes a lock, under which the program's finalizers and signal handlers could
run and wait for another ringer. A ring here takes none, and runs no Python once it has begun.
"""

from __future__ import annotations

import socket
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import call

import trio

from scriptdbg.core.descriptor_mark import DescriptorMark


class Doorbells:
    """The socket pair that all the bells of one loop share."""

    def __init__(self) -> None:
        self.rung: deque[Doorbell] = deque()
        self._heard, self.wire = socket.socketpair()
        self._heard.setblocking(False)
        self.wire.setblocking(False)
        with suppress(OSError):  # It is TCP on Windows.
            self.wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._mark = None if sys.platform == "win32" else DescriptorMark(self.wire.fileno())

    def are_lost(self) -> bool:
        return self._mark is not None and not self._mark.is_still_ours()

    async def keep_answering(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._heard)
            with suppress(BlockingIOError):
                if not self._heard.recv(4096):
                    raise ConnectionError("the program has closed the debugger's socket")
            for _ in range(len(self.rung)):
                self.rung.popleft().ring_from_loop()

    def close(self) -> None:
        try:
            self.wire.close()  # First, so that a late ring raises no SIGPIPE.
        finally:
            self._heard.close()


class Doorbell:
    """Any thread rings, and one task waits. Rings that come together count as one."""

    def __init__(self, bells: Doorbells) -> None:
        self._event = trio.Event()
        self._is_rung = False
        self.is_broken = False
        self._bells = bells

    def ring(self) -> None:
        if self._is_rung:
            return
        if self._bells.are_lost():
            self._is_rung = self.is_broken = True
            return
        # Made each time, since to keep them would make a cycle for the collector.
        steps: tuple[Callable[[], object], ...] = (
            partial(setattr, self, "_is_rung", True),
            partial(self._bells.rung.append, self),
            partial(self._bells.wire.send, b"\0"),
        )
        try:
            any(map(call, steps))
        except BlockingIOError:  # The bytes that fill it will do.
            pass
        except OSError:  # The loop has just ended.
            self.is_broken = True
        except RecursionError:  # 3.11 counts calls of C too. No byte went, so the next must ring.
            self._is_rung = False
            raise

    def ring_from_loop(self) -> None:
        self._event.set()

    async def wait(self) -> None:
        """Look at the cause after this returns, not before."""
        await self._event.wait()
        self._event = trio.Event()
        self._is_rung = False
