"""Mutex and Semaphore.

Neither blocks in Python. A thread that must wait does so in its context's one primitive, and
tries again whenever it is woken. All waiters are woken, since a debugger may be holding any one.
"""

from __future__ import annotations

import threading
from functools import partial
from typing import Any

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import RefCounted
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.values.errors import LoggedError


class Mutex(RefCounted):
    record: Any = None
    """For whoever watches."""
    taken_at: tuple[Code, int] | None = None
    """The instruction. Only a seeded run keeps it, for whoever watches after a checkpoint."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._lock = threading.Lock()  # Guards changes to `_owner` and `_depth`.
        self._owner: Context | None = None
        self._depth = 0
        self._past: Past = None  # Only its owner touches this.
        self._waiters = Waiters()

    def holders(self) -> tuple[Context, ...]:
        owner = self._owner
        return () if owner is None else (owner,)

    def try_lock(self, context: Context) -> bool:
        is_taken = self._take(context)
        if is_taken and self._depth == 1:
            self._tell_taken(context, may_wait=False)
        return is_taken

    def lock(self, context: Context) -> None:
        if not self._take(context):
            wait = Wait("mutex", self, holders=self.holders)
            attempt = partial(self._take, context)
            engine_of(self.machine).threads.block(context, wait, attempt, self._waiters)
        if self._depth == 1:
            self._tell_taken(context, may_wait=True)

    def _tell_taken(self, context: Context, may_wait: bool) -> None:
        if self.machine.scheduler is not None and context.frames and not context.is_aside:
            self.taken_at = context.frames[-1].code, context.frames[-1].pc
        context.hooks.mutex_taken(self, may_wait)
        if context.strand is not None:
            context.strand.locked(self)
            context.learn(self._past)

    def _take(self, context: Context) -> bool:
        with self._lock:
            if self._owner is not None and self._owner is not context.owner:
                return False
            self._owner = context.owner
            self._depth += 1
        if context.borrowed is not None:
            context.borrowed.append(self._release)
        return True

    def unlock(self, context: Context) -> None:
        if self._owner is not context.owner:
            raise LoggedError("Cannot unlock a Mutex that this thread has not locked.")
        if context.borrowed and self._release in context.borrowed:
            context.borrowed.remove(self._release)
        self._release(context)

    def _release(self, context: Context) -> None:
        if self._owner is not context.owner:  # A call within the borrower's has unlocked it.
            return
        if self._depth == 1:
            if context.strand is not None:
                self._past = context.publish(self._past)
                context.strand.unlocked(self)
            context.hooks.mutex_releasing(self)
        with self._lock:
            self._depth -= 1
            if self._depth:
                return
            self._owner = None
        self._waiters.wake()


class Semaphore(RefCounted):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._lock = threading.Lock()  # Guards `_count` and `_past`.
        self._count = 0
        self._past: Past = None
        self._waiters = Waiters()

    def try_wait(self, context: Context) -> bool:
        with self._lock:
            if self._count == 0:
                return False
            self._count -= 1
            past = self._past
        context.learn(past)
        return True

    def wait(self, context: Context) -> None:
        if not self.try_wait(context):
            threads = engine_of(self.machine).threads
            attempt = partial(self.try_wait, context)
            threads.block(context, Wait("semaphore", self), attempt, self._waiters)

    def post(self, context: Context, count: int) -> None:
        if count <= 0:
            raise LoggedError(f"A Semaphore must be posted at least once, not {count} times.")
        with self._lock:
            self._count += count
            self._past = context.publish(self._past)
        self._waiters.wake()


MUTEX = NativeClass("Mutex", REF_COUNTED, Mutex)
MUTEX.methods.add("lock() -> void", lambda context, it: it.lock(context), context=True)
MUTEX.methods.add("try_lock() -> bool", lambda context, it: it.try_lock(context), context=True)
MUTEX.methods.add("unlock() -> void", lambda context, it: it.unlock(context), context=True)

SEMAPHORE = NativeClass("Semaphore", REF_COUNTED, Semaphore)
SEMAPHORE.methods.add("wait() -> void", lambda context, it: it.wait(context), context=True)
SEMAPHORE.methods.add("try_wait() -> bool", lambda context, it: it.try_wait(context), context=True)
SEMAPHORE.methods.add(
    "post(count: int = 1) -> void", lambda context, it, n: it.post(context, n), context=True
)
