"""A mod that is being recorded.

The host must not decide, unrecorded, when a value of the mod's dies. So its handles hold only the
number of a loan, and its code runs where no traceback can lead back to the VM's frames.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable as Function
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from scriptdbg_vm.embedding.bridge import Bridge, Hold
from scriptdbg_vm.embedding.contexts import ModThread, Visit
from scriptdbg_vm.embedding.errors import ModError
from scriptdbg_vm.embedding.handles import Request
from scriptdbg_vm.embedding.hosted import HostObject
from scriptdbg_vm.embedding.machine import Result, Settings
from scriptdbg_vm.embedding.taping import offer
from scriptdbg_vm.embedding.taping.bridge import RecordedBridge
from scriptdbg_vm.embedding.taping.contexts import RecordedThread, RecordedVisit
from scriptdbg_vm.embedding.taping.door import Door
from scriptdbg_vm.embedding.taping.journal import Writer
from scriptdbg_vm.embedding.taping.loans import (
    NOT_LENT,
    HostLoans,
    LentFunction,
    LentObject,
    Ticket,
)
from scriptdbg_vm.embedding.taping.machine import TapedMachine
from scriptdbg_vm.embedding.taping.values import Plain, encode
from scriptdbg_vm.engine.program import EXIT_DEADLOCK, EXIT_SCRIPT_ERROR
from scriptdbg_vm.hooks import Aborted
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.seeded.runner import Runner
from scriptdbg_vm.tapes import files
from scriptdbg_vm.tapes.tape import Setup, Tape, TapeError, name_within
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.mods import Mod

MAX_JOURNAL_BYTES = 32 << 20
"""Half of what a tape may have. The switches take much of the rest."""
_ASIDE = "a debugger ran script in the mod, which may have changed it"


class RecordedMachine(TapedMachine):
    turns: Door
    bridge: RecordedBridge
    loans: HostLoans

    def __init__(
        self, mod: Mod, folder: Path, settings: Settings, path: Path | None, seed: int
    ) -> None:
        self.tape_path = path
        """Where the tape is written when the recording ends."""
        self._seed = seed
        super().__init__(mod, folder, settings)
        self.engine.threads.turns = None
        self.loans = HostLoans()
        host = offer.describe(self, self._journal.calendar, self.bridge.name)
        self._setup = Setup(self.loader.root, name_within(self.loader.root, mod.path), host=host)
        self._runners: weakref.WeakKeyDictionary[Context, Runner] = weakref.WeakKeyDictionary()
        self.at_door: set[Context] = set()
        """The threads that are on their way in."""
        self._is_whole = False
        self._ending = threading.RLock()  # Guards the two below.
        self._tape: Tape | None = None
        """There once the recording has ended."""
        self._is_written = False

    def _equip(self, classes: Mapping[type, NativeClass[HostObject]]) -> Bridge:
        self._journal = Writer(self, self._seed)
        self.turns = Door(self, self._journal)
        return RecordedBridge(self, classes)

    def start(self, file: Path) -> None:
        _live.add(self)
        super().start(file)

    def new_context(self, name: str, thread: Object | None = None) -> Context:
        return (ModThread if self.turns.is_loose else RecordedThread)(self, name, thread)

    def _new_visit(self, origin: Context) -> Visit:
        return (Visit if self.turns.is_loose else RecordedVisit)(self, origin)

    def is_taped(self, context: Context | None) -> bool:
        return not (self.turns.is_loose or context is None or context.is_aside)

    # Visits

    def _serve(self, request: Request, visit: Visit) -> Value:
        if self.turns.is_loose:
            return super()._serve(request, visit)
        if visit.hooks.is_errand or self.apart.is_on:  # Whoever has the turn may be stopped.
            visit.is_aside = self.has_run_aside = True
            with self.apart():
                return super()._serve(request, visit)
        if self.turns.is_inside(visit.origin) or visit.origin in self.at_door:
            self.abandon("a finalizer, a signal handler or a stream called the mod as it ran")
        try:
            return self._record(request, visit)
        except BaseException as error:
            if not isinstance(error, Exception | Aborted):
                self.abandon(None)
            raise

    def _record(self, request: Request, visit: Visit) -> Value:
        verb, turns = request.verb, self.turns
        self.at_door.add(visit.origin)
        try:
            admitted = self._enter(request, visit) if turns.knock(visit) else None
        finally:
            self.at_door.discard(visit.origin)
        if admitted is None:
            return super()._serve(request, visit)
        try:
            outcome = self._attend(visit, verb, *admitted)
        except Exception as error:
            self.abandon(f"it failed with {type(error).__name__}: {error}")
            raise
        del admitted
        visit.leave_the_dying()
        if verb == "frame" and not turns.is_loose:
            self._journal.frame_ended(self.engine.frame)
        if verb == "unload":  # It keeps the turn, so that no thread runs beyond the tape.
            self._is_whole = True
        else:
            turns.end_visit()
            turns.step_out(visit)
            self.check_room()
        return outcome

    def _enter(self, request: Request, visit: Visit) -> tuple[int, Function[[], Value]] | None:
        """It has the door. Give the visit's ticks and its work."""
        verb, holder, name, args = request
        try:
            subject = None if holder is None else holder._instance(self)
            values = self.bridge.to_script(args)
        except Exception:
            self.turns.pass_on()
            raise
        plains = encode(values, self.bridge.name)
        loan = None if holder is None or holder is self.mod else self._number_of(holder)
        if self.turns.is_loose:
            return None
        runner = self.turns.runner_of(visit.origin) or self._greet(visit)
        is_nested = runner in self.turns.visiting or visit.is_on_mod_thread
        delta = cast(float, args[0]) if verb == "frame" else None
        ticks = 0 if is_nested and delta is None else self.turns.ticks_for(delta)
        released = self.loans.given_up()
        self._journal.note(verb, runner.number, released, ticks, loan, name, plains)
        self.turns.let_in(runner)
        self._release(visit, released)
        return ticks, partial(self._carry_out, visit, verb, subject, name, values)

    def _greet(self, visit: Visit) -> Runner:
        if (runner := self._runners.get(visit.origin)) is None:
            number = self.engine.threads.id_of(visit)
            runner = self._runners[visit.origin] = Runner(number, visit.name, None)
        self.turns.greet(runner, visit.origin)
        return runner

    def _number_of(self, holder: object) -> int | None:
        if isinstance(holder, LentObject | LentFunction):
            return holder.ticket.number
        self.abandon(NOT_LENT)
        return None

    def result_for_host(self, context: Context | None, result: Value) -> Result:
        if not self.is_taped(context):
            return super().result_for_host(context, result)
        return self._convert_result(result, self.lend("result", (result,)))

    def lend(self, kind: str, values: Sequence[Value], *fields: Plain) -> Hold:
        """Note that the values go to the host."""
        checksum, numbers = self.loans.lend(values)
        self._journal.note(kind, *fields, checksum)
        return partial(self._handle, self.loans.tickets(numbers))

    def _handle(self, tickets: Mapping[int, Ticket], value: Object | Callable) -> object:
        ticket = tickets[id(value)]
        if isinstance(value, Object):
            return LentObject(self, ticket)
        return LentFunction(self, ticket, value.name)

    def come_back(self, context: Context, value: Value, fault: ScriptError | None) -> None:
        """From a host function. It has the door."""
        runner, released = self.turns.runner_of(context.origin), self.loans.given_up()
        assert runner is not None
        if fault is None:
            (plain,) = encode((value,), self.bridge.name)
            self._journal.note("answer", runner.number, released, plain)
        else:
            self._journal.note("fault", runner.number, released, fault.text, bool(fault.cause))
        self.turns.let_in(runner)
        self.loans.release(released)

    # The end

    def _stop(self, visits: list[Visit]) -> None:
        if visits:  # They are unwound wherever they happen to be.
            self.abandon(None)
        super()._stop(visits)

    def close(self) -> list[ModError]:
        try:
            return super().close()
        finally:
            self._end(None, is_cut=not self._is_whole)

    def check_room(self) -> None:
        if self._journal.size > MAX_JOURNAL_BYTES:
            self.abandon("the tape is full")

    def abandon(self, why: str | None, *, statements_short: int = 0) -> None:
        """End the recording here, and let the mod run on. With no `why`, it is no surprise."""
        self._end(why, is_cut=True, statements_short=statements_short)

    def _end(self, why: str | None, *, is_cut: bool, statements_short: int = 0) -> None:
        with self._ending:
            if self.turns.is_loose:
                return
            try:
                self._tape = self._snapshot(why, is_cut, statements_short)
            except Exception as error:
                self._warn(f"cannot make its tape: {type(error).__name__}: {error}")
            finally:
                self.turns.let_loose()
                self.loans.is_loose = True
        if why is not None:
            self._warn(f"it is no longer recorded, because {why}")
        self.write_tape()
        _live.discard(self)

    def _snapshot(self, why: str | None, is_cut: bool, statements_short: int = 0) -> Tape:
        journal, code = self._journal, EXIT_SCRIPT_ERROR if self.failed else 0
        if is_cut and self.turns.is_deadlocked:
            code, is_cut = EXIT_DEADLOCK, False
        end = journal.end_here(code, is_cut=is_cut)
        end = replace(end, statements=max(0, (end.statements or 0) - statements_short))
        tape = journal.tape(self._setup, end)
        inexact = [*tape.inexact, *[_ASIDE] * self.has_run_aside]
        inexact += [f"it ends early, because {why}"] if why else []
        return replace(tape, results=journal.results(), inexact=tuple(inexact))

    def tape(self) -> Tape:
        """So far. Any thread may ask."""
        with self._ending:
            return self._tape or self._snapshot(None, is_cut=True)

    def save_tape(self, path: Path) -> None:
        try:
            files.write(self.tape(), path)
        except TapeError as error:
            raise ModError(self.mod, str(error)) from None

    def write_tape(self) -> None:
        """For the last time, if there is anything to replay. It raises no error."""
        if not self._journal.size:
            return
        with self._ending:
            if self._is_written or self.tape_path is None:
                return
            try:
                files.write(self.tape(), self.tape_path)
            except Exception as error:
                self._warn(str(error) if isinstance(error, TapeError) else repr(error))
            self._is_written = True

    def move_tape(self, path: Path) -> None:
        """It is to be written there instead, even if its recording has ended."""
        with self._ending:
            self.tape_path, self._is_written = path, False
            if self.turns.is_loose:
                self.write_tape()

    def leave_to_the_parent(self) -> None:
        """In a fork's child, which has no other thread and can take none of our locks."""
        self._ending, self.tape_path, self.loans.is_loose = threading.RLock(), None, True
        self.turns.let_loose(wakes=False)

    def _warn(self, text: str) -> None:
        with suppress(Exception):
            print(f"WARNING: {self.mod.name}: {text}.", file=self.settings.stderr or sys.stderr)


_live: set[RecordedMachine] = set()
"""A tape must be written even if the host has dropped its `Mods`."""


@atexit.register
def _write_tapes() -> None:
    """It runs before the mods' threads are stopped, since it is registered later."""
    for machine in _live.copy():
        machine.write_tape()


def _leave_the_parents_recordings() -> None:
    while _live:
        _live.pop().leave_to_the_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_the_parents_recordings)
