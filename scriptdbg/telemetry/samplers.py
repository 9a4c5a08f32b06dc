"""Events that the debugger's timers produce, for as long as somebody listens."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scriptdbg.telemetry import Telemetry

TICK_SECONDS = 0.1


class Sampler:
    """`sample` gets the seconds since its last call, or None if it has been idle. The debugger's
    lock is held for it."""

    def __init__(
        self, telemetry: Telemetry, root: str, sample: Callable[[float | None], None]
    ) -> None:
        self._telemetry = telemetry
        self._events = telemetry.instruments.events
        self._root = root
        self._sample = sample
        self._sampled_at: float | None = None
        self.is_running = False

    def review(self) -> None:
        """Any thread calls it, after a change of the subscriptions. It waits for no lock, since
        it may be in a finalizer, under one that the debugger's holder wants."""
        if not self.is_running and self._is_wanted():
            debugger = self._telemetry.debugger
            if debugger.lock.is_held():
                self.is_running, self._sampled_at = True, None
                self._tick()
            else:
                debugger.timers.soon(self.review)

    def _is_wanted(self) -> bool:
        return self._telemetry.is_joined() and self._events.is_any_heard_within(self._root)

    def _tick(self) -> None:
        if not self._is_wanted():
            self.is_running = False
            self.review()  # A thread that has just subscribed may have seen it running.
            return
        before, self._sampled_at = self._sampled_at, time.monotonic()
        self._sample(None if before is None else max(self._sampled_at - before, TICK_SECONDS))
        self._telemetry.debugger.timers.start(self, TICK_SECONDS, self._tick)
