"""The contexts that run a mod: one for each of its threads, and one for each call of the host's."""

from __future__ import annotations

import math
import sys
import threading
from collections.abc import Callable as Function
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from scriptdbg_vm.embedding.errors import BudgetExceeded, ModError
from scriptdbg_vm.hooks import Aborted, Diagnostic, Hooks, Wait
from scriptdbg_vm.runtime.budget import STEPS_PER_LINE_OF_OUTPUT, STEPS_PER_SECOND, Budget
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.machine import ModMachine, Work

MAX_NESTING = 24
"""How many calls into mods may be under way on one thread. Each nests a dozen Python frames."""
MAX_ERRORS = 20


class ModContext(Context):
    """A debugger may come at any time, so it looks for new hooks wherever it may have to stop."""

    machine: ModMachine
    _hooks_from: Hooks | None = None

    def _take_hooks(self) -> None:
        self._hooks_from = hooks = self.machine.hooks
        self.hooks = hooks.thread_started(self)

    def _return_hooks(self) -> None:
        if self._hooks_from is self.machine.hooks:  # Else they are of a fork's parent, or plain.
            self.hooks.thread_ended()

    def _renew_hooks(self) -> bool:
        is_stale = self._hooks_from is not self.machine.hooks
        if is_stale:
            self._take_hooks()
        return is_stale

    def safepoint(self, at_breakpoint: bool) -> None:
        self._renew_hooks()
        super().safepoint(at_breakpoint)
        if self._hooks_from is not self.machine.hooks:  # The trap that said so has been cleared.
            self.trap = True

    def _sleep(self, wait: Wait) -> None:
        if not self._renew_hooks():  # The old hooks may have been woken, so try again first.
            self._rest(wait)

    def _rest(self, wait: Wait) -> None:
        self.hooks.wait(wait)

    def call_host(self, function: Function[[], object]) -> object:
        order = self.machine.host_order
        try:
            if order is not None:
                order.depart(self)
            return self.hooks.call_host(function)
        finally:
            if order is not None:
                order.arrive(self)
            if self.trap:  # The function may have unloaded the mod, forked or begun to listen.
                self._check_stopped()
                self._renew_hooks()

    def _report(self, diagnostic: Diagnostic) -> None:
        self._check_stopped()  # Its objects are being freed under it, which is no fault of its own.
        if diagnostic.ends_function or diagnostic.cause is not None:
            error = self._error(ModError, diagnostic.text)
            error.__cause__ = diagnostic.cause
            self._deliver(error)
        else:
            super()._report(diagnostic)

    def _error(self, kind: type[ModError], text: str) -> ModError:
        error = kind(self.machine.mod, text, [frame.place() for frame in reversed(self.frames)])
        self.machine.futures.blame(self.frames, error)
        return error

    def _deliver(self, error: ModError) -> None:
        raise NotImplementedError


class ModThread(ModContext):
    """A Thread or a pool worker. It has no budget: the host never waits for it."""

    def _deliver(self, error: ModError) -> None:
        self.machine.bridge.cross(self, "on_error", partial(self._tell_host, error), ())

    def _tell_host(self, error: ModError) -> None:
        try:
            self.machine.settings.on_error(error)
        except Exception as failure:  # No code of the host's is on this thread to catch it.
            sys.excepthook(type(failure), failure, failure.__traceback__)


def overrun_text(limit: int) -> str:
    return f"The script was stopped after its budget of {limit:,} steps."


class _Innermost(threading.local):
    visit: Visit | None = None


_innermost = _Innermost()  # Over all mods, so that a call through the host gets no fresh budget.


class Visit(ModContext):
    """One call or frame. `origin` stands for the calling thread, and holds its mutexes."""

    def __init__(self, machine: ModMachine, origin: Context) -> None:
        super().__init__(machine, origin.name, origin.thread)
        self.origin = self.owner = origin
        self.borrowed = []
        self.errors: list[ModError] = []
        self.unlisted_errors = 0
        self._outer = machine.current()  # `end` may come with no `begin`.
        self._caller = _innermost.visit
        self._depth: int = 1 if self._caller is None else self._caller._depth + 1

    @property
    def is_on_mod_thread(self) -> bool:
        return isinstance(self.origin, ModThread)

    def perform(self, work: Work, steps: int | None) -> Value:
        """Run `work`, and leave its failures in `errors`."""
        if self._depth > MAX_NESTING:
            text = f"Stack overflow: the host and its mods call each other over {MAX_NESTING} deep."
            self.errors.append(ModError(self.machine.mod, text))
            return None
        try:
            return self._perform(work, steps)
        except BaseException:
            self.end()  # Again, since a signal handler may have raised on the way in or out.
            raise

    def _perform(self, work: Work, steps: int | None) -> Value:
        self.begin()
        if self.machine.host_order is not None:
            self.machine.host_order.arrive(self)
        shared = None if self._caller is None or self.hooks.is_errand else self._caller.budget
        if shared is not None:
            steps = shared.left if steps is None else min(steps, shared.left)
        self.budget = budget = None if steps is None else self._new_budget(steps)
        _innermost.visit = self
        try:
            return work(self)
        except BaseException as error:
            self.give_back_locks()
            if not isinstance(error, Aborted):
                raise
        finally:
            if shared is not None and budget is not None:
                shared.spend(budget.limit - budget.left)
            self.end()

    def _new_budget(self, steps: int) -> Budget:
        return Budget(steps)

    def collect_for(self, other: Context) -> None:
        """Tell the objects that died while no script was running."""
        self.dying.extend(other.dying.popleft() for _ in range(len(other.dying)))
        self.collect()

    def end(self) -> None:
        _innermost.visit = self._caller
        if self.machine.host_order is not None:
            self.machine.host_order.depart(self)
        self.machine.make_current(self._outer)
        self.leave_the_dying()
        self._return_hooks()

    def leave_the_dying(self) -> None:
        """The next frame tells them."""
        while self.dying:
            self.machine.main.dying.append(self.dying.popleft())

    def _take_hooks(self) -> None:
        super()._take_hooks()
        if not (self.hooks.is_errand or self.is_on_mod_thread):
            self.origin.hooks = self.hooks  # A debugger finds a mutex's holder through these.

    def overrun(self) -> NoReturn:
        assert self.budget is not None
        text = overrun_text(self.budget.limit)
        self.errors.append(self._error(BudgetExceeded, text))
        self.hooks.diagnosed(Diagnostic("script_error", text))
        raise Aborted(text)

    def _rest(self, wait: Wait) -> None:
        if (budget := self.budget) is None:
            self.hooks.wait(wait)
            return
        if not budget.left:
            self.overrun()
        spent_at = self.machine.chance.monotonic() + budget.left / STEPS_PER_SECOND
        bounded = replace(wait, deadline=min(wait.deadline or spent_at, spent_at))
        budget.spend(math.ceil(self.hooks.timed_wait(bounded) * STEPS_PER_SECOND))

    def print(self, text: str, /) -> None:
        self.charge(STEPS_PER_LINE_OF_OUTPUT)
        super().print(text)

    def _report(self, diagnostic: Diagnostic) -> None:
        self.charge(STEPS_PER_LINE_OF_OUTPUT + len(self.frames))
        super()._report(diagnostic)

    def _deliver(self, error: ModError) -> None:
        if len(self.errors) < MAX_ERRORS:
            self.errors.append(error)
        else:
            self.unlisted_errors += 1
