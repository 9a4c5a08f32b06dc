"""Reading and writing a frame's variables, one at a time and with no snapshot.

A function keeps its variables in *slots*. A module or a class body keeps them in a *namespace*,
and has slots only for the variables of an inlined comprehension.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from itertools import starmap
from types import CodeType, FrameType, ModuleType
from typing import Any

from scriptdbg.core.errors import ScriptFailed
from scriptdbg.core.gil import HAS_GIL
from scriptdbg.languages.python import thread_states
from scriptdbg.languages.python.snapshots import outwards

_CO_OPTIMIZED = 1
_UNBOUND = object()

_slots: ModuleType | None = None
if sys.version_info < (3, 13):
    from scriptdbg.languages.python import frame_slots

    _slots = frame_slots


def is_function(code: CodeType) -> bool:
    return bool(code.co_flags & _CO_OPTIMIZED)


def slot_names(code: CodeType) -> tuple[str, ...]:
    """Arguments first. A name may come twice."""
    if is_function(code):
        return code.co_varnames + code.co_cellvars + code.co_freevars
    return code.co_varnames


def read_slot(frame: FrameType, name: str) -> object:
    """Raises `KeyError` if the variable has no value."""
    if _slots:
        return _slots.read(frame, name)
    names = frame.f_locals
    if _is_proxy(names):
        (value,) = _safely(frame, [(names.get, name, _UNBOUND)])
        if value is not _UNBOUND:
            return value
    raise KeyError(name)


def has_slot(frame: FrameType, name: str) -> bool:
    """Whether the name now means a slot."""
    code = frame.f_code
    if name not in slot_names(code):
        return False
    if not is_function(code):
        try:
            read_slot(frame, name)
        except KeyError:
            return False
    return True


def namespace(frame: FrameType) -> MutableMapping[str, object]:
    """A function's is empty."""
    if is_function(frame.f_code):
        return {}
    names: MutableMapping[str, object] = _slots.namespace(frame) if _slots else frame.f_locals
    if _is_proxy(names):  # A comprehension is running, and hides the namespace.
        return frame.f_globals if frame.f_code.co_name == "<module>" else {}
    return names


def read_locals(frame: FrameType) -> dict[str, object]:
    """A copy, which the frame does not hold. It runs none of the program's code, so a class
    namespace that is not a dict is left out."""
    found: dict[str, object] = {}
    names = namespace(frame)
    if issubclass(type(names), dict):
        entries = list(dict.items(names))  # type: ignore[arg-type, var-annotated]
        found = {name: value for name, value in entries if type(name) is str}
    for name in slot_names(frame.f_code):
        with suppress(KeyError):
            found[name] = read_slot(frame, name)
    return found


def write_local(frame: FrameType, name: str, value: object) -> None:
    """Touches no other variable. Raises `ScriptFailed` if this one cannot be set."""
    code = frame.f_code
    if not has_slot(frame, name):
        if is_function(code):
            raise ScriptFailed(f"{code.co_name} has no variable {name}")
        namespace(frame)[name] = value
    elif _slots:
        _slots.write(frame, name, value)
    elif is_function(code):
        names = frame.f_locals  # The old value must outlive the write, or its finalizer runs in it.
        _safely(frame, [(names.get, name, None), (names.__setitem__, name, value)])
    else:
        raise ScriptFailed(
            f"{name} cannot be set: it belongs to a comprehension outside any function"
        )


def prevent_write_back(frame: FrameType) -> None:
    """Call this last in a trace function that parked, or ran the program's code.

    If anyone took `f_locals` of the frame, Python writes that snapshot back when the function
    returns, over all that was set since.
    """
    if _slots:
        _slots.prevent_write_back(frame)


def _safely(frame: FrameType, calls: list[tuple[Any, ...]]) -> list[object]:
    """With no GIL, the frame's thread could free a value as we take it."""
    results = starmap(operator.call, calls)
    if HAS_GIL or frame in outwards(sys._getframe()):
        return list(results)
    return list(thread_states.alone(results))


def _find_proxy_type() -> type | None:
    return type(sys._getframe().f_locals) if sys.version_info >= (3, 13) else None


_PROXY_TYPE = _find_proxy_type()


def _is_proxy(names: object) -> bool:
    return type(names) is _PROXY_TYPE
