"""Setting the trace function of other threads, which Python 3.11 offers only to C."""

from __future__ import annotations

import _thread
import ctypes
import functools
import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_int, c_ulong, c_void_p
from itertools import compress, repeat, tee
from operator import attrgetter

from scriptdbg.core.parking import take_sent_exception
from scriptdbg.languages.python.snapshots import without_collection
from scriptdbg.languages.python.thread_states import addresses, api, this_state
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


_set_trace = api("_PyEval_SetTrace", c_int, c_void_p, c_void_p, c_void_p)
_add_reference, _drop_reference = (api(name, None, c_void_p) for name in ("Py_IncRef", "Py_DecRef"))


class _Decoy(BaseException):
    pass


@functools.cache
def _trampoline() -> int:
    """The C function that calls a trace function written in Python."""
    state, probe = _ThreadState.from_address(this_state()), getattr
    if state.thread_id != _thread.get_ident():
        raise Unavailable("this build of Python lays out its threads in an unknown way")
    function, argument = state.c_tracefunc, state.c_traceobj
    previous = sys.gettrace()  # It keeps `argument` alive.
    sys.settrace(probe)
    found: int = state.c_tracefunc
    _set_trace(this_state(), function, argument)
    del previous
    return found


def replace_trace(old: set[int | None], new: Callable[..., object] | None) -> bool:
    """On each thread whose trace function has one of these ids, where None is for none. Says
    whether there was any."""
    states, copies = tee(addresses())
    current = map(attrgetter("c_traceobj"), map(_ThreadState.from_address, copies))
    chosen = compress(states, map(old.__contains__, current))
    function, argument = (None, None) if new is None else (_trampoline(), id(new))
    changes = map(_set_trace, chosen, repeat(function), repeat(argument))
    return bool(without_collection(functools.partial(list, changes)))


def calm_interpreter() -> None:
    """While an asynchronous exception waits for a thread that is blocked, every traced thread spins
    at its next call. Taking one ourselves lowers that flag until the blocked thread wakes."""
    state, decoy = _ThreadState.from_address(this_state()), id(_Decoy)
    with suppress(_Decoy):
        _add_reference(decoy)
        # Not by ident: a thread that we have just started bears ours until it runs.
        own, state.async_exc = state.async_exc, decoy
        try:
            take_sent_exception()
        finally:
            is_unused, state.async_exc = state.async_exc == decoy, own
        if is_unused:
            _drop_reference(decoy)
