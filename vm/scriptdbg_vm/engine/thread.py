"""Thread: one function on an OS thread of its own."""

from __future__ import annotations

import threading
from functools import partial

from scriptdbg_vm.engine.roster import CannotStart, Roster
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.library.catalog import CONSTANTS
from scriptdbg_vm.runtime.callables import Callable, is_valid
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import RefCounted
from scriptdbg_vm.runtime.ordering import Job
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.values.errors import LoggedError, Value


class _Run:
    """One start of a Thread, which can be started again once it is joined."""

    def __init__(
        self, context: Context, function: Callable, roster: Roster, job: Job | None
    ) -> None:
        self.job = job
        self.context = context
        self.id = roster.new_id()
        self.result: Value = None
        self.is_finished = False
        self.joiners = Waiters()
        # Cleared when it returns, so that bound arguments die before the thread is joined.
        self._function = [function]
        self._roster = roster

    def start(self) -> None:
        self._roster.add_job(self, f'Thread "{self.context.name}"', self._function[0])
        try:
            self._roster.start(self.context, self.id, self._body, self._ended)
        except CannotStart:
            self._ended()
            raise

    def _body(self) -> None:
        if self.job:
            self.job.begin(self.context, None)
        context = self.context
        try:
            self.result = context.resume() if context.frames else context.call(self._function[0])
        finally:
            self._function.clear()

    def holders(self) -> tuple[Context, ...]:
        return (self.context,)

    def _ended(self) -> None:
        if self.job:
            self.job.end(self.context)
        self._roster.remove_job(self)
        self.is_finished = True
        self.joiners.wake()


class Thread(RefCounted):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._lock = threading.Lock()  # Guards changes to `_run`.
        self._run: _Run | None = None
        self._last_job: Job | None = None  # Kept for those who look after another has joined it.

    def start(self, starter: Context, function: Value, priority: int) -> Value:
        """The priority is a hint, which Python has no portable way to pass on."""
        if not is_valid(function):
            text = f"Cannot start a Thread with the invalid callable {function.describe()}."
            raise LoggedError(text, CONSTANTS["ERR_INVALID_PARAMETER"])
        context = self.machine.new_context(function.name, self)
        run = _Run(context, function, engine_of(self.machine).threads, starter.fork())
        with self._lock:
            if self._run is not None:
                raise LoggedError("Thread already started.", CONSTANTS["ERR_ALREADY_IN_USE"])
            self._run, self._last_job = run, run.job
        try:
            run.start()
        except CannotStart as reason:
            self._forget(run)
            text = f"Cannot start a Thread: {reason}."
            raise LoggedError(text, CONSTANTS["ERR_CANT_CREATE"]) from None
        return CONSTANTS["OK"]

    def wait_to_finish(self, context: Context) -> Value:
        run = self._run
        if run is None:
            raise LoggedError("Cannot wait for a Thread that is not started.")
        if run.context is context.origin:
            raise LoggedError("A Thread cannot wait for itself to finish.")
        return self._join(context, run)

    def _join(self, context: Context, run: _Run) -> Value:
        wait = Wait("join", self, holders=run.holders, again=partial(self._join, context, run))
        engine_of(self.machine).threads.block(context, wait, lambda: run.is_finished, run.joiners)
        if run.job:
            run.job.join(context)
        self._forget(run)
        return run.result

    def _forget(self, run: _Run) -> None:
        with self._lock:
            if self._run is run:
                self._run = None

    def is_started(self) -> bool:
        return self._run is not None

    def is_alive(self, context: Context) -> bool:
        run = self._run
        if run is not None and not run.is_finished:
            return True
        if self._last_job:
            self._last_job.join(context)
        return False

    def get_id(self) -> str:
        run = self._run
        return "" if run is None else str(run.id)


THREAD = NativeClass("Thread", REF_COUNTED, Thread)
THREAD.add_enum("Priority", PRIORITY_LOW=0, PRIORITY_NORMAL=1, PRIORITY_HIGH=2)
THREAD.methods.add(
    "start(callable: Callable, priority: int = 1) -> int",
    lambda context, it, *args: it.start(context, *args),
    context=True,
)
THREAD.methods.add(
    "wait_to_finish() -> Variant", lambda context, it: it.wait_to_finish(context), context=True
)
THREAD.methods.add("is_started() -> bool", Thread.is_started)
THREAD.methods.add("is_alive() -> bool", lambda context, it: it.is_alive(context), context=True)
THREAD.methods.add("get_id() -> String", Thread.get_id)
THREAD.methods.add("static is_main_thread() -> bool", lambda context: context.is_main, context=True)


@THREAD.methods.define("static set_thread_safety_checks_enabled(on: bool) -> void", context=True)
def _set_safety_checks(context: Context, enabled: bool) -> None:
    unguarded = engine_of(context.machine).threads.unguarded
    if enabled:
        unguarded.discard(context.origin)
    else:
        unguarded.add(context.origin)
