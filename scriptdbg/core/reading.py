"""Reading another thread's frames. No lock is held meanwhile: check-in passed their ownership."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Frame, Scope, Variable
from scriptdbg.core.state import Status
from scriptdbg.core.thread import DebugThread


class Stack(NamedTuple):
    thread: DebugThread
    frames: list[Frame]
    status: Status

    @property
    def is_live(self) -> bool:
        """The frames are a copy, and the thread may go on at any moment."""
        return self.status is Status.NATIVE

    def frame(self, index: int) -> Frame:
        if not 0 <= index < len(self.frames):
            number = self.thread.number
            if self.status is Status.RUNNING:
                raise BadRequest(f"thread {number} is running, so its stack cannot be read")
            raise BadRequest(f"thread {number} has {len(self.frames)} frames, and no frame {index}")
        return self.frames[index]

    def variables(self, index: int, scopes: list[Scope]) -> list[tuple[Scope, Variable]]:
        frame = self.frame(index)
        has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
        if self.is_live and not (has_gil or frame.context.evaluates_on_any_thread):
            raise BadRequest(
                f"thread {self.thread.number} is native, "
                "and without the GIL its variables cannot be read safely"
            )
        return [(scope, variable) for scope in scopes for variable in frame.variables(scope)]


@contextmanager
def read_stack(debugger: Debugger, number: int | None) -> Iterator[Stack]:
    """A thread's stack, which it cannot reclaim until the block ends. Empty if it is running.

    With no number, the focused thread's.
    """
    machine = debugger.machine
    with debugger.lock:
        thread = debugger.thread(number)
        status = machine.status(thread.number)
        is_reader = machine.begin_read(thread.number)
    try:
        yield Stack(thread, thread.frames() if is_reader or status is Status.NATIVE else [], status)
    finally:
        if is_reader:
            with debugger.lock:
                machine.end_read(thread.number)
