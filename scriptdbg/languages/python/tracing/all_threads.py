"""Setting the trace function of other threads, which Python 3.11 offers only to C."""

from __future__ import annotations

import _thread
import ctypes
import functools
import sys
from collections.abc import Callable
from ctypes import c_int, c_ulong, c_void_p, pythonapi
from itertools import accumulate, chain, compress, repeat, takewhile, tee
from operator import attrgetter
from typing import Any

from scriptdbg.languages.python.snapshots import without_collection
from scriptdbg.languages.python.tracing.tracer import Unavailable


class _ThreadState(ctypes.Structure):
    """The start of 3.11's `PyThreadState`."""

    _fields_ = (
        ("links", c_void_p * 3),
        ("counters", c_int * 7),
        ("cframe_and_profiler", c_void_p * 2),
        ("c_tracefunc", c_void_p),
        ("c_profileobj", c_void_p),
        ("c_traceobj", c_void_p),
        ("exceptions_and_dict", c_void_p * 5),
        ("gilstate_counter", c_int),
        ("async_exc", c_void_p),
        ("thread_id", c_ulong),
    )


def _api(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, pythonapi))


_this_state = _api("PyThreadState_Get", c_void_p)
_this_interpreter = _api("PyInterpreterState_Get", c_void_p)
_first_state = _api("PyInterpreterState_ThreadHead", c_void_p, c_void_p)
_next_state = _api("PyThreadState_Next", c_void_p, c_void_p, c_int)  # `accumulate` passes two.
_set_trace = _api("_PyEval_SetTrace", c_int, c_void_p, c_void_p, c_void_p)


@functools.cache
def _trampoline() -> int:
    """The C function that calls a trace function written in Python."""
    state, probe = _ThreadState.from_address(_this_state()), getattr
    if state.thread_id != _thread.get_ident():
        raise Unavailable("this build of Python lays out its threads in an unknown way")
    function, argument = state.c_tracefunc, state.c_traceobj
    previous = sys.gettrace()  # It keeps `argument` alive.
    sys.settrace(probe)
    found: int = state.c_tracefunc
    _set_trace(_this_state(), function, argument)
    del previous
    return found


def replace_trace(old: set[int | None], new: Callable[..., object] | None) -> None:
    """On each thread whose trace function has one of these ids, or has none if None is among them.

    A thread that ends frees its state. So this is one chain of C calls, which keeps the GIL.
    """
    first = map(_first_state, [_this_interpreter()])
    states, copies = tee(takewhile(bool, accumulate(chain(first, repeat(0)), _next_state)))
    current = map(attrgetter("c_traceobj"), map(_ThreadState.from_address, copies))
    chosen = compress(states, map(old.__contains__, current))
    function, argument = (None, None) if new is None else (_trampoline(), id(new))
    without_collection(
        functools.partial(list, map(_set_trace, chosen, repeat(function), repeat(argument)))
    )
