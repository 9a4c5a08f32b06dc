"""Starts, counts and stops the script threads of one program.

Without threads the same contexts exist, but each runs to its end in place, inside the call that
starts it. Nothing else can move while one of them waits, so a wait with no deadline is a deadlock.
"""

from __future__ import annotations

import itertools
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scriptdbg_vm.hooks import Aborted, Wait
from scriptdbg_vm.runtime.callables import is_valid
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.turns import Turns, has_gil
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.seeded.runner import Runner
    from scriptdbg_vm.seeded.scheduler import Scheduler

MAIN_THREAD_ID = 1
_MAX_NESTING = 32  # Threads that run in place share Python's stack.
_STOP_SECONDS = 0.2  # A stopped thread ends at once, unless the host or a hook holds it.


class Deadlocked(Aborted):
    """Ends a program without threads, after its deadlock was reported."""


class CannotStart(Exception):
    """There is no room for another thread. The message says why."""


@dataclass(frozen=True, slots=True)
class _Entry:
    id: int
    os_thread: threading.Thread | None
    body: Callable[[], None]
    ended: Callable[[], None]


@dataclass(slots=True)
class _Job:
    description: str
    reference: weakref.ref[Object] | None
    kept: Object | None = None

    def host(self) -> Object | None:
        """The object that its function runs on. It holds that weakly until `keep_host`."""
        return None if self.reference is None else self.reference()

    def keep_host(self) -> None:
        self.kept = self.host()


