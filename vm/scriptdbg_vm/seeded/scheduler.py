"""Runs real threads one at a time, in an order that depends on nothing but a strategy.

One thread has the *turn*, and only it runs script or touches anything here. The turn can pass at a
*point*: before a statement, before a shared access, at a wait, and at a thread's end. Each point
has a default, and a tape lists only the departures from it. These rules are part of its format:

- A thread keeps the turn until it waits, ends or has begun `SLICE` statements.
- The turn then goes to the thread that has been ready longest.
- Time stands still while threads run. It jumps to the next deadline when none is ready, and moves
  on a frame whenever `STATEMENTS_PER_FRAME` have run meanwhile, so spinning starves no sleeper.

A strategy may pick any ready thread instead, or a sleeper, whose deadline then comes at once.

A thread without the turn rests in its hooks, so a debugger sees it checked in. One that a debugger
holds simply keeps the turn, which is why a stop cannot change the schedule.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from scriptdbg_vm.bytecode.probe import HeardNames
from scriptdbg_vm.engine.roster import MAIN_THREAD_ID
from scriptdbg_vm.hooks import Aborted, Wait
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame, Target
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.seeded.clock import TICKS_PER_FRAME, Clock, to_ticks
from scriptdbg_vm.seeded.points import Points
from scriptdbg_vm.seeded.resuming import finish_instruction
from scriptdbg_vm.seeded.runner import NEVER, Audience, Ending, Rest, Runner
from scriptdbg_vm.seeded.strategies import Strategy
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.seeded.take import Take

SLICE = 1000
STATEMENTS_PER_FRAME = 10_000

_TURN = Wait("turn")
_NOBODY = Runner(0, "nobody", None)
_POLL_SECONDS = 0.05


class Scheduler:
    """Other threads may only read it, and call `aim`, `cut_at` and `unwind`."""

    def __init__(self, machine: Machine, take: Take, strategy: Strategy) -> None:
        self.take = take
        self.audience = Audience()
        self.probe = self._new_probe()
        self.goal = NEVER
        """The point at which to tell the audience."""
        self.cut = NEVER
        """How many statements may begin."""
        self.ending: Ending | None = None
        self.due = 0
        """The first point at which there may be something to do."""
        self._os_threads: set[threading.Thread] = set()
        # A checkpoint holds all below.
        self.strategy = strategy
        self.clock = Clock()
        self.point = 0
        """Counts all threads' points, and so names a moment. It is not stable between versions."""
        self.statements = 0
        self.current = Runner(MAIN_THREAD_ID, machine.main.name, machine.main)
        self.runners = {MAIN_THREAD_ID: self.current}
        self.ready: dict[Runner, None] = {}
        """Those that wait only for the turn, longest first."""
        self._by_context = {machine.main: self.current}
        self._asks_at = 0
        self._slice_ends = SLICE
        self._ticks_at = STATEMENTS_PER_FRAME
        machine.scheduler = self
        machine.heard_names, machine.probes = HeardNames([self.probe]), (self.probe,)

    def _new_probe(self) -> Points:
        return Points(self)

    @property
    def is_stuck(self) -> bool:
        return self.current is _NOBODY

    def runner_of(self, context: Context) -> Runner | None:
        return self._by_context.get(context)

    def has_turn(self, context: Context) -> bool:
        return self.current.context is context

    # For any thread.

    def aim(self, point: int) -> None:
        self.goal, self.due = point, 0

    def cut_at(self, statements: int) -> None:
        self.cut, self.due = statements, 0

    def unwind(self, ending: Ending) -> None:
        """Have every thread raise `Aborted` before it does any more."""
        self.ending, self.due = ending, 0
        for context in self._by_context.copy():
            context.stop()

    # What the VM says, on the thread that has the turn.

    def admit(self, scripts: Sequence[Script]) -> None:
        """They are compiled, and none has run."""
        self.take.admit(scripts)
        for script in scripts:
            for code in script.codes:
                code.instrument((self.probe,))

    def enrol(self, context: Context, number: int) -> Runner:
        """A thread is being started, or brought back from a checkpoint."""
        if (runner := self._by_context.get(context)) is None:
            runner = Runner(number, context.name, context, at=self.current.at)
            self.runners[number] = self._by_context[context] = runner
            self._make_ready(runner)
        return runner

    def carried_by(self, thread: threading.Thread) -> None:
        """It has been started for a runner."""
        self._os_threads -= {each for each in self._os_threads.copy() if not each.is_alive()}
        self._os_threads.add(thread)

    def dismiss(self, context: Context) -> None:
        """It is being stopped, and gets no more turns."""
        if self.ending is None and (runner := self._by_context.pop(context, None)):
            self.runners.pop(runner.number, None)
            self.ready.pop(runner, None)
            self.clock.sleepers.pop(runner, None)

    def wake(self, context: Context) -> None:
        runner = self._by_context.get(context)
        if runner is None or runner.rest is not Rest.WAIT or self.ending is not None:
            return
        if self.is_stuck:  # An evaluation has posted a semaphore, or unlocked a mutex.
            self._hand_to(runner)
        elif runner is not self.current:
            self._make_ready(runner)

    def attend_statement(self, context: Context) -> int:
        """Return the point at which the statement begins."""
        runner = self._running()
        if runner.is_restored:  # It had made way here already.
            runner.is_restored = False
        else:
            if self.statements >= self._ticks_at:
                self._advance(self.clock.now + TICKS_PER_FRAME)
            self._offer_turn(runner, context, Rest.STATEMENT, self.statements >= self._slice_ends)
        if self.statements >= self.cut:
            self.finish(context)
        self._go_on(context, at_statement=True)
        return self.point

    def attend_access(self, context: Context) -> None:
        self._offer_turn(self._running(), context, Rest.ACCESS, slice_is_over=False)
        self._go_on(context)

    def between_frames(self, context: Context) -> None:
        """A moment that can be gone to, at which the turn stays where it is."""
        self._running()
        self.point += 1

    def attend_goal(self, context: Context) -> None:
        self._go_on(context)

    def finish(self, context: Context) -> NoReturn:
        """The run has reached its cut."""
        self.audience.ending(context)
        if self.ending is None:
            self.unwind(Ending.CUT)
        raise Aborted("The run was cut off.")

    def wait(
        self, context: Context, wait: Wait, attempt: Callable[[], bool], waiters: Waiters | None
    ) -> bool:
        """As `Context.wait`."""
        if context.is_aside:
            if (is_taken := attempt()) or wait.deadline is not None:
                return is_taken
            raise ScriptError(
                f"It would wait ({wait.kind}), and a seeded run moves no other thread."
            )
        runner = self._running()
        ends = None if wait.deadline is None else to_ticks(wait.deadline)
        while not attempt():
            if ends is not None and self.clock.now >= ends:
                return False
            runner.context, runner.rest = context, Rest.WAIT
            runner.wait, runner.waiters = wait, waiters
            if ends is not None:
                self.clock.sleepers[runner] = ends
            with waiters.joined_by(context) if waiters else nullcontext():
                self.audience.blocking(runner)
                self._pass_turn(runner)
                self._await_turn(runner, context)
            self._end_wait(runner, context)
        return True

    # What a thread says of itself, with or without the turn.

    def await_first_turn(self, context: Context) -> None:
        if (runner := self._by_context.get(context)) is None:
            raise Aborted("The program has ended.")
        self._await_turn(runner, context)
        if not context.frames:  # It is new, or else an idle worker that a checkpoint put back.
            runner.is_restored = False
            if runner.rest is Rest.WAIT:
                self._end_restored_wait(runner, context)

    def take_up(self, context: Context, frames: list[Frame], target: Target) -> Value:
        """Go on from a checkpoint. Only the Python side of the thread's stack was lost, and that
        is rebuilt by coming to the statement again, or by finishing the instruction."""
        runner, top = self.current, frames[-1]
        frames[0].target = target
        context.frames += frames
        if runner.rest is Rest.STATEMENT:
            runner.statements -= 1
            top.pc -= 1
            self.due = 0
            return calls.PENDING
        runner.is_restored, wait = False, runner.wait
        self._end_restored_wait(runner, context)
        finish_instruction(context, wait)
        return calls.PENDING

    def retire(self, runner: Runner) -> None:
        """It has ended, and refers to nothing of the program's any more."""
        if runner is not self.current or self.ending is not None:
            return
        if runner.context is not None:
            self.dismiss(runner.context)
        runner.context, runner.rest = None, Rest.ENDED
        self._pass_turn(runner)

    def join_threads(self) -> None:
        """For main, once all are stopped. One that has ended may still be passing the turn, and
        may even start another."""
        while threads := self._os_threads.copy():
            for thread in threads:
                thread.join()
            self._os_threads -= threads

    # Passing the turn.

    def _running(self) -> Runner:
        if self.ending is not None:
            raise Aborted("The run is being unwound.")
        return self.current

    def _offer_turn(
        self, runner: Runner, context: Context, rest: Rest, slice_is_over: bool
    ) -> None:
        if not slice_is_over and self.point < self._asks_at:
            return
        runner.context, runner.rest = context, rest
        default = next(iter(self.ready), runner) if slice_is_over else runner
        chosen = self._choose(runner, default, slice_is_over)
        if chosen is not runner:
            self.ready[runner] = None
            self._hand_to(chosen)
            self._await_turn(runner, context)
            self.point += 1
        else:
            if slice_is_over:
                self._slice_ends = self.statements + SLICE
            self._asks_at = self.point + self.strategy.patience(self, runner)

    def _pass_turn(self, runner: Runner) -> None:
        """It cannot go on."""
        runner.offset += 1
        self.point += 1
        if not self.ready:
            if self._nothing_can_happen():
                self._get_stuck()
                return
            self._advance(self.clock.earliest())
        self._hand_to(self._choose(runner, next(iter(self.ready)), slice_is_over=False))

    def _get_stuck(self) -> None:
        self.current = _NOBODY
        if not self.audience.stuck() and self.ending is None:
            self.unwind(Ending.STUCK)

    def _nothing_can_happen(self) -> bool:
        """Main's frames are no event if they have no work, and it has just seen that."""
        sleepers, wait = self.clock.sleepers, self.current.wait
        is_idle = wait is not None and wait.idle_at is not None
        return len(sleepers) <= is_idle

    def _choose(self, runner: Runner, default: Runner, slice_is_over: bool) -> Runner:
        chosen = self.strategy.choose(self, runner, default, slice_is_over)
        if chosen is not default:
            self.take.switched(runner, chosen)
        if chosen is not runner:
            self.audience.switching(runner, chosen, default)
        if chosen in self.clock.sleepers:
            self._advance(self.clock.sleepers[chosen])
        return chosen

    def _hand_to(self, chosen: Runner) -> None:
        self.ready.pop(chosen, None)
        self.clock.sleepers.pop(chosen, None)
        self._slice_ends = self.statements + SLICE
        self._asks_at, self.due = self.point + self.strategy.patience(self, chosen), 0
        assert chosen.context is not None
        hooks, is_another = chosen.context.hooks, chosen is not self.current
        self.current = chosen  # From here on, nothing is ours.
        if is_another:
            hooks.wake()

    def _await_turn(self, runner: Runner, context: Context) -> None:
        while self.current is not runner:
            context.sleep(self._as_the_hooks_see(runner.wait))
        self._running()

    def _as_the_hooks_see(self, wait: Wait | None) -> Wait:
        if wait is None or wait.deadline is None:
            return wait or _TURN
        if self.is_stuck:  # Main's frames are idle, which a debugger wants to see again and again.
            now = time.monotonic()
            return replace(wait, deadline=now + _POLL_SECONDS, idle_at=now)
        return replace(wait, deadline=math.inf, idle_at=None)

    def _end_wait(self, runner: Runner, context: Context) -> None:
        wait, runner.wait, runner.waiters = runner.wait, None, None
        if wait is not None and wait.deadline is not None:
            while time.monotonic() < self.clock.not_before and self.audience.is_watching():
                context.sleep(replace(wait, deadline=self.clock.not_before, idle_at=None))
            self._running()
        self.point += 1
        self._go_on(context)

    def _end_restored_wait(self, runner: Runner, context: Context) -> None:
        if runner.waiters is not None:
            runner.waiters.part_with(context)
        self._end_wait(runner, context)

    def _make_ready(self, runner: Runner) -> None:
        self.clock.sleepers.pop(runner, None)
        self.ready.setdefault(runner)
        if self.strategy.hears_of_wakes:
            self._asks_at = self.due = 0

    def _advance(self, to: int) -> None:
        self._ticks_at = self.statements + STATEMENTS_PER_FRAME
        for runner in self.clock.advance(to, is_paced=self.audience.is_watching()):
            self._make_ready(runner)

    def _go_on(self, context: Context, *, at_statement: bool = False) -> None:
        if self.point >= self.goal:
            self.goal = NEVER
            self.audience.arrived(context, at_statement=at_statement)
        # A statement takes a point at least, so a count of those gives a point that is not late.
        goal, cut = self.goal, self.cut
        left = min(self._slice_ends, self._ticks_at, cut) - self.statements
        self.due = min(self._asks_at, goal, self.point + left)
        if (goal, cut, None) != (
            self.goal,
            self.cut,
            self.ending,
        ):  # Another thread has just asked.
            self.due = 0
            self._running()
