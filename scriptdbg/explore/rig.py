"""Runs one program again and again, unseen, under whatever strategy it is given."""

from __future__ import annotations

import io
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TextIO, cast

from scriptdbg.analysis.findings import Finding, Findings
from scriptdbg.captures.registry import Captures
from scriptdbg.core.checks import Checks
from scriptdbg.core.debugger import Debugger
from scriptdbg.explore.failures import Failure
from scriptdbg.explore.referee import OnFailure, Referee
from scriptdbg.languages.gdscript.hooks import DebugHooks
from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_vm.engine.program import Options
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Diagnostic, Hooks, ThreadHooks
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.seeded.program import SeededProgram
from scriptdbg_vm.seeded.runner import Ending
from scriptdbg_vm.seeded.strategies import Strategy
from scriptdbg_vm.tapes.tape import Switch


@dataclass(frozen=True)
class Subject:
    file: Path
    args: Sequence[str] = ()
    call: str | None = None
    frames: int | None = None
    stubs: Sequence[Path] = ()
    races: bool = False


class Outcome(NamedTuple):
    seed: int
    failure: Failure | None
    exit_code: int
    steps: int
    switches: int
    """How often the turn passed, for whatever reason."""
    departures: Sequence[Switch]
    """The switches that were not the default, which is all that a tape lists. Of a failure only."""
    had_threads: bool


class Interrupted(Exception):
    """`Rig.interrupt` was called, and the run says nothing of the program."""


class Rig:
    """Making one raises `CompileFailed` or `UsageError`. The calling thread is the runs' main."""

    referee: Referee

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.is_interrupted = False
        supply_instruments()
        self.program = self._compile()
        self._is_used = False

    def _compile(self) -> SeededProgram:
        it, nowhere = self.subject, cast(TextIO, _Nowhere())
        hooks = _RaceHooks(self) if it.races else _PlainHooks(self)
        options = Options(it.file, it.args, it.frames, it.call, it.stubs, hooks=hooks)
        program = SeededProgram(replace(options, stdout=nowhere, stderr=nowhere))
        program.setup = replace(program.setup, races=it.races)
        program.compile()
        return program

    def renew(self) -> None:
        """Forget the earlier runs altogether, with the scripts that only they have loaded."""
        if self._is_used:
            self.program, self._is_used = self._compile(), False

    def run(
        self,
        seed: int,
        strategy: Strategy,
        budget: int,
        grace: int = 0,
        on_failure: OnFailure | None = None,
    ) -> Outcome:
        if self.subject.races:  # A debugger serves one run.
            self.renew()
        program = self.program
        self.referee = referee = Referee(program, budget, grace, on_failure)
        self.check_interrupted()
        exit_code = self._play(seed, strategy)
        program.scheduler.join_threads()  # None may live on into the next run.
        had_threads = engine_of(program.machine).threads.has_started_any
        self.check_interrupted()
        is_cut = program.scheduler.ending is Ending.CUT
        failure = referee.failure or (referee.cut_off if is_cut else None)
        departures = program.take.switches() if failure else ()
        return Outcome(
            seed, failure, exit_code, referee.steps, referee.switches, departures, had_threads
        )

    def _play(self, seed: int, strategy: Strategy) -> int:
        program = self.program
        if self._is_used:
            return program.run_again(seed, strategy)
        self._is_used = True
        program.take.start_over(seed)
        program.scheduler.strategy = strategy
        return program.run()

    def interrupt(self) -> None:
        """A signal handler may call it. Runs are refused until `is_interrupted` is cleared."""
        self.is_interrupted = True
        self.program.halt()

    def check_interrupted(self) -> None:
        if self.is_interrupted:
            raise Interrupted


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _PlainHooks(Hooks):
    def __init__(self, rig: Rig) -> None:
        self._rig = rig

    def thread_started(self, context: Context) -> ThreadHooks:
        return _PlainThreadHooks(self._rig.referee, context)


class _PlainThreadHooks(ThreadHooks):
    def __init__(self, referee: Referee, context: Context) -> None:
        super().__init__()
        self._referee = referee
        self._context = context

    def diagnosed(self, diagnostic: Diagnostic) -> None:
        self._referee.diagnosed(diagnostic, self._context)


class _RaceHooks(DebugHooks):
    """Those of `run --races`, with a debugger that has no client and no thread of its own."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        debugger = Debugger(checks=Checks(races=True))
        debugger.may_start_threads, debugger.machine.is_scheduled = False, True
        debugger.features = {Findings: _FindingsForReferee(debugger, rig)}
        super().__init__(debugger, Captures(), rig.subject.file, on_ready=lambda: None)

    def thread_started(self, context: Context) -> ThreadHooks:
        hooks, referee = super().thread_started(context), self._rig.referee
        tell_debugger = hooks.diagnosed

        def diagnosed(diagnostic: Diagnostic) -> None:
            referee.diagnosed(diagnostic, context)
            tell_debugger(diagnostic)

        hooks.diagnosed = diagnosed  # type: ignore[method-assign]
        return hooks


class _FindingsForReferee(Findings):
    def __init__(self, debugger: Debugger, rig: Rig) -> None:
        super().__init__(debugger)
        self._rig = rig

    def report(self, key: Hashable, finding: Finding, *, fails: bool = False) -> Finding | None:
        if fails:
            self._rig.referee.found(finding)
        return super().report(key, finding, fails=fails)

    def say_once(self, finding: Finding) -> None:
        """The search is silent."""