class Roster:
    def __init__(self) -> None:
        self.enabled = True
        """Whether threads are real."""
        self.limit: int | None = None
        """How many may run at once."""
        self.unguarded: set[Context] = set()
        """The threads that have switched off the scene tree's safety checks."""
        self.has_started_any = False
        self.turns = Turns() if has_gil() else None
        self._lock = threading.Lock()  # Guards all below.
        self._ids = itertools.count(MAIN_THREAD_ID + 1)
        self._live: dict[Context, _Entry] = {}
        self._visitors: weakref.WeakKeyDictionary[Context, int] = weakref.WeakKeyDictionary()
        self._jobs: dict[object, _Job] = {}
        self._tearing_down = False
        self._closed = False

    def new_id(self) -> int:
        with self._lock:
            return next(self._ids)

    def start(
        self,
        context: Context,
        thread_id: int,
        body: Callable[[], None],
        ended: Callable[[], None],
    ) -> None:
        """Runs `body` as `context`, and returns once the hooks know of it.

        `ended` is called after the hooks have heard of the end, even if `body` was aborted.
        """
        begun, acknowledged = threading.Event(), threading.Event()
        scheduler = context.machine.scheduler if self.enabled else None
        if scheduler is not None and context.machine.apart.is_on:
            raise CannotStart("a debugger can start none in a seeded run")

        def run() -> None:
            try:
                context.begin()
                begun.set()
                if scheduler is None:
                    acknowledged.wait()
                else:
                    scheduler.await_first_turn(context)
                body()
            finally:
                begun.set()
                self._finish(context, ended)

        if not self.enabled:
            self._enlist(context, _Entry(thread_id, None, body, ended))
            acknowledged.set()
            run()
            return
        context.turns = self.turns
        runner = scheduler and scheduler.enrol(context, thread_id)
        self.has_started_any = True
        # A list, so that the thread can drop all that it refers to before it passes the turn on.
        os_thread = threading.Thread(
            target=_carry, args=([run], scheduler, runner), name=context.name, daemon=True
        )
        try:
            self._enlist(context, _Entry(thread_id, os_thread, body, ended))
        except CannotStart:
            if scheduler is not None:
                scheduler.dismiss(context)
            raise
        if scheduler is not None:
            scheduler.carried_by(os_thread)
        try:
            begun.wait()
        finally:
            # The starter goes on first, as it does in Godot, where a thread takes time to start.
            acknowledged.set()

    def revive(self) -> None:
        """Give new OS threads to the contexts that a checkpoint has put back."""
        entries, self._live = self._live, {}
        for context, entry in entries.items():
            self.start(context, entry.id, entry.body, entry.ended)

    def _enlist(self, context: Context, entry: _Entry) -> None:
        with self._lock:
            if self._closed:
                raise CannotStart("the program is ending")
            if entry.os_thread is None and len(self._live) >= _MAX_NESTING:
                raise CannotStart(f"without threads, they can nest only {_MAX_NESTING} deep")
            if self.limit is not None and len(self._live) >= self.limit:
                raise CannotStart(f"only {self.limit} may run at once")
            self._live[context] = entry
            try:
                if entry.os_thread is not None:
                    entry.os_thread.start()
            except RuntimeError:
                del self._live[context]
                raise CannotStart("the system allows no more threads") from None

    def _finish(self, context: Context, ended: Callable[[], None]) -> None:
        try:
            with suppress(Aborted):
                context.end()
        finally:
            ended()
            with self._lock:
                del self._live[context]
            self.unguarded.discard(context)
            if context.machine.scheduler is None:  # Else what dies when must not be up to chance.
                context.retire()

    def contexts(self) -> list[Context]:
        """Takes no lock, since a fork's child may ask."""
        return list(self._live.copy())

    def id_of(self, context: Context) -> int:
        if context.is_main:
            return MAIN_THREAD_ID
        if (scheduler := context.machine.scheduler) and (it := scheduler.runner_of(context.origin)):
            return it.number
        with self._lock:
            if entry := self._live.get(context.origin):
                return entry.id
            if context.origin not in self._visitors:  # It is a thread of the host's.
                self._visitors[context.origin] = next(self._ids)
            return self._visitors[context.origin]

    def block(
        self, context: Context, wait: Wait, attempt: Callable[[], bool], waiters: Waiters
    ) -> None:
        """Waits for as long as it takes another thread to let `attempt` succeed."""
        if self.enabled:
            context.wait(wait, attempt, waiters)
        elif not attempt():
            holders = "".join(f', held up by "{holder.name}"' for holder in wait.holders())
            text = (
                f'Deadlock: "{context.name}" is in a {wait.kind} wait{holders}, '
                "and without threads nothing can end it."
            )
            if context.is_aside:
                raise ScriptError(text)
            if not context.hooks.deadlocked(wait):
                context.log("deadlock", text)
            raise Deadlocked

    # Jobs are what keeps a program alive: running Threads and pool tasks, but not idle workers.

    def add_job(self, job: object, description: str, function: Value) -> None:
        host = function.instance if is_valid(function) else None
        entry = _Job(description, None if host is None else weakref.ref(host))
        with self._lock:
            self._jobs[job] = entry
            if self._tearing_down:
                entry.keep_host()

    def remove_job(self, job: object) -> None:
        with self._lock:
            del self._jobs[job]

    def jobs(self) -> list[_Job]:
        with self._lock:
            return list(self._jobs.values())

    def begin_teardown(self) -> None:
        """From now on a job keeps its RefCounted alive, as it may have yet to enter its method."""
        with self._lock:
            self._tearing_down = True
            for job in self._jobs.values():
                job.keep_host()

    def before_free(self, context: Context, doomed: Object) -> None:
        """Ends the teardown early, rather than let it take an object from under a thread.

        Threads cannot simply be stopped before the teardown, as destructors often join them.
        """
        if self._tearing_down and any(job.host() is doomed for job in self.jobs()):
            self.abandon_jobs(context)
            raise Aborted

    def abandon_jobs(self, context: Context) -> None:
        whole = "mod" if context.machine.is_confined else "program"
        for job in self.jobs():
            context.log("warning", f"{job.description} had not finished when the {whole} ended.")
        see_off(self.close())

    def close(self) -> list[threading.Thread]:
        """Stops every thread at its next safepoint or wait, and lets no more start.

        Returns those that this call stopped.
        """
        with self._lock:
            live = {} if self._closed else self._live.copy()
            self._closed = True
        for context in live:
            if (scheduler := context.machine.scheduler) is not None:
                scheduler.dismiss(context)
            context.stop()
        return [entry.os_thread for entry in live.values() if entry.os_thread is not None]


def see_off(stopped: Iterable[threading.Thread]) -> None:
    """Python dies if it exits while a daemon thread is writing to a stream."""
    deadline = time.monotonic() + _STOP_SECONDS
    for thread in stopped:
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join(max(0.0, deadline - time.monotonic()))


def _carry(
    work: list[Callable[[], None]], scheduler: Scheduler | None, runner: Runner | None
) -> None:
    try:
        with suppress(Aborted):
            work.pop()()
    finally:
        if scheduler is not None and runner is not None:
            scheduler.retire(runner)
