"""The scheduler of a recording, where real threads come to the door at real times.

There is no timer thread. Whoever waits inside for the host or the clock looks at the door now and
then, and moves the horizon if the host has left it open for too long.

A recording can end at any instruction, as by KeyboardInterrupt. So nothing is repaired: the threads
are let *loose*, and from then on run as those of any mod.
"""

from __future__ import annotations

import _thread
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from scriptdbg_vm.embedding.taping.journal import Writer
from scriptdbg_vm.embedding.taping.turns import DOOR, HostedScheduler
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.budget import STEPS_PER_SECOND
from scriptdbg_vm.runtime.chance import Chance
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.seeded.clock import TICKS_PER_SECOND, to_ticks
from scriptdbg_vm.seeded.runner import NEVER, Runner
from scriptdbg_vm.seeded.strategies import Shuffling

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.taping.contexts import RecordedVisit, Resting
    from scriptdbg_vm.embedding.taping.recorder import RecordedMachine

LULL_SECONDS = 0.25
"""With no frame for this long, the clock follows the real one."""
PATIENCE_SECONDS = 0.02
"""How long a host function may keep a visit of another thread's waiting."""
STALL_SECONDS = 5.0
"""A thread that keeps the turn for this long and runs no script is probably waiting for us."""
_GRAIN_SECONDS = 0.01
_POLL_SECONDS = 0.02
_LONGEST_SECONDS = 86_400.0


class _Loose(Exception):
    pass


