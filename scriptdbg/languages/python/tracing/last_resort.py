"""Hearing of the exception that ends a thread, when 3.11 has dropped that thread's trace function.

It does that at the recursion limit. `threading` then fetches the thread's own `_invoke_excepthook`,
so a property of that name hears of it, whatever `threading.excepthook` is.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from types import TracebackType

from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.threads import BOOTSTRAP

_NAME = "_invoke_excepthook"


class LastResort:
    def __init__(self, events: Events, revive: Callable[[], None]) -> None:
        """`revive` gives the calling thread its trace function again."""
        self._events = events
        self._revive = revive
        self._property = property(self._fetch, _store)

    def switch(self, is_on: bool) -> None:
        present = vars(threading.Thread).get(_NAME)
        if is_on and present is None:
            setattr(threading.Thread, _NAME, self._property)
        elif not is_on and present is self._property:
            delattr(threading.Thread, _NAME)

    def _fetch(self, thread: threading.Thread) -> object:
        try:
            error = sys.exception()
            is_ending = sys._getframe(1).f_code is BOOTSTRAP
            if is_ending and error is not None and (within := _within_run(error)):
                self._revive()
                self._events.ended_thread(error, within)
        except BaseException as fault:
            if not self._events.contain(fault):
                raise
        if _NAME not in vars(thread):
            raise AttributeError(_NAME)
        return vars(thread)[_NAME]


def _store(thread: threading.Thread, invoke: object) -> None:
    vars(thread)[_NAME] = invoke


def _within_run(error: BaseException) -> TracebackType | None:
    return error.__traceback__ and error.__traceback__.tb_next
