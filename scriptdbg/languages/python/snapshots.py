"""Looking at the frames of threads that have not checked in."""

from __future__ import annotations

import gc
import inspect
import operator
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import TypeVar, cast

T = TypeVar("T")

SUSPENDABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_ATTEMPTS = 5


def has_gil() -> bool:
    return bool(getattr(sys, "_is_gil_enabled", lambda: True)())


def without_collection(work: Callable[[], T]) -> T:
    """Before 3.12 any allocation may run finalizers. `work` must be all C, so that no other thread
    runs while the collector is off."""
    if sys.version_info >= (3, 12) or not gc.isenabled():
        return work()
    try:
        return cast(T, list(map(operator.call, (gc.disable, work, gc.enable)))[1])
    except BaseException:
        gc.enable()
        raise


def top_frames() -> dict[int, FrameType]:
    """A finalizer that ran in here could deadlock on the interpreter's list of threads."""
    return without_collection(sys._current_frames)


def live_threads() -> set[int]:
    """With those that have no frame just now."""
    return set(without_collection(sys._current_exceptions))


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def stacks() -> dict[int, list[FrameType]]:
    """Innermost first. A generator that yields as we pass loses its callers, so we look again."""
    found: dict[int, list[FrameType]] = {}
    for _ in range(_ATTEMPTS):
        found = {ident: list(outwards(top)) for ident, top in top_frames().items()}
        if not any(stack[-1].f_code.co_flags & SUSPENDABLE for stack in found.values()):
            break
    return found
