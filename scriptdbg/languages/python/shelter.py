"""Keeping the program's code out of the middle of the debugger's, on the program's threads."""

from __future__ import annotations

import ctypes
import signal
import sys
from collections.abc import Callable
from traceback import walk_tb
from types import FrameType, TracebackType
from typing import Any

from scriptdbg.core import untraced
from scriptdbg.core.interruption import Interruption
from scriptdbg.languages.python import files
from scriptdbg.languages.python.snapshots import first_outside

_signal = sys.modules["_signal"]  # `signal` makes enums of the results, at ten times the cost.
_get_handler, _set_handler = _signal.getsignal, _signal.signal
_SIGNALS = tuple(map(int, signal.valid_signals()))
_ACTION_BYTES = 512
"""More than any system's `struct sigaction`."""
_sigaction = getattr(ctypes.PyDLL(None), "sigaction", None) if sys.platform != "win32" else None

Handler = Callable[[int, FrameType | None], Any]


class Shelter:
    """While a thread is in it, nothing that it runs is debugged."""

    def __init__(self, hides: bool) -> None:
        """With `hides`, not by another debugger either, which could freeze it with our lock."""
        self.depth = 0
        self._hides = hides

    def __enter__(self) -> None:
        self.depth += 1
        if self._hides:
            untraced.begin()

    def __exit__(self, *exception: object) -> None:
        if self._hides:
            untraced.end()
        self.depth -= 1


class MainShelter(Shelter):
    """Python runs signal handlers on main, wherever that is. These wait until it comes out."""

    def __init__(self, hides: bool, wake: Callable[[], None]) -> None:
        super().__init__(hides)
        self._wake = wake
        self._handlers: dict[int, Handler] = {}
        self._pending: list[int] = []
        self._stand_in = self._defer

    def __enter__(self) -> None:
        if not self.depth:
            for number, handler in zip(_SIGNALS, map(_get_handler, _SIGNALS), strict=True):
                if callable(handler) and not self._is_ours(handler):
                    self._handlers[number] = handler
                    _replace_handler(number, self._stand_in)
        super().__enter__()

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        if not self.depth:
            try:
                self.restore()
            finally:
                self._deliver()

    def restore(self) -> None:
        for number, handler in self._handlers.items():
            if _get_handler(number) is self._stand_in:  # Or else an evaluation has set its own.
                _replace_handler(number, handler)

    def true_handler(self, number: int, installed: object) -> object:
        return self._handlers[number] if installed is self._stand_in else installed

    def _is_ours(self, handler: object) -> bool:
        return handler is self._stand_in or type(handler) is Interruption

    def _defer(self, number: int, frame: FrameType | None) -> None:
        if not self.depth:  # On the way in or out, or another handler cut the way out short.
            self._handlers[number](number, frame)
        elif number not in self._pending:
            self._pending.append(number)
            self._wake()  # A wait of the script's must give way to it.

    def _deliver(self) -> None:
        if self._pending:
            number = self._pending.pop(0)
            try:
                arguments = self._handlers[number], number, first_outside(sys._getframe())
                sys.call_tracing(_call_traced, arguments)
            finally:
                self._deliver()


def _call_traced(handler: Handler, number: int, frame: FrameType | None) -> None:
    if sys.version_info < (3, 12):  # There, `call_tracing` only lifts the ban on tracing.
        sys.settrace(sys.gettrace())
    handler(number, frame)


def _replace_handler(number: int, handler: Handler) -> None:
    """Python's handler alone. What the system does, as `siginterrupt` or C code set it, stays."""
    action = ctypes.create_string_buffer(_ACTION_BYTES)
    is_saved = _sigaction is not None and _sigaction(number, None, action) == 0
    try:
        _set_handler(number, handler)
    except ValueError as error:  # `threading` may take another thread for main.
        if is_from_handler(error):
            raise
    finally:
        if is_saved and _sigaction is not None:
            _sigaction(number, action, None)


def is_from_handler(error: BaseException) -> bool:
    """Whether a signal handler raised it. No other code of the program's is handed a frame."""
    for frame, _ in walk_tb(error.__traceback__):
        if not files.of(frame.f_code).is_hidden:
            for value in list(frame.f_locals.values()):
                if FrameType in map(type, value if type(value) is tuple else (value,)):
                    return True
    return False


def hide_our_frames(error: BaseException) -> None:
    """Call it just before a bare `raise`, which adds no frame."""
    kept: list[TracebackType] = []
    traceback = error.__traceback__
    while traceback is not None:
        if not files.of(traceback.tb_frame.f_code).is_hidden:
            kept.append(traceback)
        traceback = traceback.tb_next
    for each in reversed(kept):
        each.tb_next, traceback = traceback, each
    error.__traceback__ = traceback
