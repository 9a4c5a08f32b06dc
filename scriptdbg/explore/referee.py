"""Follows one run, and ends it when it fails or has spent its budget."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.analysis.findings import Finding
from scriptdbg.explore import failures
from scriptdbg.explore.failures import Failure, Kind
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Diagnostic
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import NEVER, Audience, Rest, Runner
from scriptdbg_vm.seeded.scheduler import Scheduler

STEPS_PER_WAIT = 40
"""A statement is one step. This is about what a frame, a wait or a thread's life costs."""

OnFailure = Callable[[Scheduler, Kind], None]
"""Called at the very moment, on the thread that has the turn."""


class Referee(Audience):
    """Only the first failure counts, and the run may go on for `grace` steps after it."""

    def __init__(
        self, program: SeededProgram, budget: int, grace: int, on_failure: OnFailure | None
    ) -> None:
        self.failure: Failure | None = None
        self.cut_off: Failure | None = None
        self.has_raced = False
        """Even after the first failure."""
        self.switches = 0
        """How often the turn passed before the failure."""
        self._program = program
        self._scheduler = program.scheduler
        self._allowance = self._budget = budget
        self._grace = grace
        self._on_failure = on_failure or (lambda scheduler, kind: None)
        self._waits = 0
        program.is_halted, program.last_frame = False, NEVER
        self._scheduler.cut_at(budget)
        self._scheduler.audience = self

    @property
    def steps(self) -> int:
        return self._scheduler.statements + STEPS_PER_WAIT * self._waits

    @property
    def _is_undecided(self) -> bool:
        return self.failure is None and self._scheduler.ending is None

    def _fail(self, failure: Failure | None) -> None:
        if failure is not None and self._is_undecided:
            self.failure, self._budget = failure, self.steps + self._grace
            self._on_failure(self._scheduler, failure.kind)
            self._hold_to_budget()

    def _hold_to_budget(self) -> None:
        if self.steps >= self._budget:
            self._program.halt()
        else:
            self._scheduler.cut_at(self._budget - STEPS_PER_WAIT * self._waits)
        if self._program.is_halted:  # Ctrl-C may have come just before the line above.
            self._program.halt()

    def diagnosed(self, diagnostic: Diagnostic, context: Context) -> None:
        if diagnostic.ends_function and self._is_undecided:
            self._fail(failures.of_diagnostic(diagnostic, self._scheduler.current, context))

    def found(self, finding: Finding) -> None:
        self.has_raced = True
        self._fail(failures.of_finding(finding))

    def switching(self, runner: Runner, chosen: Runner, default: Runner) -> None:
        self.switches += self.failure is None
        if runner.rest is Rest.ENDED:  # It may have left a mutex locked.
            for other in self._scheduler.runners.values():
                self._look_for_hang(other)
            self._charge_for_wait()

    def blocking(self, runner: Runner) -> None:
        self._look_for_hang(runner)
        self._charge_for_wait()

    def _look_for_hang(self, runner: Runner) -> None:
        if self._is_undecided:
            self._fail(failures.of_hang(self._scheduler, runner))

    def _charge_for_wait(self) -> None:
        self._waits += 1
        self._hold_to_budget()

    def stuck(self) -> bool:
        for runner in self._scheduler.runners.values():
            self._look_for_hang(runner)
        if self._is_undecided:
            self._fail(failures.of_stall(self._scheduler))
        return False

    def frame_ended(self, frames: int) -> None:
        """A run of so many frames ends if each of them does, so each has the whole budget."""
        if self._program.options.frames is not None and self.failure is None:
            if self.steps < self._budget:
                self._budget = self.steps + self._allowance
            self._hold_to_budget()

    def ending(self, context: Context) -> None:
        """This comes at a natural end too, which `Rig` tells from a cut."""
        if self._is_undecided and self.steps >= self._budget:
            frames = engine_of(context.machine).frame
            self.cut_off = failures.of_cut(self._scheduler, context, frames)
            self._on_failure(self._scheduler, Kind.ENDLESS)
