"""A frame's variable slots on Python 3.11 and 3.12, reached in memory.

There `f_locals` is a snapshot, and taking it does harm. It changes the dict that the program got
from `locals()`, keeps every value alive for as long as the frame, and has all of them written back
when a trace function returns, over what other threads have since put in shared cells.

Both versions have a frozen layout, which is checked on import. A frame's data moves when its call
ends, so each access follows the pointer to it on one line with no call, where threads cannot
switch.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Iterator, MutableMapping
from types import CellType, CodeType, FrameType
from typing import Any

_WORD = ctypes.sizeof(ctypes.c_void_p)
_HEADER = object.__basicsize__

# Offsets in PyFrameObject, in bytes: f_frame, and f_fast_as_locals.
_DATA = _HEADER + _WORD
_WRITES_BACK = _HEADER + 3 * _WORD + ctypes.sizeof(ctypes.c_int) + 2
# Offsets in _PyInterpreterFrame, in words: f_locals, and localsplus.
_NAMESPACE = 3 if sys.version_info < (3, 12) else 5
_SLOTS = 8 + 8 // _WORD

# All of memory as arrays. They start at item 1, since ctypes will not index a null pointer.
_FLAGS: Any = ctypes.cast(1, ctypes.POINTER(ctypes.c_bool))
_WORDS: Any = ctypes.cast(_WORD, ctypes.POINTER(ctypes.c_size_t))
_OBJECTS: Any = ctypes.cast(_WORD, ctypes.POINTER(ctypes.py_object))

_retain = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("Py_IncRef", ctypes.pythonapi))
_release = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("Py_DecRef", ctypes.pythonapi))


def read(frame: FrameType, name: str) -> object:
    """Raises `KeyError` if the variable has no value."""
    code = frame.f_code
    for slot in _slots_of(code, name):
        try:
            held = _object_at(frame, slot)
            return held.cell_contents if _is_cell(code, name, held) else held
        except ValueError:
            continue
    raise KeyError(name)


def write(frame: FrameType, name: str, value: object) -> None:
    code = frame.f_code
    slots = list(_slots_of(code, name))
    for slot in slots:
        try:
            held = _object_at(frame, slot)
        except ValueError:
            continue
        if _is_cell(code, name, held):
            held.cell_contents = value
        else:
            _replace(frame, slot, value)
        return
    _replace(frame, slots[0], value)


def namespace(frame: FrameType) -> MutableMapping[str, object]:
    """That of a module's or a class's frame."""
    try:
        names: MutableMapping[str, object] = _object_at(frame, _NAMESPACE)
    except ValueError:
        return {}
    return names


def prevent_write_back(frame: FrameType) -> None:
    _FLAGS[id(frame) + _WRITES_BACK - 1] = False


def _slots_of(code: CodeType, name: str) -> Iterator[int]:
    """There are two if an inlined comprehension reuses the name of a free variable."""
    plain = code.co_varnames
    if name in plain:
        yield _SLOTS + plain.index(name)
    shared = (*(each for each in code.co_cellvars if each not in plain), *code.co_freevars)
    if name in shared:
        yield _SLOTS + len(plain) + shared.index(name)


def _is_cell(code: CodeType, name: str, held: object) -> bool:
    return type(held) is CellType and (name in code.co_cellvars or name in code.co_freevars)


def _object_at(frame: FrameType, offset: int) -> Any:
    """Raises `ValueError` for a null pointer."""
    data = (id(frame) + _DATA) // _WORD - 1
    return _OBJECTS[_WORDS[data] // _WORD - 1 + offset]


def _replace(frame: FrameType, offset: int, value: object) -> None:
    data, new = (id(frame) + _DATA) // _WORD - 1, id(value)
    _retain(new)
    old, _WORDS[index] = _WORDS[(index := _WORDS[data] // _WORD - 1 + offset)], new
    _release(old)


def _has_known_layout(probe: object) -> bool:
    frame = sys._getframe()
    data = (id(frame) + _DATA) // _WORD - 1
    found: bool = _WORDS[_WORDS[data] // _WORD - 1 + _SLOTS] == id(probe)
    del frame  # It would be a cycle.
    return found


if not _has_known_layout(object()):
    raise ImportError("this Python lays out its frames in an unknown way")
