"""Values, between Python and one mod. Containers are copied, and objects are shared.

A value that cannot cross raises one of `CONVERSION_ERRORS`.
"""

from __future__ import annotations

import math
import numbers
import operator
import threading
import weakref
from collections.abc import Callable as Function
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from inspect import getattr_static, isroutine
from types import MemberDescriptorType, NoneType
from typing import TYPE_CHECKING, Any, TypeAlias

from scriptdbg_vm.embedding.errors import summarize
from scriptdbg_vm.embedding.handles import ObjectHandle, ScriptFunction, ScriptObject
from scriptdbg_vm.embedding.hosted import CONVERSION_ERRORS, HostFunction, HostObject
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import MAX_DEPTH, Array, BaseArray, Dictionary, PackedByteArray
from scriptdbg_vm.values.conversion import new_dictionary
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import RECTS, VECTORS
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.numbers import INT_MAX, INT_MIN
from scriptdbg_vm.values.types import type_name

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.machine import ModMachine

_SAME = frozenset({NoneType, bool, float, str})
_TUPLES = frozenset({*VECTORS, *RECTS, Color})
_SAME_IN_PYTHON = _SAME | _TUPLES | {int}
_GLANCE_VALUES = 1000

Hold: TypeAlias = Function[[Object | Callable], object]
"""Makes what the host gets for an object or a function of the mod's."""


class Bridge:
    def __init__(
        self, machine: ModMachine, classes: Mapping[type, NativeClass[HostObject]]
    ) -> None:
        self.machine = machine
        self.classes = classes
        self._lock = threading.RLock()  # Guards `_wrappers`.
        self._wrappers: weakref.WeakValueDictionary[int, HostObject] = weakref.WeakValueDictionary()

    def to_script(self, values: Sequence[object], room: float = math.inf) -> Sequence[Value]:
        """`room` is how many items the containers may have in all."""
        for value in values:
            if not (type(value) in _SAME or (type(value) is int and INT_MIN <= value <= INT_MAX)):
                return list(map(_ToScript(self, room).convert, values))
        return values

    def to_python(self, values: Sequence[Value], hold: Hold | None = None) -> Sequence[Any]:
        for value in values:
            if type(value) not in _SAME_IN_PYTHON:
                return list(map(_ToPython(hold or self.hold).convert, values))
        return values

    def hold(self, value: Object | Callable) -> ObjectHandle | ScriptFunction:
        if isinstance(value, Object):
            return ObjectHandle(self.machine, value)
        return ScriptFunction(self.machine, value)

    def cross(
        self, context: Context, label: str, function: Function[..., object], args: Sequence[Value]
    ) -> Value:
        """Call the host."""
        try:
            arguments = self.to_python(args)
        except CONVERSION_ERRORS as error:
            raise cannot_pass(label, error) from None
        try:
            result = context.call_host(partial(function, *arguments))
        except Exception as error:
            raise raised(label, error) from None
        try:
            return self.to_script((result,))[0]
        except CONVERSION_ERRORS as error:
            raise cannot_take(label, error) from None

    def glance(self, target: object, name: str) -> Value:
        found = getattr_static(target, name, None)
        try:
            if isinstance(found, MemberDescriptorType):
                found = found.__get__(target)
            elif hasattr(type(found), "__get__"):
                return "<computed by the host>"
            return self.to_script((found,), room=_GLANCE_VALUES)[0]
        except (AttributeError, *CONVERSION_ERRORS):
            return f"<a {type(found).__name__} of the host's>"

    def wrap_function(self, function: Function[..., object]) -> HostFunction:
        return HostFunction(function)

    def wrap(self, target: object) -> HostObject | None:
        """An object has one wrapper at a time, so scripts can compare it. None: not exposed."""
        native = next(filter(None, map(self.classes.get, type(target).__mro__)), None)
        if native is None:
            return None
        with self._lock:
            wrapper = self._wrappers.get(id(target))
            if wrapper is None:
                wrapper = self._wrappers[id(target)] = self._new_wrapper(native)
                wrapper.target = target
        return wrapper

    def _new_wrapper(self, native: NativeClass[HostObject]) -> HostObject:
        return native.create(self.machine)


def cannot_pass(label: str, error: Exception) -> ScriptError:
    return ScriptError(f"Cannot pass this to the host's {label}: {error}.")


def raised(label: str, error: Exception) -> ScriptError:
    return ScriptError(f"The host's {label} raised {summarize(error)}", error)


def cannot_take(label: str, error: Exception) -> ScriptError:
    return ScriptError(f"Cannot take the value of the host's {label}: {error}.", error)


