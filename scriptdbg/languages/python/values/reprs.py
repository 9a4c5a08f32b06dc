"""Calling a program's `__repr__` or `__str__`, which may raise, hang or be slow.

Each call runs on a thread of ours, since it may want a lock that a parked thread holds. A type that
has used up its time is not asked again during the stop, nor while a call to it is still stuck.
"""

from __future__ import annotations

import _thread
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from scriptdbg.core import own_threads
from scriptdbg.core.errors import DebugError
from scriptdbg.core.leash import Leash
from scriptdbg.core.parking import Parker
from scriptdbg.languages.python import interrupts

SECONDS = 1.0
"""What one type may take in a stop, in one call or over several."""
FREE_SECONDS = 0.01
"""So much of each call is not counted."""
MAX_SLOW_TYPES = 4
"""With this many, nothing more is asked. That bounds both the wait and the stuck threads."""


class Answer(NamedTuple):
    """Neither is given if the call was too slow, or was not made."""

    text: str | None = None
    error: BaseException | None = None


class _Call:
    def __init__(self, function: Callable[[object], str], value: object) -> None:
        self.kind = id(type(value))
        self.leash = Leash(Parker(), SECONDS)
        self.answer = Answer()
        self.seconds = SECONDS
        self.ended = _thread.allocate_lock()
        self.ended.acquire()
        self._work: list[Callable[[], str]] = [lambda: function(value)]

    def run(self) -> None:
        began = time.monotonic()
        try:
            self.answer = Answer(str.__str__(interrupts.run_leashed(self._work.pop(), self.leash)))
        except BaseException as error:
            if not issubclass(type(error), DebugError):
                self.answer = Answer(error=error)
        self.seconds = time.monotonic() - began
        _forget_dummy_thread()
        _unfinished.discard(self)
        self.ended.release()


# Types are known by id, as hashing one may call its metaclass. These take no lock, so that a fork
# cannot leave one held. At worst a race asks once more.
_spent: dict[int, float] = {}
_unfinished: set[_Call] = set()


def ask(function: Callable[[object], str], value: object) -> Answer:
    """What `repr` or `str` gives."""
    slow = {kind for kind, seconds in _spent.copy().items() if seconds >= SECONDS}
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
        _spent[call.kind] = SECONDS
        call.leash.pull(call.leash.timeout_error())
        return Answer()
    if call.seconds > FREE_SECONDS:
        _spent[call.kind] = _spent.get(call.kind, 0) + call.seconds - FREE_SECONDS
    answer, call.answer = call.answer, Answer()  # An error's traceback leads back to the call.
    return answer


def forget_slow_types() -> None:
    _spent.clear()


def forget_all() -> None:
    """In the child of a fork, where no call is under way."""
    _spent.clear()
    _unfinished.clear()


def _forget_dummy_thread() -> None:
    """If the call asked for `threading.current_thread()`, as logging does, our thread is now in
    `threading.enumerate()`."""
    threading = sys.modules.get("threading")
    getattr(threading, "_active", {}).pop(_thread.get_ident(), None)
