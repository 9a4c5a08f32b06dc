"""Setting the trace and profile functions of other threads, which Python 3.11 offers only to C."""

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
from typing import Any, NamedTuple

from scriptdbg.core.parking import take_sent_exception
from scriptdbg.languages.python.snapshots import without_collection
from scriptdbg.languages.python.thread_states import addresses, api, this_state
from scriptdbg.languages.python.tracing.tracer import Unavailable


class _ThreadState(ctypes.Structure):
    """The start of 3.11's `PyThreadState`."""

    _fields_ = (
        ("links", c_void_p * 3),
        ("counters", c_int * 7),
        ("cframe", c_void_p),
        ("c_profilefunc", c_void_p),
        ("c_tracefunc", c_void_p),
        ("c_profileobj", c_void_p),
        ("c_traceobj", c_void_p),
        ("exceptions_and_dict", c_void_p * 5),
        ("gilstate_counter", c_int),
        ("async_exc", c_void_p),
        ("thread_id", c_ulong),
    )


_set_trace = api("_PyEval_SetTrace", c_int, c_void_p, c_void_p, c_void_p)
_set_profile = api("_PyEval_SetProfile", c_int, c_void_p, c_void_p, c_void_p)
_add_reference, _drop_reference = (api(name, None, c_void_p) for name in ("Py_IncRef", "Py_DecRef"))


class _Decoy(BaseException):
    pass


class _Slot(NamedTuple):
    """Where a thread keeps one of its two hooks, and how that is set."""

    function_field: str
    argument_field: str
    set_here: Callable[[Any], None]
    get_here: Callable[[], object]
    set_there: Any


_TRACE = _Slot("c_tracefunc", "c_traceobj", sys.settrace, sys.gettrace, _set_trace)
_PROFILE = _Slot("c_profilefunc", "c_profileobj", sys.setprofile, sys.getprofile, _set_profile)

_trampolines: dict[str, int] = {}


def _trampoline(slot: _Slot) -> int:
    """The C function that calls a hook written in Python."""
    if slot.function_field not in _trampolines:
        state, probe = _ThreadState.from_address(this_state()), getattr
        if state.thread_id != _thread.get_ident():
            raise Unavailable("this build of Python lays out its threads in an unknown way")
        function, argument = attrgetter(slot.function_field, slot.argument_field)(state)
        previous = slot.get_here()  # It keeps `argument` alive.
        slot.set_here(probe)
        _trampolines[slot.function_field] = getattr(state, slot.function_field)
        slot.set_there(this_state(), function, argument)
        del previous
    return _trampolines[slot.function_field]


def _replace(slot: _Slot, old: set[int | None], new: Callable[..., object] | None) -> bool:
    """On each thread whose hook has one of these ids, where None is for none. Says whether there
    was any."""
    states, copies = tee(addresses())
    current = map(attrgetter(slot.argument_field), map(_ThreadState.from_address, copies))
    chosen = compress(states, map(old.__contains__, current))
    function, argument = (None, None) if new is None else (_trampoline(slot), id(new))
    changes = map(slot.set_there, chosen, repeat(function), repeat(argument))
    return bool(without_collection(functools.partial(list, changes)))


replace_trace = functools.partial(_replace, _TRACE)
replace_profile = functools.partial(_replace, _PROFILE)


def profile_functions() -> list[tuple[int, int | None]]:
    """Each thread's ident, with the id of its profile function."""
    states = map(_ThreadState.from_address, addresses())
    pairs = map(attrgetter("thread_id", _PROFILE.argument_field), states)
    return without_collection(functools.partial(list, pairs))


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
