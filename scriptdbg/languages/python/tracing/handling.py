"""Following an exception through a frame, on Python 3.11."""

from __future__ import annotations

import dis
import sys
from collections.abc import Callable
from types import FrameType, TracebackType
from typing import Any

TraceFunction = Callable[[FrameType, str, Any], Any]

_RETURN, _YIELD = dis.opmap["RETURN_VALUE"], dis.opmap["YIELD_VALUE"]
_RERAISE, _RAISE = dis.opmap["RERAISE"], dis.opmap["RAISE_VARARGS"]
_HANDLER_ENTRIES = dis.opmap["PUSH_EXC_INFO"], dis.opmap["END_ASYNC_FOR"]


class Handling:
    """The trace function of a frame that an exception has reached.

    Python does not say whether a frame returns or unwinds, nor report an exception that is raised
    again, as after a `finally`. So this follows the instructions until the handling is over.
    """

    def __init__(
        self, report: TraceFunction, error: BaseException, traceback: TracebackType
    ) -> None:
        self.error, self.traceback = error, traceback
        self.is_unwinding = True
        self._report = report

    def take(self, frame: FrameType) -> None:
        frame.f_trace, frame.f_trace_opcodes, frame.f_trace_lines = self, True, True

    def note_instruction(self, frame: FrameType) -> None:
        opcode, operand = instruction(frame)
        self.is_unwinding = opcode not in (_RETURN, _YIELD)
        is_reraise = (opcode == _RERAISE and operand != 1) or (opcode == _RAISE and operand == 0)
        if is_reraise and (error := sys.exception()) is not None and error.__traceback__:
            self.error, self.traceback = error, error.__traceback__

    def is_over(self, frame: FrameType) -> bool:
        """At a line event."""
        return sys.exception() is None and instruction(frame)[0] not in _HANDLER_ENTRIES

    @property
    def __call__(self) -> TraceFunction:
        return self._report  # With no frame of its own, for a signal handler to raise in.


def instruction(frame: FrameType) -> tuple[int, ...]:
    return tuple(frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2])
