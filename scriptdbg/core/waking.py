"""Waking the threads that the debugger lets go.

Most steps are over long before hundreds of threads could all wake, and each would then have to park
again. So a step wakes only some at first, in turn, and the rest if it lasts.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from scriptdbg.core.state import Mode, State
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.timers import Timers

FIRST_WAVE = 16
SECOND_WAVE_SECONDS = 0.02


class Waker:
    """Guarded by the debugger's lock."""

    def __init__(self, state: State, threads: Mapping[int, DebugThread], timers: Timers) -> None:
        self._state = state
        self._threads = threads
        self._timers = timers
        self._turn = 0

    def wake(self, numbers: list[int]) -> None:
        step = self._state.step
        if len(numbers) > FIRST_WAVE and step is not None and self._state.mode is Mode.BARRIER:
            self._turn = (self._turn + FIRST_WAVE) % len(numbers)
            wave = (numbers * 2)[self._turn :][:FIRST_WAVE]
            numbers = [each for each in numbers if each == step.thread] + wave
            self._timers.start(self, SECOND_WAVE_SECONDS, self._wake_the_rest)
        self._let_go(numbers)

    def _wake_the_rest(self) -> None:
        state = self._state
        parked = [number for number, thread in state.threads.items() if thread.checked_in]
        self._let_go(filter(state.may_reclaim, parked))

    def _let_go(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._threads[number].let_go()
