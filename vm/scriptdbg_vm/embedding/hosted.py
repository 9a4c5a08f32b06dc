"""The host's functions and objects, as scripts see them.

Every way from script into Python goes through `_cross`. A script never supplies the name of an
attribute: it can only pick one of the symbols that were made from the host's lists.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Mapping, Sequence
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING, cast

from scriptdbg_vm.embedding.api import Exposure
from scriptdbg_vm.runtime.callables import BuiltinCallable, Callable
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.frames import Target
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import RefCounted
from scriptdbg_vm.runtime.symbols import Property
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.containers import make_read_only
from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.machine import ModMachine

CONVERSION_ERRORS = (TypeError, ValueError, OverflowError)


def _cross(context: Context, label: str, function: Function[..., object], *args: Value) -> Value:
    return cast("ModMachine", context.machine).bridge.cross(context, label, function, args)


def host_builtin(name: str, function: Function[..., object]) -> Builtin:
    label = f"{name}()"
    return _variadic(name, lambda context, *args: _cross(context, label, function, *args))


def _variadic(name: str, function: Function[..., Value]) -> Builtin:
    return Builtin(f"{name}(...) -> Variant", function, context=True)


class HostFunction(Callable):
    """A Python function that was passed as a value."""

    __slots__ = ("__weakref__", "function")

    def __init__(self, function: Function[..., object]) -> None:
        self.function = function

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", "function"))

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        return _cross(context, f"{self.name}()", self.function, *args)

    def __eq__(self, other: object) -> bool:
        return type(other) is HostFunction and other.function == self.function

    def __hash__(self) -> int:
        return hash(self.function)


class HostObject(RefCounted):
    __slots__ = ("target",)
    target: object

    def method(self, name: str) -> Callable:
        """It keeps this wrapper alive, which may be far shorter-lived than the host's object."""
        found = self.find(name)
        return BuiltinCallable(found, self) if isinstance(found, Builtin) else super().method(name)

    def read(self, context: Context, name: str, target: Target) -> Value:
        symbol = self.find(name)
        if not isinstance(symbol, Property):
            return super().read(context, name, target)
        value = _cross(context, f"{self.cls.name}.{name}", getattr, self, symbol.name)
        make_read_only(value, deep=True)  # It is a copy, so a change would be lost unseen.
        return value

    def glance(self, name: str) -> Value:
        """An attribute for a debugger to show. This runs none of the host's code."""
        return cast("ModMachine", self.machine).bridge.glance(self.target, name)


def host_classes(exposures: Mapping[type, Exposure]) -> dict[type, NativeClass[HostObject]]:
    """Each has the members that are listed for it, and for the classes that it inherits from."""
    classes: dict[type, NativeClass[HostObject]] = {}
    for cls in sorted(exposures, key=lambda cls: len(cls.__mro__)):
        lineage = [each for each in cls.__mro__ if each in exposures]
        base = classes[lineage[1]] if lineage[1:] else REF_COUNTED
        native = NativeClass(exposures[cls].name, base, HostObject, instantiable=False)
        listings = [exposures[each] for each in reversed(lineage)]
        writable = {name for listing in listings for name in listing.write}
        for listing in listings:
            for name in (*listing.read, *listing.write):
                setter = partial(_set, name) if name in writable else None
                native.add_property(f"{name}: Variant", methodcaller("glance", name), setter)
            for name in listing.call:
                native.methods[name] = _variadic(name, partial(_call, name))
        classes[cls] = native
    return classes


def _set(name: str, context: Context, instance: HostObject, value: Value) -> None:
    _cross(context, f"{instance.cls.name}.{name}", setattr, instance, name, value)


def _call(name: str, context: Context, instance: HostObject, *args: Value) -> Value:
    def call(*arguments: object) -> object:
        return getattr(instance.target, name)(*arguments)

    return _cross(context, f"{instance.cls.name}.{name}()", call, *args)