class _Copier:
    """Copies each container once: a few that share their items can stand for billions."""

    def __init__(self) -> None:
        self._enclosing: set[int] = set()
        self._copies: dict[tuple[int, str], tuple[object, Any]] = {}  # With what keeps the id.

    def copy(self, container: Any, make: Function[[Any], Any]) -> Any:
        key = id(container), make.__name__
        if key not in self._copies:
            if id(container) in self._enclosing:
                raise ValueError(f"the {type(container).__name__} contains itself")
            if len(self._enclosing) >= MAX_DEPTH:
                raise ValueError(f"the value is nested more than {MAX_DEPTH} deep")
            self._enclosing.add(id(container))
            self._copies[key] = container, make(container)
            self._enclosing.remove(id(container))
        return self._copies[key][1]


class _ToScript(_Copier):
    def __init__(self, bridge: Bridge, room: float) -> None:
        super().__init__()
        self._bridge = bridge
        self._room = room

    def convert(self, value: Any) -> Value:
        kind = type(value)
        if kind in _SAME:
            return value
        if kind is int:
            if not INT_MIN <= value <= INT_MAX:
                raise OverflowError("the int does not fit in GDScript's 64 bits")
            return value
        if kind in _TUPLES:
            return kind(*value)  # `_replace` goes round the constructor, which does the rounding.
        if isinstance(value, ScriptObject):
            return value._within(self._bridge.machine)
        if isinstance(value, ScriptFunction) and value.machine is self._bridge.machine:
            return value.callable
        if (wrapper := self._bridge.wrap(value)) is not None:
            return wrapper
        return self._convert_by_base(value)

    def _convert_by_base(self, value: object) -> Value:
        match value:
            case list() | tuple():
                return self.copy(value, self._array)
            case Mapping():
                return self.copy(value, self._dictionary)
            case str():
                return str.__str__(value)
            case bytes() | bytearray():
                self._make_room(len(value))
                return PackedByteArray(list(value))
            case numbers.Integral():
                return self.convert(operator.index(value))
            case numbers.Real():
                return float(value)
            case _ if callable(value) and (
                isroutine(value) or isinstance(value, (partial, ScriptFunction))
            ):
                return self._bridge.wrap_function(value)
        name = type(value).__name__
        raise TypeError(f"a {name} has no GDScript value; convert it, or expose its class")

    def _array(self, items: Sequence[object]) -> Array:
        self._make_room(len(items))
        return Array(list(map(self.convert, items)))

    def _dictionary(self, entries: Mapping[object, object]) -> Dictionary:
        self._make_room(len(entries))
        pairs = [*entries.items()]
        return new_dictionary([(self.convert(key), self.convert(item)) for key, item in pairs])

    def _make_room(self, items: int) -> None:
        self._room -= items
        if self._room < 0:
            raise ValueError("the value is too large")


class _ToPython(_Copier):
    def __init__(self, hold: Hold) -> None:
        super().__init__()
        self._hold = hold

    def convert(self, value: Value) -> object:
        if type(value) in _SAME_IN_PYTHON:
            return value
        match value:
            case PackedByteArray():
                return bytes(value.items.copy())
            case BaseArray():
                return self.copy(value, self._list)
            case Dictionary():
                return self.copy(value, self._dict)
            case StringName():
                return str.__str__(value)
            case NodePath():
                return value.text
            case objects.Object() | objects.Callable() if not value:
                return None
            case HostObject():
                return value.target
            case HostFunction():
                return value.function
            case Object() | Callable():
                return self._hold(value)
        raise TypeError(f"a {type_name(value)} has no Python value")

    def _list(self, array: BaseArray) -> list[object]:
        return list(map(self.convert, array.items.copy()))

    def _dict(self, dictionary: Dictionary) -> dict[Hashable, object]:
        pairs = dictionary.pairs()
        entries = {self._key(key): self.convert(item) for key, item in pairs}
        if len(entries) < len(pairs):
            raise ValueError("the Dictionary has keys that are equal in Python, such as 1 and 1.0")
        return entries

    def _key(self, key: Value) -> Any:
        if isinstance(key, Dictionary):
            raise TypeError("a Dictionary cannot be a key in Python")
        if isinstance(key, BaseArray) and not isinstance(key, PackedByteArray):
            return self.copy(key, self._tuple)
        return self.convert(key)

    def _tuple(self, array: BaseArray) -> tuple[Hashable, ...]:
        return tuple(map(self._key, array.items.copy()))
