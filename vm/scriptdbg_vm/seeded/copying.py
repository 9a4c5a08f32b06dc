"""Copies of a machine's heap, as bytes.

A copy refers to no live object, since holding a RefCounted would put off its death. It shares only
what never changes or dies: code, classes and the machine. Pickle does the walking. A tape holds
none of these bytes, so opening one unpickles nothing.
"""

from __future__ import annotations

import _thread
import io
import itertools
import pickle
import threading
import weakref
from collections.abc import Callable, Mapping
from enum import Enum
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.hooks import Hooks, ThreadHooks
from scriptdbg_vm.runtime.apart import Apart
from scriptdbg_vm.runtime.callables import HostCallable
from scriptdbg_vm.runtime.classes import NativeClassValue
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.seeded.strategies import Course
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.objects import NULL_CALLABLE, NULL_OBJECT, NULL_SIGNAL
from scriptdbg_vm.values.types import Type

State = dict[str, Any]

_SHARED_CLASSES = (
    *(Machine, Script, Code, Class, NativeClassValue, Type, Field, Property, Builtin, HostCallable),
    *(Hooks, Apart, Course, Enum, type),
)
_SHARED_IDS = frozenset(map(id, (NULL_OBJECT, NULL_CALLABLE, NULL_SIGNAL)))
_AFRESH: dict[type, Callable[[], object]] = {
    _thread.LockType: _thread.allocate_lock,
    type(threading.RLock()): threading.RLock,
    weakref.WeakKeyDictionary: weakref.WeakKeyDictionary,
    threading.Thread: type(None),
}
_NOT_COPIED: dict[str, Callable[[], object]] = {
    "_selections": dict,
    "shadow": type(None),
    "strand": type(None),
    "_reentries": int,
    "trap": bool,
}
"""Attributes that are caches, a debugger's or the Python stack's, and what takes their place."""


class Uncopyable(Exception):
    """Some of the state is in Python's own frames, as while a built-in calls script."""

    def __init__(self, why: str, *, was_slow: bool) -> None:
        super().__init__(why)
        self.was_slow = was_slow


class Copy(NamedTuple):
    data: bytes
    shared: list[object]


def state_of(instance: object) -> State:
    found: Any = object.__getstate__(instance)
    loose, slots = found if type(found) is tuple else (found, None)
    state: State = {**(loose or {}), **(slots or {})}
    for name in state.keys() & _NOT_COPIED.keys():
        state[name] = _NOT_COPIED[name]()
    state.pop("record", None)  # What a debugger knows of a mutex.
    if isinstance(instance, Context):
        del state["hooks"], state["_outer"]
    return state


def copy(anchors: list[tuple[object, State]], *, leniently: bool = False) -> Copy:
    """Copy some attributes of objects that stay, and all that those lead to.

    A lenient copy never fails, and is good only for comparing with another."""
    stream = io.BytesIO()
    pickler = _Pickler(stream, {id(each) for each, _ in anchors}, leniently)
    batch = anchors
    try:
        while batch:  # Objects are filled in turn, so that a long chain of them needs no depth.
            pickler.dump(batch)
            batch, pickler.unfilled = [(it, state_of(it)) for it in pickler.unfilled], []
    except (TypeError, RecursionError, pickle.PicklingError) as error:
        if not leniently:
            raise Uncopyable(str(error), was_slow=True) from None
    return Copy(stream.getvalue(), pickler.shared)


def put_back(copied: Copy, era: int) -> list[object]:
    """Give the objects and contexts, whether new or not."""
    filled = []
    stream = io.BytesIO(copied.data)
    unpickler = _Unpickler(stream, copied.shared)
    while stream.tell() < len(copied.data):
        for instance, state in unpickler.load():
            if isinstance(instance, Object):
                state["era"] = era
            elif isinstance(instance, Context) and not hasattr(instance, "hooks"):
                instance.hooks = ThreadHooks()
            for name, value in state.items():
                setattr(instance, name, value)
            filled.append(instance)
    return filled


def _shared(index: int) -> object:
    """Stands for a look in `Copy.shared`, which the unpickler puts in its place."""
    raise NotImplementedError


def _dead_reference() -> weakref.ref[Any]:
    return weakref.ref(set[None]())


def _weak_values(references: Mapping[int, object]) -> weakref.WeakValueDictionary[int, Any]:
    return weakref.WeakValueDictionary(references)


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, anchors: set[int], is_lenient: bool) -> None:
        super().__init__(stream, protocol=3)  # Later ones have frames, and read ahead.
        self.shared: list[object] = []
        self.unfilled: list[object] = []
        self._stays = anchors | _SHARED_IDS
        self._is_lenient = is_lenient

    def reducer_override(self, it: Any) -> Any:
        kind = type(it)
        if isinstance(it, tuple) and not isinstance(it, _SHARED_CLASSES):
            return tuple.__new__, (kind, tuple(it))
        if it is _shared:
            return NotImplemented
        if id(it) in self._stays or isinstance(it, _SHARED_CLASSES) or it is tuple.__new__:
            return self._share(it)
        if isinstance(it, (Object, Context)):
            self.unfilled.append(it)
            return kind.__new__, (kind,)
        if kind is FunctionType and it.__closure__ is None:
            return self._share(it)
        if kind is weakref.ReferenceType:
            return (_dead_reference, ()) if (target := it()) is None else (weakref.ref, (target,))
        if kind is weakref.WeakValueDictionary:
            return _weak_values, ({} if self._is_lenient else dict(it),)
        if kind in _AFRESH:
            return _AFRESH[kind], ()
        if kind is itertools.count:  # Python no longer pickles one.
            return kind, (int(repr(it).removeprefix("count(").removesuffix(")")),)
        if kind is MethodType:
            return kind, (it.__func__, it.__self__)
        if kind is FunctionType or kind.__name__ == "generator":
            if self._is_lenient:
                return tuple, ()
            raise TypeError(f"{it!r} is under way")
        return NotImplemented

    def _share(self, it: object) -> tuple[object, ...]:
        self.shared.append(it)
        return _shared, (len(self.shared) - 1,)


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, shared: list[object]) -> None:
        super().__init__(stream)
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)
