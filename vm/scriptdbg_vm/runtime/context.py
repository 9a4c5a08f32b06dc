"""A script thread: its stack, and its side of the hooks."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable as Function
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from scriptdbg_vm.hooks import Aborted, Diagnostic, DiagnosticKind, ThreadHooks, Wait
from scriptdbg_vm.runtime import calls, interpreter
from scriptdbg_vm.runtime.budget import Budget
from scriptdbg_vm.runtime.frames import Frame, Place, Target
from scriptdbg_vm.runtime.ordering import Job, Past, Strand
from scriptdbg_vm.runtime.turns import Turns
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.random import Pcg32

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.runtime.objects import Object

__all__ = ["Context", "Frame", "Trial"]

# Each call from Python into script nests about ten Python frames.
_MAX_REENTRY = 40
_TURN = Wait("turn")


@dataclass(slots=True)
class Trial:
    """A call whose errors are for its maker to report. They still end their functions."""

    depth: int
    """How many frames are below it."""
    error: str | None = None
    """The first."""
    place: Place | None = None


class _Itself:
    """An attribute that is its own object, unless that has another."""

    def __get__(self, instance: object, owner: type) -> object:
        return instance


class Context:
    """Belongs to one OS thread. Others may only set `trap`, add to `dying`, and call `stop`."""

    is_aside = False
    trial: Trial | None = None
    if not TYPE_CHECKING:
        origin = owner = _Itself()  # Slower than its own, so only for when it has retired.

    def __init__(self, machine: Machine, name: str, thread: Object | None = None) -> None:
        self.machine = machine
        self.name = name
        self.thread = thread
        """The script's Thread object, if it has one."""
        self.hooks = ThreadHooks()
        self.frames: list[Frame] = []
        self.max_frames: int = calls.MAX_DEPTH
        """More if `frames` begins with those of another context."""
        self.trap = False
        """Any thread may set this; only the owner clears it, before it looks at the reasons."""
        self.in_host = False
        """True while the thread may be blocked outside the VM."""
        self.dying: deque[Object] = deque()
        """Objects that lost their last reference, and have yet to hear of it."""
        self.origin: Context = self
        """The context of the script thread itself."""
        self.owner: Context = self
        """Who holds the mutexes that this context locks."""
        self.borrowed: list[Function[[Context], None]] | None = None
        """If it may be unwound, what gives back each lock that it holds, given itself."""
        self.budget: Budget | None = None
        self.turns: Turns | None = None
        """What a worker shares the GIL by. Set it before `begin`."""
        self.strand: Strand | None = None
        self._reentries = 0
        self._stopped = False
        self._outer: Context | None = None

    @property
    def is_main(self) -> bool:
        return self.origin is self.machine.main

    @property
    def was_stopped(self) -> bool:
        return self._stopped

    @property
    def depth(self) -> int:
        """How many calls from Python into script are under way."""
        return self._reentries

    def begin(self) -> None:
        """Make this the calling OS thread's context, until `end`."""
        self._outer = self.machine.make_current(self)
        self._take_hooks()
        self._leave_seat()

    def end(self) -> None:
        try:
            if not self._stopped:
                self.collect()
        finally:
            self._leave_seat()
            self.machine.make_current(self._outer)
            self._return_hooks()

    def retire(self) -> None:
        """It has ended for good. With no reference to itself it need not wait for the cycle
        collector, which Python with no GIL seldom runs."""
        del self.origin, self.owner

    def _take_hooks(self) -> None:
        self.hooks = self.machine.hooks.thread_started(self)

    def _return_hooks(self) -> None:
        self.hooks.thread_ended()

    def stop(self) -> None:
        """Have the context raise `Aborted` at its next safepoint or wait."""
        self._stopped = True
        self.trap = True
        self.hooks.wake()

    def wake(self) -> None:
        """What it waits for may have come."""
        if (scheduler := self.machine.scheduler) is None:  # A mod's may go at any moment.
            self.hooks.wake()
        else:
            scheduler.wake(self)

    def call(self, callable: Value, args: Sequence[Value] = ()) -> Value:
        """Run a callable to its end, or to its first `await`. An error gives null."""
        return self.execute(partial(calls.start, self, callable, args))

    def run(self, steps: Steps) -> Value:
        """Like `call`, for a generator of calls."""
        return self.execute(partial(calls.drive, self, steps))

    def resume(self) -> Value:
        """Like `call`, for the frames that a checkpoint has put back."""
        assert self.machine.scheduler is not None
        frames = self.frames.copy()
        self.frames.clear()
        return self.execute(partial(self.machine.scheduler.take_up, self, frames))

    def execute(self, start: Function[[Target], Value]) -> Value:
        """Like `call`, for anything that can be started."""
        if self._reentries >= _MAX_REENTRY:
            raise ScriptError(calls.STACK_OVERFLOW)
        self._reentries += 1
        try:
            result = interpreter.execute(self, start)
            if self._reentries == 1:
                self.collect()
            return result
        finally:
            self._reentries -= 1

    def collect(self) -> None:
        """Tell the dying objects, from outside script."""
        while self.dying:
            interpreter.execute(self, partial(calls.drive, self, self.bury()))

    def bury(self) -> Steps:
        # Take them all first, or the first one's handler would be interrupted for the second.
        batch = deque(self.dying.popleft() for _ in range(len(self.dying)))
        while batch:
            yield from batch.popleft().free(self)

    def safepoint(self, at_breakpoint: bool) -> None:
        self.trap = False
        self._check_stopped()
        if self.hooks.safepoint(at_breakpoint) or self.dying:
            self.trap = True
        self._check_stopped()
        while self.turns and not self.turns.try_take(self) and not self.trap:
            self.hooks.wait(_TURN)

    def wait(self, wait: Wait, attempt: Function[[], bool], waiters: Waiters | None = None) -> bool:
        """Sleep until `attempt` takes what is waited for. Return false if the deadline comes first.

        Nothing is handed to a sleeper, since a debugger may keep it inside the hook for ever.
        """
        if (scheduler := self.machine.scheduler) is not None:
            return scheduler.wait(self, wait, attempt, waiters)
        with waiters.joined_by(self) if waiters else nullcontext():
            while not attempt():
                if wait.deadline is not None and self.machine.chance.monotonic() >= wait.deadline:
                    return False
                self.sleep(wait)
        return True

    def sleep(self, wait: Wait) -> None:
        """Until the hooks are woken, or sooner."""
        self._check_stopped()
        self._leave_seat()
        self._sleep(wait)

    def _sleep(self, wait: Wait) -> None:
        self.hooks.wait(wait)

    def publish(self, other: Past = None) -> Past:
        """Give what another thread must `learn` to come after all this has done, and `other`."""
        return other if self.strand is None else self.strand.publish(other)

    def learn(self, past: Past) -> None:
        if past is not None and self.strand is not None:
            self.strand.learn(past)

    def fork(self) -> Job | None:
        return None if self.strand is None else self.strand.fork()

    def give_back_locks(self) -> None:
        while self.borrowed:
            self.borrowed.pop()(self)

    def charge(self, steps: int) -> None:
        """For a built-in that costs far more than an instruction."""
        if self.budget is not None:
            self.budget.spend(steps)

    def overrun(self) -> NoReturn:
        """Unwind the context, because its budget is spent."""
        raise Aborted("The step budget is spent.")

    def _leave_seat(self) -> None:
        if self.turns is not None:
            self.turns.give_up(self)
            self.trap = True  # So that the next statement asks for one.

    def _check_stopped(self) -> None:
        if self._stopped:
            self.trap = True
            raise Aborted("The program has ended.")

    @contextmanager
    def host(self) -> Iterator[None]:
        """Surround code that may block outside the VM."""
        self.in_host = True
        try:
            yield
        finally:
            self.in_host = False

    def call_host(self, function: Function[[], object]) -> object:
        """Run code of the program that embeds the VM."""
        return self.hooks.call_host(function)

    def print(self, text: str, /) -> None:
        if self.machine.chance.is_news(text):
            with self.host():
                self.machine.console.print(text)
            self.hooks.printed(text)

    def log(self, kind: DiagnosticKind, text: str, /) -> None:
        """Report a problem, blaming the top frame."""
        self.diagnose(Diagnostic(kind, text))

    def diagnose(self, diagnostic: Diagnostic) -> None:
        if (trial := self.trial) is None or not diagnostic.ends_function:
            self._diagnose(diagnostic)
        elif trial.error is None:
            trial.error = diagnostic.text
            trial.place = self.frames[-1].place() if len(self.frames) > trial.depth else None

    def _diagnose(self, diagnostic: Diagnostic) -> None:
        if diagnostic.ends_function:
            self.machine.failed = True
        if self.machine.chance.is_news(diagnostic.text):
            self._report(diagnostic)
        else:
            diagnostic = replace(diagnostic, is_repeat=True)
        self.hooks.diagnosed(diagnostic)

    def _report(self, diagnostic: Diagnostic) -> None:
        with self.host():
            self.machine.console.report(diagnostic, self.frames)

    @property
    def random(self) -> Pcg32:
        return self.machine.random

    def entropy(self) -> int:
        return self.machine.chance.entropy()

    def __repr__(self) -> str:
        return f"<context {self.name}>"
