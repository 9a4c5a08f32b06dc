"""Who awaits the task that a thread is running, under asyncio or trio.

Neither is imported here, since the program may not use them. So all is found by name.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from types import FrameType, FunctionType
from typing import Any

from scriptdbg.languages.python.frame_locals import read_locals

_MAX_TASKS = 64
_RELAYS = ("outer", "waiter")
"""The futures through which `gather`, `shield` and `wait` pass a result on."""


def awaiting_frames(stack: Iterable[FrameType]) -> list[FrameType]:
    """Innermost first, for the innermost event loop in a stack."""
    for frame in stack:
        module, function = frame.f_globals.get("__name__"), frame.f_code.co_qualname
        if (module, function) == ("asyncio.events", "Handle._run"):
            callback = getattr(read_locals(frame).get("self"), "_callback", None)
            return _frames_of(_asyncio_awaiters(getattr(callback, "__self__", None)))
        if (module, function) == ("trio._core._run", "unrolled_run"):
            return _frames_of(_trio_parents(read_locals(frame).get("task")))
    return []


def _asyncio_awaiters(future: Any) -> Iterator[Any]:
    for _ in range(_MAX_TASKS):
        callbacks = _is_future(future) and future._callbacks
        found = (each for callback, _ in callbacks or () for each in _futures_behind(callback))
        if (future := next(filter(_is_future, found), None)) is None:
            return
        yield getattr(future, "_coro", None)


def _is_future(value: object) -> bool:
    return hasattr(type(value), "_asyncio_future_blocking") and hasattr(value, "_callbacks")


def _futures_behind(callback: Any) -> Iterator[object]:
    if isinstance(callback, functools.partial):
        yield from callback.args
    elif isinstance(callback, FunctionType):
        for name, cell in zip(
            callback.__code__.co_freevars, callback.__closure__ or (), strict=True
        ):
            if name in _RELAYS and callback.__module__ == "asyncio.tasks":
                yield cell.cell_contents
    else:
        owner = getattr(callback, "__self__", None)
        yield owner._parent_task if type(owner).__name__ == "TaskGroup" and owner else owner


def _trio_parents(task: Any) -> Iterator[Any]:
    while (nursery := getattr(task, "parent_nursery", None)) is not None:
        task = nursery.parent_task
        if task.parent_nursery is not None:  # The root is trio's own.
            yield task.coro


def _frames_of(coroutines: Iterable[Any]) -> list[FrameType]:
    return [frame for each in coroutines for frame in reversed(list(_inwards(each)))]


def _inwards(coroutine: Any) -> Iterator[FrameType]:
    while (frame := getattr(coroutine, "cr_frame", None)) is not None:
        yield frame
        coroutine = coroutine.cr_await
