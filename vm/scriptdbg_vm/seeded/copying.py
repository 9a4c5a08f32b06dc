"""Copies of a machine's heap, as bytes.

A copy refers to no live object, since holding a RefCounted would put off its death. It shares only
what never changes or dies: code, classes, constants and the machine. Pickle does the walking. A
tape holds none of these bytes, so opening one unpickles nothing.

Whatever a script can link into a chain or a cycle is first made empty, and filled once all is made.
So a long chain needs no depth, no key is hashed while half made, and a failed load changes nothing.
"""

from __future__ import annotations

import _thread
import io
import itertools
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import fields
from enum import Enum
from functools import cache, partial
from types import FunctionType, GeneratorType, MethodType
from typing import Any, NamedTuple

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.hooks import Hooks, ThreadHooks, Wait
from scriptdbg_vm.runtime.apart import Apart
from scriptdbg_vm.runtime.callables import BuiltinCallable, HostCallable, Lambda
from scriptdbg_vm.runtime.classes import NativeClassValue
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.frames import Frame
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.symbols import Field, Property
from scriptdbg_vm.seeded.strategies import Course
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.objects import NULL_CALLABLE, NULL_OBJECT, NULL_SIGNAL
from scriptdbg_vm.values.types import Type

State = dict[str, Any]
Fillings = list[tuple[object, State]]
"""Objects, and attributes to give each."""
_Recipe = Any
"""What `__reduce__` gives."""

SHARED_CLASSES = (
    *(Machine, Script, Code, Class, NativeClassValue, Type, Field, Property, Builtin, HostCallable),
    *(Hooks, Apart, Course, Enum, type),
)
NULLS = NULL_OBJECT, NULL_CALLABLE, NULL_SIGNAL
_FILLED_LATER = (Object, Context, Frame, Lambda, BaseArray, Dictionary)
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
    "followed": bool,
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


def copy(anchors: Fillings, constants: Collection[int] = (), *, leniently: bool = False) -> Copy:
    """Copy some attributes of objects that stay, and all that those lead to.

    `constants` has the `id` of others that stay. A lenient copy never fails, and is good only for
    comparing with another."""
    stream = io.BytesIO()
    stays = {*map(id, NULLS), *(id(each) for each, _ in anchors), *constants}
    pickler = _Pickler(stream, stays, leniently)
    batch = anchors
    try:
        while batch:
            pickler.dump(batch)
            batch, pickler.unfilled = [(it, state_of(it)) for it in pickler.unfilled], []
    except (TypeError, AttributeError, RecursionError, pickle.PicklingError) as error:
        if not leniently:
            raise Uncopyable(str(error), was_slow=True) from None
    return Copy(stream.getvalue(), pickler.shared)


def load(copied: Copy) -> Fillings:
    """Make the objects, empty. Nothing that is in use changes."""
    fillings: Fillings = []
    stream = io.BytesIO(copied.data)
    unpickler = _Unpickler(stream, copied.shared)
    while stream.tell() < len(copied.data):
        fillings += unpickler.load()
    return fillings


def fill(fillings: Fillings, era: int) -> None:
    for instance, state in fillings:
        if isinstance(instance, Object):
            state["era"] = era
        elif isinstance(instance, Context) and not hasattr(instance, "hooks"):
            instance.hooks = ThreadHooks()
        for name, value in state.items():
            setattr(instance, name, value)


def _shared(index: int) -> object:
    """Stands for a look in `Copy.shared`, which the unpickler puts in its place."""
    raise NotImplementedError


def _dead_reference() -> weakref.ref[Any]:
    return weakref.ref(set[None]())


def _weak_values(references: Mapping[int, object]) -> weakref.WeakValueDictionary[int, Any]:
    return weakref.WeakValueDictionary(references)


def _list_walk(items: list[object], index: int) -> Iterator[object]:
    """Pickle's own way forgets a place past the end, and a list may grow again."""
    size = len(items)
    items += [None] * (index - size)
    walk: Any = iter(items)
    walk.__setstate__(index)
    del items[size:]
    return walk  # type: ignore[no-any-return]


