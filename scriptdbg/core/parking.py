"""The one way in which the core puts a thread to sleep."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

POLL_INTERVAL = 1000
"""Safepoints from one poll to the next, in a process without threads."""


def take_sent_exception() -> None:
    """If another thread has sent this one an exception, entering a function raises it."""


class Parker:
    """A semaphore that counts to one. A post is only a hint: the sleeper must look again."""

    polls = False

    def __init__(self) -> None:
        self._post = threading.Lock()
        self._post.acquire()

    def post(self) -> None:
        if self._post.locked():  # A stop posts every thread, and most are posted already.
            with suppress(RuntimeError):
                self._post.release()

    def forget_post(self) -> None:
        self._post.acquire(blocking=False)

    def sleep(self, seconds: float | None) -> None:
        timeout = -1 if seconds is None else min(max(seconds, 0), threading.TIMEOUT_MAX)
        self._post.acquire(timeout=timeout)
        take_sent_exception()

    def tick(self) -> bool:
        """Count a safepoint, and say whether the network was polled."""
        return False


class PollingParker(Parker):
    """For a process without threads, where whoever would sleep does the I/O instead."""

    polls = True

    def __init__(self, poll: Callable[[float | None], None]) -> None:
        super().__init__()
        self._poll = poll
        self._safepoints = 0

    def sleep(self, seconds: float | None) -> None:
        self._poll(0 if self._post.acquire(blocking=False) else seconds)

    def tick(self) -> bool:
        self._safepoints += 1
        if self._safepoints % POLL_INTERVAL:
            return False
        self._poll(0)
        return True
