"""The schedule of a mod on tape. These rules are part of the format.

Each thread of the host's that visits is a runner, beside the mod's own. A runner is *outside* while
it runs the host's code: between visits, or in a host function. Stepping out leaves the turn at the
*door*, and the journal says who takes it from there. So no host function holds the turn, and one
may wait for whatever it likes. The turn also goes to the door when nobody inside can go on.

The clock jumps only as far as the *horizon*, which the host moves: by `delta` for a frame, or by
the real time when no frames come. On the way there the threads get `STATEMENTS_PER_FRAME` at most,
so that a slow frame cannot make the next one slower.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_vm.embedding.contexts import ModThread
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.seeded.clock import TICKS_PER_FRAME, TICKS_PER_SECOND
from scriptdbg_vm.seeded.runner import Rest, Runner
from scriptdbg_vm.seeded.scheduler import STATEMENTS_PER_FRAME, Scheduler
from scriptdbg_vm.seeded.strategies import Strategy

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.seeded.take import Take

DOOR = Runner(0, "the host", None)
STATE = ("horizon", "last_entry_at", "outside", "visiting", "_last", "_allowance_ends")
"""What a checkpoint must hold besides."""


class HostedScheduler(Scheduler):
    def __init__(self, machine: Machine, take: Take, strategy: Strategy) -> None:
        super().__init__(machine, take, strategy)
        self.main = machine.main
        self.horizon = 0
        self.last_entry_at = 0
        """The count of statements at the journal's last entry."""
        self.outside: dict[Runner, None] = {}
        self.visiting: dict[Runner, int] = {}
        """The host's threads that are in a visit, and how many each is in."""
        self._last = self.current
        """Who last had the turn."""
        self._allowance_ends = 0

    @property
    def has_guest(self) -> bool:
        """Whether the host is waiting for the mod."""
        return any(each not in self.outside for each in self.visiting.copy())

    def has_turn(self, context: Context) -> bool:
        return self.current is self.runner_of(context.origin)

    def wake(self, context: Context) -> None:
        if self.runner_of(context.origin) not in self.outside:
            super().wake(context.origin)

    # On the thread that has the turn, or has the door.

    def check_running(self) -> None:
        """A visit outlives the `Aborted` that unwinds a run, and so must ask."""
        self._running()

    def greet(self, runner: Runner, origin: Context) -> None:
        """A thread of the host's, other than main, is about to visit."""
        runner.context = origin
        self.runners[runner.number] = self._by_context[origin] = runner

    def let_in(self, runner: Runner) -> None:
        self.outside.pop(runner, None)
        self.ready.pop(runner, None)
        self.clock.sleepers.pop(runner, None)
        if runner is not self._last:
            self._asks_at = self.point + self.strategy.patience(self, runner)
        self.current, self.due = runner, 0

    def begin_visit(self, visit: Context, ticks: int) -> None:
        runner = self.current
        runner.wait = None
        if not isinstance(visit.origin, ModThread):
            self.visiting[runner] = self.visiting.get(runner, 0) + 1
        if ticks:
            self._move_horizon(ticks)
            deadline = (self.clock.now + ticks) / TICKS_PER_SECOND
            self.wait(visit, Wait("frame", deadline=deadline), lambda: False, None)

    def end_visit(self) -> None:
        runner = self.current
        if depth := self.visiting.get(runner, 0):
            self.visiting[runner] = depth - 1
            if depth == 1:
                del self.visiting[runner]

    def step_out(self, context: Context) -> None:
        """For a host function, or after a visit. This does not wait."""
        runner, origin = self._running(), context.origin
        runner.context, runner.rest = context, Rest.WAIT
        self.outside[runner], self._last = None, runner
        is_away = runner not in self.visiting and not isinstance(origin, ModThread)
        if is_away and not origin.is_main:
            self.dismiss(origin)
            del self.outside[runner]
            runner.context = None
        if is_away and self.has_guest:
            self._carry_on(None)
        else:
            self._open_door()

    def attend_statement(self, context: Context) -> int:
        runner = self._running()
        if not runner.is_restored:
            self._check_budget(runner, context)
            if self.statements >= self._ticks_at:
                self._tick(runner, context)
        return super().attend_statement(context)

    def _tick(self, runner: Runner, context: Context) -> None:
        now = self.clock.now
        self._advance(self.horizon if now < self.horizon else now + TICKS_PER_FRAME)
        if not self.has_guest or self._is_knocked():
            runner.context, runner.rest = context, Rest.STATEMENT
            self.ready[runner], self._last = None, runner
            self._open_door()
            self._await_turn(runner, context)
            self.point += 1
            runner.is_restored = True  # It has made way here, as one that a checkpoint puts back.

    def _pass_turn(self, runner: Runner) -> None:
        runner.offset += 1
        self.point += 1
        self._last = runner
        self._carry_on(runner)

    def _carry_on(self, runner: Runner | None) -> None:
        """The strategy has a say only if `runner` has just had to give up the turn."""
        self._wake_sleepers()
        if not self.ready:
            self._open_door()
            return
        first = next(iter(self.ready))
        self._hand_to(first if runner is None else self._choose(runner, first, slice_is_over=False))

    def _wake_sleepers(self) -> None:
        clock = self.clock
        if not self.ready and clock.now < self.horizon:
            has_allowance = clock.sleepers and self.statements < self._allowance_ends
            self._advance(min(clock.earliest(), self.horizon) if has_allowance else self.horizon)

    def _move_horizon(self, ticks: int) -> None:
        self.horizon = max(self.horizon, self.clock.now + ticks)
        self._ticks_at = self._allowance_ends = self.statements + STATEMENTS_PER_FRAME
        self.due = 0

    # What a recording decides, and a replay reads.

    def _open_door(self) -> None:
        raise NotImplementedError

    def _is_knocked(self) -> bool:
        raise NotImplementedError

    def _check_budget(self, runner: Runner, context: Context) -> None:
        raise NotImplementedError
