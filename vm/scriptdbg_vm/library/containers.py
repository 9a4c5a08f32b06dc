"""What the methods of arrays and of dictionaries share."""

from collections.abc import Callable as Function
from typing import TypeVar

from scriptdbg_vm.library.hashing import hash_of
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.containers import MAX_DEPTH, BaseArray, Dictionary, make_read_only
from scriptdbg_vm.values.conversion import ConversionError
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.objects import Object
from scriptdbg_vm.values.types import Type

_Container = TypeVar("_Container", BaseArray, Dictionary)


def require_writable(container: BaseArray | Dictionary, default: Value = None) -> None:
    if container.read_only:
        raise LoggedError(f"{type(container).__name__} is in read-only state.", default)


def admitted(
    admit: Function[[_Container, Value], Value],
    container: _Container,
    value: Value,
    default: Value = None,
) -> Value:
    """Fit a value to a typed container. A method, unlike `[]`, only logs a misfit."""
    try:
        return admit(container, value)
    except ConversionError as error:
        raise LoggedError(error.text, default) from None


def deep_copy(value: Value, copying: dict[int, Value] | None = None) -> Value:
    """Copy a value and the containers in it. One that contains itself gives a copy that does."""
    copying = {} if copying is None else copying
    if not isinstance(value, (BaseArray, Dictionary)) or len(copying) > MAX_DEPTH:
        return value
    if id(value) in copying:
        return copying[id(value)]
    if isinstance(value, BaseArray):
        array = copying[id(value)] = value.like([])
        array.items.extend([deep_copy(item, copying) for item in value.items.copy()])
    else:
        dictionary = copying[id(value)] = value.like({})
        dictionary.entries.update([(k, deep_copy(v, copying)) for k, v in value.snapshot()])
    return copying.pop(id(value))


def add_common_methods(table: Table) -> None:
    table.add("hash() -> int", hash_of)
    table.add("is_read_only() -> bool", lambda container: container.read_only)
    table.add("make_read_only() -> void", make_read_only)


def add_type_queries(table: Table, role: str, declared: Function[[Value], Type | None]) -> None:
    """Add `is_typed<role>` and its kin, where `declared` reads that type from a container."""

    def code(container: Value) -> int:
        found = declared(container)
        return 0 if found is None else found.code

    def object_class(container: Value) -> Value:
        found = declared(container)
        return found and found.object_class

    def script(container: Value) -> Value:
        found = object_class(container)
        return found if isinstance(found, Object) else None

    def native_name(container: Value) -> StringName:
        found = object_class(container) or ""
        return StringName(found if isinstance(found, str) else found.native.name)

    table.add(f"is_typed{role}() -> bool", lambda container: declared(container) is not None)
    table.add(
        f"is_same_typed{role}(other: {'Dictionary' if role else 'Array'}) -> bool",
        lambda a, b: declared(a) == declared(b),
    )
    table.add(f"get_typed{role}_builtin() -> int", code)
    table.add(f"get_typed{role}_class_name() -> StringName", native_name)
    table.add(f"get_typed{role}_script() -> Object", script)
