"""The results of calls that await.

A future's callbacks are the host's code, so none is settled in the middle of script, or from the
garbage collector. Outcomes queue up until a call or a frame ends.
"""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from scriptdbg_vm.embedding.errors import BudgetExceeded, ModError
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.coroutines import Awaiter, Coroutine, last_awaiter
from scriptdbg_vm.runtime.frames import Frame, Target
from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.machine import ModMachine

_LOST = "The function will never resume: its object, or what it awaits, is gone."
_CLOSED = "The mod was unloaded or reloaded before the function finished."


class _HostAwaiter(Awaiter):
    __slots__ = ("_due", "_machine", "failure", "is_finished", "result", "watch")

    def __init__(self, machine: ModMachine, coroutine: Coroutine, due: deque[_HostAwaiter]) -> None:
        self.frame = None
        self.failure: ModError | None = None
        self.is_finished = False
        self.result: object = None
        self.watch = weakref.ref(coroutine, lambda _: due.append(self))
        self._due = due
        self._machine = machine

    def start(self, context: Context, args: Sequence[Value], target: Target) -> None:
        self.finish(context, args[0])

    def finish(self, context: Context | None, result: Value) -> None:
        self.result, failure = self._machine.result_for_host(context, result)
        self.failure, self.is_finished = self.failure or failure, True
        self._due.append(self)


class Futures:
    """Any thread may use it. Whoever pops an awaiter from `_pending` settles its future."""

    def __init__(self, machine: ModMachine) -> None:
        self._machine = machine
        self._pending: dict[_HostAwaiter, Future[Any]] = {}
        self.due: deque[_HostAwaiter] = deque()

    def of(self, context: Context | None, coroutine: Coroutine) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()  # The script cannot be cancelled.
        awaiter = _HostAwaiter(self._machine, coroutine, self.due)
        self._pending[awaiter] = future
        if not coroutine.add_awaiter(awaiter):
            awaiter.finish(context, coroutine.result)
        return future

    def blame(self, frames: Sequence[Frame], error: ModError) -> None:
        """Fail the futures that depend on these frames."""
        for frame in frames if self._pending else ():
            if isinstance(awaiter := last_awaiter(frame), _HostAwaiter):
                awaiter.failure = awaiter.failure or error
                if isinstance(error, BudgetExceeded):  # The frames are about to be dropped.
                    self.due.append(awaiter)

    def settle(self) -> None:
        with suppress(IndexError):
            while True:
                self._settle(self.due.popleft(), _LOST)

    def close(self) -> None:
        for awaiter in self._pending.copy():
            self._settle(awaiter, _CLOSED)

    def _settle(self, awaiter: _HostAwaiter, if_unfinished: str) -> None:
        if (future := self._pending.pop(awaiter, None)) is None:
            return
        result, awaiter.result = awaiter.result, None
        if awaiter.failure is not None or not awaiter.is_finished:
            future.set_exception(awaiter.failure or ModError(self._machine.mod, if_unfinished))
        else:
            future.set_result(result)