def _method(function: FunctionType, instance: object) -> MethodType:
    return MethodType(function, instance)


def _new_wait(state: State) -> Wait:
    return Wait(**state, since=time.monotonic())


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, stays: set[int], is_lenient: bool) -> None:
        super().__init__(stream, protocol=3)  # Later ones have frames, and read ahead.
        self.shared: list[object] = []
        self.unfilled: list[object] = []
        self._stays = stays
        self._is_lenient = is_lenient

    def reducer_override(self, it: Any) -> _Recipe:
        if id(it) in self._stays or it is tuple.__new__:
            return self.share(it)
        return _treatment(type(it))(self, it)  # type: ignore[arg-type]

    def share(self, it: object) -> _Recipe:
        self.shared.append(it)
        return _shared, (len(self.shared) - 1,)

    def fill_later(self, it: object) -> _Recipe:
        self.unfilled.append(it)
        return object.__new__, (type(it),)

    def builtin_callable(self, it: BuiltinCallable) -> _Recipe:
        """Two keys of one hash are compared by their receivers, which are still empty."""
        self.unfilled.append(it)
        return BuiltinCallable, (state_of(it)["_builtin"], object())

    def function(self, it: FunctionType) -> _Recipe:
        if it is _shared:
            return NotImplemented
        return self.share(it) if it.__closure__ is None else self.under_way(it)

    def under_way(self, it: object) -> _Recipe:
        if self._is_lenient:
            return tuple, ()
        raise TypeError(f"{it!r} is under way")

    def weak_values(self, it: Mapping[int, object]) -> _Recipe:
        return _weak_values, ({} if self._is_lenient else dict(it.items()),)


def _of_reference(_: _Pickler, it: weakref.ref[Any]) -> _Recipe:
    return (_dead_reference, ()) if (target := it()) is None else (weakref.ref, (target,))


def _of_count(_: _Pickler, it: itertools.count[int]) -> _Recipe:
    """Python no longer pickles one."""
    return itertools.count, (int(repr(it).removeprefix("count(").removesuffix(")")),)


def _of_list_walk(_: _Pickler, it: Any) -> _Recipe:
    _, (items,), *index = it.__reduce__()
    return (_list_walk, (items, *index)) if index else NotImplemented


def _of_wait(_: _Pickler, it: Wait) -> _Recipe:
    names = (each.name for each in fields(it) if each.name != "since")
    return _new_wait, ({name: getattr(it, name) for name in names},)


def _afresh(make: Callable[[], object], *_: object) -> _Recipe:
    return make, ()


_Treatment = Callable[[_Pickler, Any], _Recipe]
_TREATMENTS: dict[type, _Treatment] = {
    **{kind: partial(_afresh, make) for kind, make in _AFRESH.items()},
    BuiltinCallable: _Pickler.builtin_callable,
    FunctionType: _Pickler.function,
    GeneratorType: _Pickler.under_way,
    MethodType: lambda _, it: (_method, (it.__func__, it.__self__)),
    Wait: _of_wait,
    itertools.count: _of_count,
    type(iter([])): _of_list_walk,
    weakref.ReferenceType: _of_reference,
    weakref.WeakValueDictionary: _Pickler.weak_values,
}


@cache
def _treatment(kind: type) -> _Treatment:
    if issubclass(kind, SHARED_CLASSES):
        return _Pickler.share
    if issubclass(kind, _FILLED_LATER):
        return _Pickler.fill_later
    if issubclass(kind, tuple):  # A vector's constructor would round its parts again.
        return lambda _, it: (tuple.__new__, (kind, tuple(it)))
    return _TREATMENTS.get(kind, lambda _, it: NotImplemented)


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, shared: list[object]) -> None:
        super().__init__(stream)
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _shared.__name__):
            return self._shared.__getitem__
        return super().find_class(module, name)
