"""The native classes that the language itself needs, as scripts see them."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING

from scriptdbg_vm.runtime import signals
from scriptdbg_vm.runtime.callables import Callable, argument_count
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import NOTIFICATION_PREDELETE, Object, RefCounted
from scriptdbg_vm.runtime.symbols import SignalName
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.types import STRING_NAME

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.machine import Machine

_OK, _ERR_UNAVAILABLE, _ERR_INVALID_PARAMETER = 0, 2, 31

UNSUPPORTED_METHODS = frozenset(
    {
        *("get_property_list", "get_method_list", "get_signal_list", "get_incoming_connections"),
        *("get_indexed", "set_indexed", "property_can_revert", "property_get_revert"),
        *("notify_property_list_changed", "set_script", "cancel_free", "tr", "tr_n"),
        *("set_block_signals", "is_blocking_signals", "has_user_signal", "remove_user_signal"),
        *("get_reference_count", "init_ref", "reference", "unreference"),
    }
)
"""Methods of Godot's Object and RefCounted that are refused."""


class WeakRef(RefCounted):
    __slots__ = ("reference",)

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.reference: weakref.ref[Object] | None = None

    def get_ref(self) -> Object | None:
        return None if self.reference is None else self.reference() or None


OBJECT = NativeClass("Object", None, Object)
REF_COUNTED = NativeClass("RefCounted", OBJECT, RefCounted)
WEAK_REF = NativeClass("WeakRef", REF_COUNTED, WeakRef)

WEAK_REF.methods.add("get_ref() -> Variant", WeakRef.get_ref)


OBJECT.add_constants(NOTIFICATION_POSTINITIALIZE=0, NOTIFICATION_PREDELETE=NOTIFICATION_PREDELETE)
OBJECT.add_enum(
    "ConnectFlags",
    CONNECT_DEFERRED=signals.CONNECT_DEFERRED,
    CONNECT_PERSIST=signals.CONNECT_PERSIST,
    CONNECT_ONE_SHOT=signals.CONNECT_ONE_SHOT,
    CONNECT_REFERENCE_COUNTED=signals.CONNECT_REFERENCE_COUNTED,
    CONNECT_APPEND_SOURCE_OBJECT=signals.CONNECT_APPEND_SOURCE_OBJECT,
)

_METHODS = OBJECT.methods
_METHODS.add("get_class() -> String", lambda obj: obj.cls.native.name)
_METHODS.add("is_class(class: String) -> bool", lambda obj, name: obj.is_a(name))
_METHODS.add("get_instance_id() -> int", lambda obj: obj.instance_id)
_METHODS.add("is_queued_for_deletion() -> bool", lambda obj: False)
_METHODS.add("has_method(method: StringName) -> bool", lambda obj, name: obj.has_method(name))
_METHODS.add(
    "get_script() -> Variant", lambda obj: None if isinstance(obj.cls, NativeClass) else obj.cls
)
_METHODS.add(
    "get_method_argument_count(method: StringName) -> int",
    lambda obj, name: argument_count(obj.find(name)),
)


@_METHODS.define("to_string() -> String")
def _to_string(obj: Object) -> Steps:
    return (yield from obj.call_virtual("_to_string")) or obj.describe()


@_METHODS.define("free() -> void", context=True)
def _free(context: Context, obj: Object) -> Steps:
    if isinstance(obj, RefCounted):
        raise ScriptError("Attempted to free a RefCounted object.")
    return (yield from obj.free(context))


@_METHODS.define("notification(what: int, reversed: bool = false) -> void", context=True)
def _notification(context: Context, obj: Object, what: int, reverse: bool) -> Steps:
    yield from obj.notify(context, what, reverse)


# Calls and properties by name


def _keep_host_error(error: ScriptError) -> None:
    """These methods forgive a wrong name or type, but must not hide an exception of the host's."""
    if error.cause is not None:
        raise error


@_METHODS.define("call(method: StringName, ...) -> Variant")
def _call(obj: Object, name: str, *args: Value) -> Steps:
    return (yield Call(obj.method(name), args))


@_METHODS.define("callv(method: StringName, arg_array: Array) -> Variant")
def _callv(obj: Object, name: str, args: Array) -> Steps:
    try:
        return (yield Call(obj.method(name), tuple(args.items)))
    except ScriptError as error:
        _keep_host_error(error)
        raise LoggedError(f"Error calling method from 'callv': {error.text}") from None


@_METHODS.define("call_deferred(method: StringName, ...) -> Variant", context=True)
def _call_deferred(context: Context, obj: Object, name: str, *args: Value) -> None:
    obj.machine.defer(obj.method(name), args, context)


