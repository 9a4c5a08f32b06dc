"""The schedules that a search tries.

Each is asked again at the point after a wake-up, since what a thread does just after it has let
another go is where most faults lie. Some let a ready thread be *late*, by giving the turn to a
sleeper. That shows "wait a frame and hope", and its bound keeps a generous sleep from being blamed.
"""

from __future__ import annotations

import random
from collections.abc import Iterable

from scriptdbg_vm.seeded.clock import TICKS_PER_SECOND
from scriptdbg_vm.seeded.runner import NEVER, Runner
from scriptdbg_vm.seeded.scheduler import Scheduler
from scriptdbg_vm.seeded.strategies import Following, Strategy, options
from scriptdbg_vm.tapes.tape import Switch

MAX_LATENESS = TICKS_PER_SECOND // 10
"""In all, for one run."""

_PCT_DEPTHS = 2, 3, 1, 2, 3, 4, 6
_PATIENCE_BITS = 3, 1, 5, 8, 11
_POINTS_PER_SWITCH_BITS = 5
"""A run of 2**N points has a patience of up to 2**(N - this) at least, or it would crawl."""


class Lateness:
    """What is left of the time that one run may let pass while a thread is ready."""

    def __init__(self) -> None:
        self._left = MAX_LATENESS

    def allows(self, scheduler: Scheduler) -> list[Runner]:
        limit = scheduler.clock.now + self._left
        return [each for each, ends in scheduler.clock.sleepers.items() if ends <= limit]

    def spend_on(self, scheduler: Scheduler, chosen: Runner) -> None:
        self._left -= ticks_until(scheduler, chosen)


def ticks_until(scheduler: Scheduler, runner: Runner) -> int:
    """Nothing, unless it is a sleeper."""
    clock = scheduler.clock
    return clock.sleepers.get(runner, clock.now) - clock.now


class Measuring(Strategy):
    """Takes the default, and counts the points at which another thread could have had the turn.

    The others place their choices by that count, so a long start on one thread dilutes nothing."""

    hears_of_wakes = True

    def __init__(self) -> None:
        self.contested = 0
        self._counted_to = 0
        self._is_contested = False

    def choose(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        self.contested += (scheduler.point - self._counted_to) * self._is_contested
        self._counted_to = scheduler.point
        return self._pick(scheduler, runner, default, slice_is_over)

    def patience(self, scheduler: Scheduler, runner: Runner) -> int:
        self._is_contested = bool(scheduler.ready or scheduler.clock.sleepers)
        return self._patience() if self._is_contested else NEVER

    def _pick(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        return default

    def _patience(self) -> int:
        return NEVER


class _Chancing(Measuring):
    def __init__(self, seed: int, length: int) -> None:
        """`length` is how many contested points the run is expected to have."""
        super().__init__()
        self._random = random.Random(seed)
        self._lateness = Lateness()
        self._late_from = (0, self._below(length), NEVER, NEVER)[self._below(4)]

    def _below(self, limit: int) -> int:
        return int(self._random.random() * limit)  # The one method that Python keeps the same.

    def _pick(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        choices = options(scheduler, runner)
        if self.contested >= self._late_from:
            choices += self._lateness.allows(scheduler)
        chosen = self._among(choices, runner, slice_is_over)
        self._lateness.spend_on(scheduler, chosen)
        return chosen

    def _among(self, choices: list[Runner], runner: Runner, slice_is_over: bool) -> Runner:
        raise NotImplementedError


class RandomWalk(_Chancing):
    """Any thread, for up to 2**`bits` points, and as often for a few as for many."""

    def __init__(self, seed: int, length: int, bits: int) -> None:
        super().__init__(seed, length)
        self._bits = max(bits, length.bit_length() - _POINTS_PER_SWITCH_BITS)

    def _among(self, choices: list[Runner], runner: Runner, slice_is_over: bool) -> Runner:
        return choices[self._below(len(choices))]

    def _patience(self) -> int:
        return 1 + self._below(2 << self._below(self._bits))


class Priorities(_Chancing):
    """PCT: threads have random priorities, and the highest that can run does. At `depth` - 1 random
    points the running one drops to the lowest. So does one whose slice is over: it may be spinning.
    """

    def __init__(self, seed: int, length: int, depth: int) -> None:
        super().__init__(seed, length)
        self._priorities: dict[int, float] = {}
        self._lowest = 0.0
        self._drops = sorted((1 + self._below(length) for _ in range(depth - 1)), reverse=True)

    def _among(self, choices: list[Runner], runner: Runner, slice_is_over: bool) -> Runner:
        is_due = bool(self._drops) and self._drops[-1] <= self.contested
        if is_due:
            self._drops.pop()
        if is_due or slice_is_over:
            self._priorities[runner.number] = self._lowest = self._lowest - 1
        return max(choices, key=self._priority)

    def _priority(self, runner: Runner) -> float:
        if runner.number not in self._priorities:
            self._priorities[runner.number] = self._random.random()
        return self._priorities[runner.number]

    def _patience(self) -> int:
        return max(1, self._drops[-1] - self.contested) if self._drops else NEVER


def strategy_for(index: int, seed: int, length: int) -> Measuring:
    """The first run takes the default, and then the two kinds take turns."""
    if index == 0:
        return Measuring()
    turn = (index - 1) // 2
    if index % 2:
        return RandomWalk(seed, length, _PATIENCE_BITS[turn % len(_PATIENCE_BITS)])
    return Priorities(seed, length, _PCT_DEPTHS[turn % len(_PCT_DEPTHS)])


class Retracing(Following):
    """Follows switches that have been edited. One may now fall on a much longer sleep, and a
    failure that came of that would not be the program's fault."""

    def __init__(self, switches: Iterable[Switch]) -> None:
        super().__init__(switches)
        self._lateness = Lateness()

    def choose(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        chosen = super().choose(scheduler, runner, default, slice_is_over)
        if chosen in scheduler.clock.sleepers and chosen not in self._lateness.allows(scheduler):
            return default
        self._lateness.spend_on(scheduler, chosen)
        return chosen
