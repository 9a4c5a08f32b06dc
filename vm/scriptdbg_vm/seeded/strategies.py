"""Who gets the turn, when it is not the default. A checkpoint copies a strategy with its state."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import TYPE_CHECKING

from scriptdbg_vm.seeded.runner import NEVER, Rest, Runner
from scriptdbg_vm.tapes.tape import Switch

if TYPE_CHECKING:
    from scriptdbg_vm.seeded.scheduler import Scheduler

_FIRST_PATIENCE_BITS, _LAST_PATIENCE_BITS = 4, 10


class Strategy:
    """This one always takes the default."""

    hears_of_wakes = False
    """Whether to be asked at the very next point after a thread is woken or started."""

    def choose(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        """Give one of `options`, or of `scheduler.clock.sleepers`. `runner` has the turn."""
        return default

    def patience(self, scheduler: Scheduler, runner: Runner) -> int:
        """How many points may pass before `choose` is called, unless the runner has to wait."""
        return NEVER


def options(scheduler: Scheduler, runner: Runner) -> list[Runner]:
    """Those that can have the turn with no time passing."""
    can_stay = runner.rest in (Rest.STATEMENT, Rest.ACCESS)
    return [*scheduler.ready, runner] if can_stay else [*scheduler.ready]


class Shuffling(Strategy):
    """That of `run --seed`: any ready thread, for a while that is as often a few points as many."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def below(self, limit: int) -> int:
        return int(self._random.random() * limit)  # The one method that Python keeps the same.

    def choose(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        choices = options(scheduler, runner)
        return choices[self.below(len(choices))] if len(choices) > 1 else default

    def patience(self, scheduler: Scheduler, runner: Runner) -> int:
        """It grows with the run, so that a short one is well mixed and a long one is not slow."""
        bits = min(max(scheduler.point.bit_length() - 4, _FIRST_PATIENCE_BITS), _LAST_PATIENCE_BITS)
        return 1 + self.below(2 << self.below(bits))


class Course:
    """A tape's switches, by thread. It never changes, so checkpoints share it."""

    def __init__(self, switches: Iterable[Switch]) -> None:
        self.of: dict[int, list[Switch]] = {}
        for switch in switches:
            self.of.setdefault(switch.thread, []).append(switch)


class Following(Strategy):
    """Makes a tape's switches. One that cannot be made is passed over, and the take is told."""

    def __init__(self, switches: Iterable[Switch]) -> None:
        self._course = Course(switches)
        self._made: dict[int, int] = {}

    def _next(self, number: int) -> Switch | None:
        switches, made = self._course.of.get(number, ()), self._made.get(number, 0)
        return switches[made] if made < len(switches) else None

    def choose(
        self, scheduler: Scheduler, runner: Runner, default: Runner, slice_is_over: bool
    ) -> Runner:
        number, position = runner.number, (runner.statements, runner.offset)
        while (switch := self._next(number)) and (switch.statement, switch.offset) <= position:
            self._made[number] = self._made.get(number, 0) + 1
            chosen = scheduler.runners.get(switch.to)
            if (switch.statement, switch.offset) != position:
                why = f"it went past the place where the tape switches to thread {switch.to}"
            elif chosen is None:
                why = f"the tape switches to thread {switch.to}, and there is none"
            elif chosen in scheduler.clock.sleepers or chosen in options(scheduler, runner):
                return chosen
            else:
                why = f"the tape switches to thread {switch.to}, which is blocked"
            scheduler.take.leave(why)
        return default

    def patience(self, scheduler: Scheduler, runner: Runner) -> int:
        """Too soon does no harm, and each statement is at least one point."""
        if (switch := self._next(runner.number)) is None:
            return NEVER
        return max(1, switch.statement - runner.statements or switch.offset - runner.offset)
