"""Calling a program's `__repr__` or `__str__`, which may raise, hang or be slow.

Each call runs on a thread of ours, since it may want a lock that a parked thread holds. A type that
has used up its time is not asked again during the stop, nor while a call to it is still stuck.
"""

from __future__ import annotations

import _thread
import os
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from scriptdbg.core import own_threads
from scriptdbg.core.errors import DebugError
from scriptdbg.core.leash import Leash
from scriptdbg.core.parking import Parker
from scriptdbg.languages.python import interrupts
from scriptdbg.languages.python.values import static

SECONDS = 1.0
"""What one type may take in a stop, in one call or over several."""
FREE_SECONDS = 0.01
"""So much of each call is not counted."""
MEMORY_SECONDS = 60.0
"""A slow type is tried again after this long, since logpoints may go on with no stop."""
MAX_SLOW_TYPES = 4
"""With this many, nothing more is asked. That bounds both the wait and the stuck threads."""


class Answer(NamedTuple):
    """Neither is given if the call was too slow, or was not made."""

    text: str | None = None
    raised: str | None = None
    """The name of the exception's class."""


class _Call:
    def __init__(self, function: Callable[[object], str], value: object) -> None:
        self.kind = id(type(value))
        self.leash = Leash(Parker(), SECONDS)
        self.answer = Answer()
        self.seconds = 0.0
        self.ended = _thread.allocate_lock()
        self.ended.acquire()
        self._work: list[Callable[[], str]] = [lambda: function(value)]

    def run(self) -> None:
        began = time.monotonic()
        try:
            self.answer = Answer(str.__str__(interrupts.run_leashed(self._work.pop(), self.leash)))
        except BaseException as error:
            if not issubclass(type(error), DebugError):
                self.answer = Answer(raised=static.name(type(error)))
        self.seconds = time.monotonic() - began
        _forget_dummy_thread()
        _unfinished.discard(self)
        self.ended.release()


class _Debt(NamedTuple):
    seconds: float
    lapses_at: float


# Types are known by id, as hashing one may call its metaclass. These take no lock, so that a fork
# cannot leave one held. At worst a race asks once more.
_debts: dict[int, _Debt] = {}
_unfinished: set[_Call] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unfinished.clear)


def ask(function: Callable[[object], str], value: object) -> Answer:
    """What `repr` or `str` gives."""
    return interrupts.shielded(lambda: _ask(function, value))


def forget_slow_types() -> None:
    """When a stop ends."""
    _debts.clear()


def _ask(function: Callable[[object], str], value: object) -> Answer:
    now = time.monotonic()
    owed = {kind: debt.seconds for kind, debt in _debts.copy().items() if now < debt.lapses_at}
    slow = {kind for kind, seconds in owed.items() if seconds >= SECONDS}
    slow.update(call.kind for call in _unfinished.copy() if call.leash.failure)
    if id(type(value)) in slow or len(slow) >= MAX_SLOW_TYPES:
        return Answer()
    call = _Call(function, value)
    _unfinished.add(call)
    try:
        own_threads.start(call.run)
    except RuntimeError:  # The process can start no more threads.
        _unfinished.discard(call)
        return Answer()
    if not call.ended.acquire(timeout=SECONDS):
        call.leash.pull(call.leash.timeout_error())
    debt = SECONDS if call.leash.failure else owed.get(call.kind, 0) + call.seconds - FREE_SECONDS
    if debt > 0:
        _debts[call.kind] = _Debt(debt, now + MEMORY_SECONDS)
    else:
        _debts.pop(call.kind, None)
    return call.answer


def _forget_dummy_thread() -> None:
    """If the call asked for `threading.current_thread()`, as logging does, our thread is now in
    `threading.enumerate()`."""
    threading = sys.modules.get("threading")
    getattr(threading, "_active", {}).pop(_thread.get_ident(), None)
