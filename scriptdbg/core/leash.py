"""The bound on script that the debugger runs: conditions, evaluations and captures."""

from __future__ import annotations

import time
from collections.abc import Callable

from scriptdbg.core.errors import Busy, DebugError, TimedOut
from scriptdbg.core.parking import Parker


class Leash:
    """The language calls `check` at each statement and `wait` for each wait, and unwinds the
    script if they raise."""

    def __init__(
        self, parker: Parker, seconds: float, may_wait: Callable[[], bool] = lambda: True
    ) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._parker = parker
        self._may_wait = may_wait
        self._pulled: DebugError | None = None

    def check(self) -> None:
        self._parker.tick()
        if self._pulled is None and time.monotonic() >= self._deadline:
            self._pulled = self.timeout_error()
        if self._pulled is not None:
            raise self._pulled

    def wait(self, deadline: float | None, what: str) -> None:
        """Sleep until `wake` or the script's own deadline. It may return early."""
        self.check()
        if not self._may_wait():
            raise Busy(f"it would wait for {what}, which it may not do during a stop")
        until = self._deadline if deadline is None else min(deadline, self._deadline)
        self._parker.sleep(until - time.monotonic())
        self.check()

    def wake(self) -> None:
        self._parker.post()

    def pull(self, error: DebugError) -> None:
        """End the script with this error. Any thread may call it."""
        self._pulled = self._pulled or error
        self.wake()

    def timeout_error(self) -> TimedOut:
        return TimedOut(f"it did not finish within {self.seconds:g} s, and was abandoned")
