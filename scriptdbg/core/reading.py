"""Reading other threads' frames: those whose ownership check-in has passed, or else a copy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.gil import HAS_GIL
from scriptdbg.core.language import Context, Frame, Scope, StackCopy, Variable
from scriptdbg.core.state import Status
from scriptdbg.core.thread import DebugThread

_ATTEMPTS = 3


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
        if self.is_live and not (HAS_GIL or frame.context.evaluates_on_any_thread):
            raise BadRequest(
                f"thread {self.thread.number} is native, "
                "and without the GIL its variables cannot be read safely"
            )
        return [(scope, variable) for scope in scopes for variable in frame.variables(scope)]


@contextmanager
def read_stack(debugger: Debugger, number: int | None) -> Iterator[Stack]:
    """A thread's stack, which it cannot reclaim until the block ends. Empty if it is running.

    With no number, the focused thread's. No lock is held meanwhile.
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


def copy_stacks(debugger: Debugger, numbers: Iterable[int]) -> dict[int, StackCopy]:
    """Those of these threads that still live, in any state. Call it with the lock held."""
    threads = [debugger.threads[each] for each in numbers if each in debugger.threads]
    copies: dict[int, StackCopy] = {}
    crossing = []
    with debugger.surveying():
        for thread in threads:
            if len(thread.languages) == 1 and thread.segments[0].copies_while_running:
                copies[thread.number] = _copy(thread.segments, is_running=True)
            elif debugger.machine.status(thread.number) is Status.RUNNING:
                copies[thread.number] = StackCopy()
                crossing.append(thread)
            else:
                copies[thread.number] = _copy(thread.segments, is_running=False)
    # These may have gone into another language since the survey's look, or do so during ours.
    for thread in crossing:
        for _ in range(_ATTEMPTS):
            segments = thread.segments
            copies[thread.number] = _copy(segments, is_running=True)
            if thread.segments is segments:
                break
        else:  # Its outermost calls alone are better than parts of two stacks.
            copies[thread.number] = _copy(segments[:1], is_running=True)
    return copies


def _copy(segments: tuple[Context, ...], is_running: bool) -> StackCopy:
    parts = [it.copy_stack() for it in segments if it.copies_while_running or not is_running]
    if len(parts) == 1:
        return parts[0]
    return StackCopy(
        tuple(where for part in reversed(parts) for where in part.running),
        tuple(where for part in reversed(parts) for where in part.awaiting),
    )
