"""The debugger's own threads, which the program must never notice.

They are bare, so they stay out of `threading.enumerate()` and never delay exit. No tracer sees
them. They block every signal from birth, or one that the program blocks in order to wait for it
would be delivered to them.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import os
import sys
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import call

from scriptdbg.core import untraced

Work = Callable[[], object]

_SPARES = 4 if (3, 12) <= sys.version_info < (3, 12, 3) else 0
"""Those versions start no thread once main has ended, though the program may run on for long."""
_MOST_IDLE = max(_SPARES, 1)
"""The rest end, or the busiest moment would set the number of threads for good."""

clients: set[object] = set()
"""The program's own clients, which run on these threads and may wake any of the program's."""

_idents: set[int] = set()
_tasks: dict[_Worker, int | None] = {}
"""The system's id of each, or None while it is being born."""
_last_tasks: set[int] = set()
"""The system lists a thread after its last instruction: on a busy machine, for long."""
_idle: deque[_Worker] = deque()
_seats = [None] * _MOST_IDLE
"""An idle thread takes one out. That is one step, which comparing a length is not."""


class _Worker:
    def __init__(self, work: Work | None) -> None:
        self._work = work
        self._has_work = _thread.allocate_lock()
        self._has_work.acquire()
        _tasks[self] = None
        try:
            # All in C, and `any` allocates nothing. It must be known as ours before its first frame
            # makes an event, or a collection runs a finalizer on it.
            enlist = map(_idents.add, map(call, [_thread.get_ident]))
            _start_deaf(partial(any, chain(enlist, map(call, [self._serve]))))
        except RuntimeError:
            del _tasks[self]
            raise

    def give(self, work: Work) -> None:
        self._work = work
        self._has_work.release()

    def _serve(self) -> None:
        _tasks[self] = task = _thread.get_native_id()
        untraced.begin()
        try:
            while True:
                if self._work is not None:
                    self._work()
                self._work = None
                try:
                    _seats.pop()
                except IndexError:
                    return
                _idle.append(self)
                self._has_work.acquire()
        finally:
            _last_tasks.difference_update([it for it in _last_tasks.copy() if not _is_listed(it)])
            _last_tasks.add(task)
            _tasks.pop(self, None)
            _idents.discard(_thread.get_ident())


def _start_deaf(run: Work) -> None:
    """A thread inherits its starter's mask. `signal` wraps these calls in Python code, in which a
    handler could raise before the starter had its own mask back."""
    if not hasattr(_signal, "pthread_sigmask"):
        _thread.start_new_thread(run, ())
        return
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, ())
    try:
        _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        _thread.start_new_thread(run, ())
    finally:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)


def start(work: Work) -> None:
    """Do the work on an idle thread of ours, or on a new one."""
    try:
        worker = _idle.pop()
    except IndexError:
        _Worker(work)
    else:
        _seats.append(None)
        worker.give(work)


def start_spares() -> None:
    with suppress(RuntimeError):
        for _ in range(_SPARES - len(_idle)):
            _Worker(None)


def is_own(ident: int) -> bool:
    """It is false for a thread's last few instructions, which are all in this file."""
    return ident in _idents


def count_others(tasks: Collection[int]) -> int:
    """How many of the system's threads are not ours. One being born is taken off, listed or not."""
    live = [*_tasks.copy().values()]
    others = {*tasks}.difference(live, _last_tasks.copy())
    # One of ours may have gone, and been forgotten, since the caller listed it.
    return sum(map(_is_listed, others)) - live.count(None)


def _is_listed(task: int) -> bool:
    return os.access(f"/proc/self/task/{task}", os.F_OK)


def forget_all() -> None:
    """In the child of a fork, which has none of them."""
    clients.clear()
    _idents.clear()
    _tasks.clear()
    _last_tasks.clear()
    _idle.clear()
    _seats[:] = [None] * _MOST_IDLE