class Door(HostedScheduler):
    take: Writer

    def __init__(self, machine: RecordedMachine, take: Writer) -> None:
        super().__init__(machine, take, Shuffling(take.seed))
        take.scheduler = self
        self.is_loose = False
        self._machine = machine
        self._lock = _thread.RLock()  # Guards the three below. A signal handler may come back in.
        self._is_open = False
        self._queue: deque[Context] = deque()
        self._keeper: Context | None = None
        """Who has been given the door, and is yet to be let in."""
        self._resting: set[Context] = set()
        self._dozing: set[Runner] = set()
        """Those that sleep with no timeout."""
        self._overdue: set[Runner] = set()
        """Those whose budget has run out in a wait."""
        self._time_is_due = math.inf
        self._framed_at = self._ticked_at = time.monotonic()
        self._clock_at_frame = 0
        self._real_less_ours = 0.0
        self.step_out(machine.main)

    @property
    def is_deadlocked(self) -> bool:
        """Main is waiting in the mod, and nothing in it can end the wait."""
        is_still = self.current is DOOR and not (self.ready or self.clock.sleepers or self.outside)
        return is_still and self._by_context[self.main] in self.visiting

    def is_inside(self, origin: Context) -> bool:
        runner = self.runner_of(origin)
        return runner is not None and runner not in self.outside

    def let_loose(self, *, wakes: bool = True) -> None:
        """Any thread may call it, whatever state all this is in."""
        self._real_less_ours = time.monotonic() - self.clock.seconds()
        self.is_loose, self.due = True, NEVER
        self._leave_the_machine()
        for context in self._resting.copy() if wakes else ():
            context.hooks.wake()

    def _leave_the_machine(self) -> None:
        machine = self._machine
        machine.scheduler, machine.chance = None, Chance()
        machine.engine.started_at = self._real_less_ours

    # The door

    def knock(self, context: Context) -> bool:
        """Wait for the door. Return false if the recording ends first."""
        if self.is_loose:
            return False
        with self._lock:
            if self._is_open:
                self._is_open = False
                return True
            self._queue.append(context)
        point, stalled = self.point, 0.0
        while self._keeper is not context and not self.is_loose:
            deadline = time.monotonic() + STALL_SECONDS / 5
            stalled += self._doze(context, Wait("frame", deadline=deadline))
            if self.point != point:
                point, stalled = self.point, 0.0
            elif stalled >= STALL_SECONDS:
                self._machine.abandon("a thread was held up in the mod while another waited for it")
        self._keeper = None
        return not self.is_loose

    def pass_on(self) -> None:
        """Give the door to the next, or leave it open."""
        with self._lock:
            if self._queue:
                self._keeper = keeper = self._queue.popleft()
                keeper.hooks.wake()
            else:
                self._is_open = True

    def _try_door(self) -> bool:
        with self._lock:
            was_open, self._is_open = self._is_open, False
        return was_open

    def _open_door(self) -> None:
        self.current = DOOR
        if first := self._first_to_go_on():
            self._time_is_due = self._when_to_pass_time(first)
            if first in self._dozing and first.context is not None:
                first.context.hooks.wake()
        else:
            self._time_is_due = math.inf
        self.pass_on()

    def _is_knocked(self) -> bool:
        is_knocked = bool(self._queue or self._overdue)
        if is_knocked:
            self.take.note("knock", self.statements - self.last_entry_at)
        return is_knocked

    # Time

    def ticks_for(self, delta: float | None) -> int:
        """What the threads get before a visit: a frame's, if it has a `delta`."""
        now = time.monotonic()
        if delta is not None:
            passed = self.clock.now - self._clock_at_frame
            ticks = max(1, to_ticks(min(delta, _LONGEST_SECONDS)) - passed)
            self._framed_at, self._clock_at_frame = now, self.clock.now + ticks
            return ticks
        if now < max(self._framed_at + LULL_SECONDS, self._ticked_at + _GRAIN_SECONDS):
            return 0
        return to_ticks(now - self._ticked_at)

    def _first_to_go_on(self) -> Runner | None:
        sleepers = self.clock.sleepers
        return next(iter(self.ready), None) or min(sleepers, key=sleepers.__getitem__, default=None)

    def _when_to_pass_time(self, first: Runner) -> float:
        wakes = self.clock.sleepers.get(first, 0)
        if wakes > max(self.horizon, self.clock.now):
            due = self._ticked_at + (wakes - self.clock.now) / TICKS_PER_SECOND
        else:
            main = self._by_context[self.main]
            may_return = any(each is not main or each in self.visiting for each in self.outside)
            due = time.monotonic() + PATIENCE_SECONDS * may_return
        if self.has_guest:
            return due
        return max(due, self._framed_at + LULL_SECONDS, self._ticked_at + _GRAIN_SECONDS)

    def _advance(self, to: int) -> None:
        self._ticked_at = time.monotonic()
        super()._advance(to)

    def _let_time_pass(self) -> None:
        """It has the door."""
        now = time.monotonic()
        if now < self._time_is_due:  # The door has been used since this thread looked.
            self.pass_on()
            return
        ticks, self._ticked_at = max(1, to_ticks(now - self._ticked_at)), now
        self.take.note("time", ticks)
        self._move_horizon(ticks)
        self._carry_on(None)
        self._machine.check_room()

    # Waiting

    def wait(
        self, context: Context, wait: Wait, attempt: Callable[[], bool], waiters: Waiters | None
    ) -> bool:
        try:
            if self.is_loose:
                raise _Loose
            return super().wait(context, wait, attempt, waiters)
        except _Loose:
            self._leave_the_machine()  # `let_loose` may not have got so far.
        if wait.kind == "frame":
            return False
        if wait.deadline is not None:
            wait = replace(wait, deadline=wait.deadline + self._real_less_ours)
        return context.wait(wait, attempt, waiters)

    def _end_wait(self, runner: Runner, context: Context) -> None:
        if self.is_loose:
            raise _Loose
        super()._end_wait(runner, context)

    def _await_turn(self, runner: Runner, context: Context) -> None:
        try:
            while self.current is not runner and not self.is_loose:
                self._dozing.add(runner)  # Before it looks, so that no waking is missed.
                self._rest(runner, context)
        finally:
            self._dozing.discard(runner)
            self._overdue.discard(runner)

    def _rest(self, runner: Runner, context: Context) -> None:
        now, wait, is_ready = time.monotonic(), runner.wait, runner in self.ready
        if is_ready or wait is None or wait.kind == "frame":
            wait, budget = Wait("frame"), None
        else:
            budget = context.budget
        until = math.inf
        if is_ready or runner in self.clock.sleepers:
            self._dozing.discard(runner)
            due = self._time_is_due
            if due <= now and self._try_door():
                self._let_time_pass()
                return
            until = min(now + _POLL_SECONDS, due if due > now else math.inf)
        if budget is None or budget.left:
            until = min(until, now + budget.left / STEPS_PER_SECOND if budget else math.inf)
        elif self._try_door():
            self._time_out(runner, cast("RecordedVisit", context), budget.limit)
            return
        else:
            self._overdue.add(runner)
            until = now + _GRAIN_SECONDS
        seconds = self._doze(context, replace(wait, deadline=None if until == math.inf else until))
        if budget is not None:
            budget.spend(math.ceil(seconds * STEPS_PER_SECOND))

    def _doze(self, context: Context, wait: Wait) -> float:
        """Return the seconds that it took, less those of a debugger's stop."""
        self._resting.add(context)
        try:
            return 0.0 if self.is_loose else cast("Resting", context).doze(wait)
        finally:
            self._resting.discard(context)

    # Budgets

    def _time_out(self, runner: Runner, visit: RecordedVisit, limit: int) -> None:
        """It has the door."""
        if runner in self.ready:
            self.pass_on()
            return
        self.take.note("timeout", runner.number, limit)
        self.let_in(runner)
        runner.wait = runner.waiters = None
        visit.stop_for_budget(limit)

    def _check_budget(self, runner: Runner, context: Context) -> None:
        if (budget := context.budget) is not None and not budget.left:
            statements = self.statements - self.last_entry_at
            self.take.note("overrun", runner.number, statements, budget.limit)
            cast("RecordedVisit", context).stop_for_budget(budget.limit)

    def _go_on(self, context: Context, *, at_statement: bool = False) -> None:
        super()._go_on(context, at_statement=at_statement)
        if context.budget is not None and not context.budget.left:
            self.due = 0

    # The probe stays in the code, and a thread may be anywhere in here, when it is let loose.

    def attend_statement(self, context: Context) -> int:
        if not self.is_loose:
            return super().attend_statement(context)
        self.due = NEVER
        return self.point

    def attend_access(self, context: Context) -> None:
        if not self.is_loose:
            super().attend_access(context)

    def begin_visit(self, visit: Context, ticks: int) -> None:
        if not self.is_loose:
            super().begin_visit(visit, ticks)

    def end_visit(self) -> None:
        if not self.is_loose:
            super().end_visit()

    def step_out(self, context: Context) -> None:
        if not self.is_loose:
            super().step_out(context)

    def retire(self, runner: Runner) -> None:
        if not self.is_loose:
            super().retire(runner)