@_METHODS.define("get(property: StringName) -> Variant", context=True)
def _get(context: Context, obj: Object, name: str) -> Steps:
    try:
        return (yield from obj.get_property(context, name))
    except ScriptError as error:
        _keep_host_error(error)
        return None


@_METHODS.define("set(property: StringName, value) -> void", context=True)
def _set(context: Context, obj: Object, name: str, value: Value) -> Steps:
    try:
        yield from obj.set_property(context, name, value)
    except ScriptError as error:
        _keep_host_error(error)


@_METHODS.define("set_deferred(property: StringName, value) -> void", context=True)
def _set_deferred(context: Context, obj: Object, name: str, value: Value) -> None:
    obj.machine.defer(obj.method("set"), (name, value), context)


# Metadata


@_METHODS.define("set_meta(name: StringName, value) -> void")
def _set_meta(obj: Object, name: str, value: Value) -> None:
    if value is None:
        obj.metadata.pop(name, None)
    else:
        obj.metadata[name] = value


@_METHODS.define("get_meta(name: StringName, default = null) -> Variant")
def _get_meta(obj: Object, name: str, default: Value) -> Value:
    value = obj.metadata.get(name, default)
    if value is None:
        raise LoggedError(f"The object does not have any 'meta' values with the key '{name}'.")
    return value


_METHODS.add("has_meta(name: StringName) -> bool", lambda obj, name: name in obj.metadata)
_METHODS.add("remove_meta(name: StringName) -> void", lambda obj, name: _set_meta(obj, name, None))
_METHODS.add(
    "get_meta_list() -> Array[StringName]", lambda obj: Array(list(obj.metadata), STRING_NAME)
)


# Signals. The methods of Signal share these functions.


@_METHODS.define("has_signal(signal: StringName) -> bool")
def _has_signal(obj: Object, name: str) -> bool:
    return isinstance(obj.find(name), SignalName) or name in (obj.connections or ())


@_METHODS.define("add_user_signal(signal: String, arguments: Array = []) -> void")
def _add_user_signal(obj: Object, name: str, arguments: Array) -> None:
    if _has_signal(obj, name):
        raise LoggedError(f"Trying to add the already existing signal '{name}'.")
    obj.declare_signal(name)


@_METHODS.define(
    "connect(signal: StringName, callable: Callable, flags: int = 0) -> int", context=True
)
def connect(context: Context, obj: Object, name: str, callable: Value, flags: int) -> int:
    _guard(context, obj, "connect", _ERR_INVALID_PARAMETER)
    if not _has_signal(obj, name):
        problem = f"the class '{obj.cls.name}' has no such signal"
    elif not isinstance(callable, Callable):
        problem = "the callable is null"
    elif callable.is_orphaned():
        problem = f"the object of '{callable.describe()}' is null or freed"
    elif not obj.connect(name, callable, flags, context.publish()):
        problem = f"it is already connected to '{callable.describe()}'"
    else:
        return _OK
    raise LoggedError(f"Cannot connect the signal '{name}': {problem}.", _ERR_INVALID_PARAMETER)


@_METHODS.define("disconnect(signal: StringName, callable: Callable) -> void", context=True)
def disconnect(context: Context, obj: Object, name: str, callable: Value) -> None:
    obj.guard(context, "disconnect")
    if not (callable and obj.disconnect(name, callable)):
        raise LoggedError(
            f"Attempt to disconnect a nonexistent connection from '{obj.describe()}'. "
            f"Signal: '{name}', callable: '{callable.describe()}'."
        )


@_METHODS.define("is_connected(signal: StringName, callable: Callable) -> bool")
def is_connected(obj: Object, name: str, callable: Value) -> bool:
    return bool(callable) and obj.is_connected(name, callable)


@_METHODS.define("emit_signal(signal: StringName, ...) -> int", context=True)
def emit_signal(context: Context, obj: Object, name: str, *args: Value) -> Steps:
    _guard(context, obj, "emit_signal", _ERR_UNAVAILABLE)
    if not _has_signal(obj, name):
        raise LoggedError(f'Can\'t emit non-existing signal "{name}".', _ERR_UNAVAILABLE)
    connected = obj.has_connections(name)
    yield from obj.emit(context, name, *args)
    return _OK if connected else _ERR_UNAVAILABLE


@_METHODS.define("get_signal_connection_list(signal: StringName) -> Array")
def connection_list(obj: Object, name: str) -> Array:
    signal = obj.signal(name)
    return Array(
        [
            Dictionary({"signal": signal, "callable": each.callable, "flags": each.flags})
            for each in obj.list_connections(name)
        ]
    )


_METHODS.add("has_connections(signal: StringName) -> bool", Object.has_connections)


def _guard(context: Context, obj: Object, method: str, error_code: int) -> None:
    try:
        obj.guard(context, method)
    except LoggedError as error:
        raise LoggedError(error.text, error_code) from None
