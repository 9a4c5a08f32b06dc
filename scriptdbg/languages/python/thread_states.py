"""This interpreter's list of threads, through the C API."""

from __future__ import annotations

import _thread
import ctypes
import functools
from collections.abc import Iterator
from ctypes import c_int, c_ulong, c_void_p, py_object
from itertools import accumulate, chain, repeat, takewhile, tee
from operator import attrgetter
from types import FrameType
from typing import Any, TypeVar

from scriptdbg.core.gil import HAS_GIL

_SEARCHED_BYTES = 256
"""The start of a `PyThreadState`, which has the thread's ident somewhere in every version."""

T = TypeVar("T")


def api(name: str, result: Any, *arguments: Any) -> Any:
    """A function that keeps the GIL."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


this_state = api("PyThreadState_Get", c_void_p)
_this_interpreter = api("PyInterpreterState_Get", c_void_p)
_newest_interpreter = api("PyInterpreterState_Head", c_void_p)
_first_state = api("PyInterpreterState_ThreadHead", c_void_p, c_void_p)
_next_state = api("PyThreadState_Next", c_void_p, c_void_p, c_int)  # `accumulate` passes two.
_frame_of = api("PyThreadState_GetFrame", c_void_p, c_void_p)
_release = api("Py_DecRef", None, c_void_p)
_WORLD_SWITCHES = [
    api(name, None, c_void_p)
    for name in ("_PyEval_StopTheWorld", "_PyEval_StartTheWorld")
    if hasattr(ctypes.pythonapi, name)
]


def can_be_alone() -> bool:
    return bool(_WORLD_SWITCHES) or HAS_GIL


def has_other_interpreters() -> bool:
    return bool(_newest_interpreter() != _this_interpreter())


def alone(calls: Iterator[T]) -> Iterator[T]:
    """With no GIL, no other thread runs while these are used up, by C code such as `list`. They
    must be C too, and neither raise nor drop the last reference to anything."""
    if not _WORLD_SWITCHES:
        return calls
    stop, start = (filter(None, map(each, [_this_interpreter()])) for each in _WORLD_SWITCHES)
    return chain(stop, calls, start)


def addresses() -> Iterator[int]:
    """A thread that ends frees its state. So use them up in one chain of C calls, which keeps
    the GIL."""
    first = map(_first_state, [_this_interpreter()])
    return takewhile(bool, accumulate(chain(first, repeat(0)), _next_state))


def idents_and_frames() -> Iterator[tuple[int, int | None]]:
    """Such a chain. Pass each frame to `adopt`."""
    states, copies = tee(addresses())
    fields = map(c_ulong.from_address, map(_ident_offset().__add__, copies))
    return alone(zip(map(attrgetter("value"), fields), map(_frame_of, states), strict=True))


def adopt(address: int) -> FrameType:
    frame: FrameType = ctypes.cast(address, py_object).value
    _release(address)
    return frame


@functools.cache
def _ident_offset() -> int:
    offsets = range(0, _SEARCHED_BYTES, ctypes.sizeof(c_ulong))
    ident, state = _thread.get_ident(), this_state()
    return next(each for each in offsets if c_ulong.from_address(state + each).value == ident)
