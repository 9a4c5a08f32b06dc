"""The contexts of a mod that is being recorded, and their budgets."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial
from operator import length_hint
from typing import TYPE_CHECKING, NoReturn

from scriptdbg_vm.embedding.contexts import ModContext, ModThread
from scriptdbg_vm.embedding.taping.door import Door
from scriptdbg_vm.embedding.taping.machine import TapedVisit
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.budget import Budget

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.recorder import RecordedMachine

GRACE_STEPS = 100_000
"""How far past its budget a statement may go, so that the overrun comes before the next one."""


class Resting(ModContext):
    machine: RecordedMachine

    def doze(self, wait: Wait) -> float:
        """Sleep, and spend none of the budget. Return the seconds that are the script's doing."""
        self._check_stopped()
        self.origin._check_stopped()
        return 0.0 if self._renew_hooks() else self.hooks.timed_wait(wait)


class RecordedThread(Resting, ModThread):
    machine: RecordedMachine


class RecordedVisit(Resting, TapedVisit):
    machine: RecordedMachine

    def _new_budget(self, steps: int) -> Budget:
        return _LenientBudget(steps, self.machine.turns)

    def overrun(self) -> NoReturn:
        if not self.is_aside:  # Even the grace is spent, at a place that no tape could name.
            why = "a budget was spent in the middle of a statement"
            self.machine.abandon(why, statements_short=1)
        super().overrun()


class _LenientBudget(Budget):
    """Once it is spent, it calls the scheduler to the next statement."""

    __slots__ = ("_proper",)

    def __init__(self, limit: int, turns: Door) -> None:
        super().__init__(limit)
        self._proper = self.steps
        alarm: Iterator[None] = iter(partial(setattr, turns, "due", 0), None)
        self.steps = itertools.chain(self._proper, alarm, itertools.repeat(True, GRACE_STEPS))

    @property
    def left(self) -> int:
        return length_hint(self._proper)

    def spend(self, steps: int) -> None:
        next(itertools.islice(self._proper, steps, steps), None)
