"""The process's one debugger, if it has one. Importing this loads none of it."""

from __future__ import annotations

import _thread
import os

from scriptdbg.process.import_watch import when_imported

__all__ = ["Target", "changing", "current", "set_current", "when_imported", "when_started"]

TYPE_CHECKING = False  # This file runs before isolation, and the program may have a `typing.py`.
if TYPE_CHECKING:
    from collections.abc import Callable

    from scriptdbg.captures.registry import Captures
    from scriptdbg.core.debugger import Debugger
    from scriptdbg.languages.python.host import PythonHost
    from scriptdbg.server.listening import Server
    from scriptdbg.server.pair import Pair
    from scriptdbg.server.ways import Way


class Target:
    def __init__(
        self, debugger: Debugger, captures: Captures, host: PythonHost, server: Server, way: Way
    ) -> None:
        self.debugger = debugger
        self.captures = captures
        self.host = host
        self.server = server
        self.way = way
        self.pair: Pair | None = None


_lock = _thread.RLock()
_current: Target | None = None
_callbacks: list[Callable[[Target], object]] = []


def current() -> Target | None:
    return _current


def when_started(callback: Callable[[Target], object]) -> None:
    """Call back now if there is a target, and for each later one, before its first client."""
    with _lock:
        _callbacks.append(callback)
        started = _current
    if started is not None:
        callback(started)


def changing() -> _thread.RLock:
    """The lock to hold while starting the target or ending it."""
    return _lock


def set_current(target: Target | None) -> None:
    global _current
    with _lock:
        _current = target
        if target is not None:
            for callback in tuple(_callbacks):
                callback(target)


def _renew_lock() -> None:
    """Its holder may not have come through the fork."""
    global _lock
    _lock = _thread.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)
