"""Resource. None comes from a file here, so what is left of it is a name, a signal and copying."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING

from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.runtime.native import Class, NativeClass
from scriptdbg_vm.runtime.objects import Object, RefCounted
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import BaseArray, Dictionary
from scriptdbg_vm.values.equality import to_key
from scriptdbg_vm.values.errors import ScriptError, Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

_NONE, _INTERNAL, _ALL = range(3)
_STORED_PROPERTIES = ("resource_local_to_scene", "resource_name")


class Resource(RefCounted):
    resource_name = ""
    resource_path = ""
    resource_local_to_scene = False


class _Duplication:
    """Copies what Godot would save: exported variables and metadata. The rest starts afresh."""

    def __init__(self, context: Context, deep: bool, mode: int) -> None:
        self._context = context
        self._deep = deep
        self._mode = mode
        self._copies: dict[Resource, Object] = {}

    def copy(self, original: Resource) -> Steps:
        copy = self._copies[original] = yield from _blank_like(original)
        exported = [field.name for field in original.cls.fields if field.exported]
        for name in (*_STORED_PROPERTIES, *exported):
            value = yield from original.get_property(self._context, name)
            yield from copy.set_property(self._context, name, (yield from self._part(value)))
        for name, value in original.metadata.copy().items():
            copy.metadata[name] = yield from self._part(value)
        return copy

    def _part(self, value: Value) -> Steps:
        if not self._deep:
            return value
        if isinstance(value, BaseArray):
            array = value.like([])
            for item in value.items.copy():
                array.items.append((yield from self._part(item)))
            return array
        if isinstance(value, Dictionary):
            dictionary = value.like({})
            for key, item in value.pairs():
                stand_in = to_key((yield from self._part(key)))
                dictionary.entries[stand_in] = yield from self._part(item)
            return dictionary
        if isinstance(value, Resource) and self._includes(value):
            return self._copies.get(value) or (yield from self.copy(value))
        return value

    def _includes(self, inner: Resource) -> bool:
        is_internal = not inner.resource_path or "::" in inner.resource_path
        wanted = self._mode == _ALL or (self._mode == _INTERNAL and is_internal)
        return wanted and not isinstance(inner, Class)


def _blank_like(original: Resource) -> Steps:
    cls = original.cls
    if cls is RESOURCE:
        return RESOURCE.create(original.machine)
    if not isinstance(cls, Object):
        raise ScriptError(f"Duplicating a {cls.name} is not supported.")
    return (yield Call(cls.method("new"), ()))


def _add_field(declaration: str) -> None:
    name = declaration.partition(":")[0]
    RESOURCE.add_property(declaration, attrgetter(name), lambda _, it, new: setattr(it, name, new))


RESOURCE = NativeClass("Resource", REF_COUNTED, Resource)
RESOURCE.add_signals("changed")
RESOURCE.add_enum(
    "DeepDuplicateMode",
    DEEP_DUPLICATE_NONE=_NONE,
    DEEP_DUPLICATE_INTERNAL=_INTERNAL,
    DEEP_DUPLICATE_ALL=_ALL,
)
_add_field("resource_path: String")
_add_field("resource_local_to_scene: bool")


@RESOURCE.methods.define("emit_changed() -> void", context=True)
def _emit_changed(context: Context, resource: Resource) -> Steps:
    yield from resource.emit(context, "changed")


def _set_name(context: Context, resource: Resource, name: str) -> Steps:
    resource.resource_name = name
    yield from _emit_changed(context, resource)


RESOURCE.add_property("resource_name: String", attrgetter("resource_name"), _set_name)


@RESOURCE.methods.define("duplicate(deep: bool = false) -> Resource", context=True)
def _duplicate(context: Context, resource: Resource, deep: bool) -> Steps:
    return (yield from _Duplication(context, deep, _INTERNAL).copy(resource))


@RESOURCE.methods.define("duplicate_deep(mode: int = 1) -> Resource", context=True)
def _duplicate_deep(context: Context, resource: Resource, mode: int) -> Steps:
    return (yield from _Duplication(context, True, mode).copy(resource))
