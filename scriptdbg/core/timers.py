"""Deadlines with no thread of their own: whoever does the I/O runs them."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable


class Timers:
    """Guarded by the debugger's lock, except for `soon`."""

    def __init__(self, on_start: Callable[[], None]) -> None:
        self._on_start = on_start
        self._pending: dict[Hashable, tuple[float, Callable[[], None]]] = {}
        self._asked: dict[Callable[[], None], None] = {}

    def start(self, key: Hashable, seconds: float, callback: Callable[[], None]) -> None:
        """This replaces any timer with the same key."""
        self._pending[key] = (time.monotonic() + seconds, callback)
        self._on_start()

    def soon(self, callback: Callable[[], None]) -> None:
        """It takes no lock, so the program may call it from a finalizer, which can run while any
        lock is held. Asking again before it has run changes nothing."""
        self._asked[callback] = None
        self._on_start()

    def cancel(self, key: Hashable) -> None:
        self._pending.pop(key, None)

    def next_deadline(self) -> float | None:
        return min((deadline for deadline, _ in self._pending.values()), default=None)

    def run_earliest(self) -> bool:
        """Run one timer if any is due. One at a time, as each may replace the others."""
        if self._asked:
            self._asked.popitem()[0]()
            return True
        now = time.monotonic()
        due = [key for key, (deadline, _) in self._pending.items() if deadline <= now]
        if due:
            _, callback = self._pending.pop(min(due, key=lambda key: self._pending[key][0]))
            callback()
        return bool(due)
