"""The bound on script that the debugger runs: conditions, evaluations and captures."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from scriptdbg.core.errors import Busy, DebugError, TimedOut
from scriptdbg.core.parking import Parker
from scriptdbg.core.wait import Wait

Objection = Callable[[Wait], str | None]
"""Says why script may not make a wait, if it may not."""


class Leash:
    """The language calls `check` at each statement and `wait` for each wait, and unwinds the
    script if they raise."""

    def __init__(
        self, parker: Parker, seconds: float, objection: Objection = lambda wait: None
    ) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._parker = parker
        self._objection = objection
        self.failure: DebugError | None = None
        """Why the script must end, once it must."""
        self.on_pull: Callable[[], None] = lambda: None
        """For a language that cannot `check` as it goes, and interrupts its script instead."""

    def check(self) -> None:
        self._parker.tick()
        if failure := self.verdict():
            raise failure

    def verdict(self) -> DebugError | None:
        """Bring `failure` up to date, and give it. Any thread may call this."""
        if self.failure is None and time.monotonic() >= self._deadline:
            self.failure = self.timeout_error()
        return self.failure

    def wait(self, wait: Wait) -> None:
        """Sleep until `wake` or the script's own deadline. It may return early."""
        self.check()
        if why_not := self._objection(wait):
            self.failure = Busy(f"it would wait ({wait.describe()}), but {why_not}")
            raise self.failure
        deadline = min(wait.deadline or self._deadline, self._deadline)
        self._sleep(replace(wait, deadline=deadline))
        self.check()

    def wake(self) -> None:
        self._parker.post()

    def pull(self, error: DebugError) -> None:
        """End the script with this error. Any thread may call it."""
        self.failure = self.failure or error
        self.wake()
        self.on_pull()

    def timeout_error(self) -> TimedOut:
        return TimedOut(f"it did not finish within {self.seconds:g} s, and was abandoned")

    def _sleep(self, wait: Wait) -> None:
        assert wait.deadline is not None
        self._parker.sleep(wait.deadline - time.monotonic())
