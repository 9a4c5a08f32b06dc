"""The library's tables, completed with what needs the VM: Callable, Signal and a few globals."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING

from scriptdbg_vm.library import catalog
from scriptdbg_vm.library.hashing import hash_of
from scriptdbg_vm.runtime import core_classes
from scriptdbg_vm.runtime.callables import (
    BoundCallable,
    BuiltinCallable,
    MethodCallable,
    bind,
    is_valid,
)
from scriptdbg_vm.runtime.classes import class_behind
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.signals import Signal
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin, Table
from scriptdbg_vm.values.calls import Call, Steps
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.objects import NULL_CALLABLE, NULL_OBJECT, NULL_SIGNAL
from scriptdbg_vm.values.types import TYPE_NAMES, class_of, type_name, type_of

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

_CALLABLE, _SIGNAL = Table(), Table()

FUNCTIONS = Table()
FUNCTIONS.update(catalog.FUNCTIONS)
METHODS: dict[type, Table] = {
    **catalog.METHODS,
    objects.Callable: _CALLABLE,
    objects.Signal: _SIGNAL,
}


def method_of(cls: type | None, name: str) -> Builtin | None:
    """Return a method of a built-in type."""
    return METHODS[cls].get(name) if cls in METHODS else None


def find_method(value: Value, name: str) -> Builtin | None:
    """Return the method of a value that is no object."""
    return method_of(class_of(value), name)


def _constructor(cls: type, null: Value, make: type[MethodCallable | Signal]) -> Builtin:
    def construct(*args: Value) -> Value:
        match args:
            case () | (None | objects.Object(freed=True), str()):
                return null
            case (Object() as instance, str(name)):
                return make(instance, name)
            case (other,) if isinstance(other, cls):
                return other
        given = ", ".join(map(type_name, args))
        raise ScriptError(f"No constructor of '{cls.__name__}' takes ({given}).")

    return Builtin(f"{cls.__name__}(...) -> {cls.__name__}", construct)


CONSTRUCTORS: dict[type, Builtin] = {
    **catalog.CONSTRUCTORS,
    objects.Callable: _constructor(objects.Callable, NULL_CALLABLE, MethodCallable),
    objects.Signal: _constructor(objects.Signal, NULL_SIGNAL, Signal),
}


def _instance(value: Value) -> Object | None:
    """Return the live object of a callable or a signal."""
    instance: Object | None = value.instance if value else None
    return instance


def _instance_id(value: Value) -> int:
    instance = _instance(value)
    return 0 if instance is None else instance.instance_id


def _name(value: Value) -> StringName:
    return StringName(value.name if value else "")


for _table in _CALLABLE, _SIGNAL:
    _table.add("is_null() -> bool", lambda value: value.is_null())
    _table.add("get_object() -> Object", _instance)
    _table.add("get_object_id() -> int", _instance_id)


# Callable


def _bound_arguments(callable: Value) -> list[Value]:
    return list(callable.args) if type(callable) is BoundCallable else []


_CALLABLE.add("is_valid() -> bool", is_valid)
_CALLABLE.add("is_standard() -> bool", lambda f: type(f) is MethodCallable)
_CALLABLE.add("is_custom() -> bool", lambda f: bool(f) and type(f) is not MethodCallable)
_CALLABLE.add("get_method() -> StringName", _name)
_CALLABLE.add("hash() -> int", lambda f: hash_of(_name(f)))
_CALLABLE.add("bind(...) -> Callable", lambda f, *args: bind(f, args))
_CALLABLE.add("bindv(arguments: Array) -> Callable", lambda f, args: bind(f, args.items))
_CALLABLE.add("get_argument_count() -> int", lambda f: f.argument_count() if f else 0)
_CALLABLE.add("get_bound_arguments() -> Array", lambda f: Array(_bound_arguments(f)))
_CALLABLE.add("get_bound_arguments_count() -> int", lambda f: len(_bound_arguments(f)))
_CALLABLE.add(
    "get_unbound_arguments_count() -> int", lambda f: f.dropped if type(f) is BoundCallable else 0
)


@_CALLABLE.define("call(...) -> Variant")
def _call(callable: Value, *args: Value) -> Steps:
    return (yield Call(callable, args))


@_CALLABLE.define("callv(arguments: Array) -> Variant")
def _callv(callable: Value, args: Array) -> Steps:
    return (yield Call(callable, tuple(args.items)))


@_CALLABLE.define("call_deferred(...) -> void", context=True)
def _call_deferred(context: Context, callable: Value, *args: Value) -> None:
    context.machine.defer(callable, args, context)


@_CALLABLE.define("unbind(argcount: int) -> Callable")
def _unbind(callable: Value, count: int) -> Value:
    if count <= 0:
        raise LoggedError("The number of arguments to unbind must be at least 1.", callable)
    return bind(callable, (), count)


@_CALLABLE.define("static create(variant, method: StringName) -> Callable")
def _create(value: Value, name: str) -> Value:
    if isinstance(value, Object):
        return value.method(name)
    method = find_method(value, name)
    return NULL_CALLABLE if method is None else BuiltinCallable(method, value)


# Signal


def _emitter(signal: Value, default: Value = None) -> Object:
    instance = _instance(signal)
    if instance is None:
        raise LoggedError("The object of this signal is null or freed.", default)
    return instance


_ERR_UNCONFIGURED = 3

_SIGNAL.add("get_name() -> StringName", _name)
_SIGNAL.add("has_connections() -> bool", lambda s: _emitter(s, False).has_connections(s.name))
_SIGNAL.add(
    "is_connected(callable: Callable) -> bool",
    lambda s, f: core_classes.is_connected(_emitter(s, False), s.name, f),
)
_SIGNAL.add(
    "get_connections() -> Array",
    lambda s: core_classes.connection_list(_emitter(s, Array([])), s.name),
)


@_SIGNAL.define("connect(callable: Callable, flags: int = 0) -> int", context=True)
def _connect(context: Context, signal: Value, callable: Value, flags: int) -> int:
    emitter = _emitter(signal, _ERR_UNCONFIGURED)
    return core_classes.connect(context, emitter, signal.name, callable, flags)


@_SIGNAL.define("disconnect(callable: Callable) -> void", context=True)
def _disconnect(context: Context, signal: Value, callable: Value) -> None:
    core_classes.disconnect(context, _emitter(signal), signal.name, callable)


@_SIGNAL.define("emit(...) -> void", context=True)
def _emit(context: Context, signal: Value, *args: Value) -> Steps:
    emitter = _instance(signal)
    if emitter is not None:
        emitter.guard(context, "emit_signal")
        yield from emitter.emit(context, signal.name, *args)


# Global functions


@FUNCTIONS.define("load(path: String) -> Variant", context=True)
def _load(context: Context, path: str) -> Steps:
    return (yield from context.machine.loader.load(context, path))


@FUNCTIONS.define("is_instance_of(value, type) -> bool")
def _is_instance_of(value: Value, wanted: Value) -> bool:
    if type(wanted) is int and 0 <= wanted < len(TYPE_NAMES):
        return type_of(value).code == wanted
    cls = class_behind(wanted)
    if cls is None:
        raise ScriptError("The type must be a TYPE_* constant, a native class or a script.")
    if isinstance(value, Object) and value.freed:
        raise ScriptError("The value is a previously freed instance.")
    return isinstance(value, Object) and value.cls.inherits(cls)


@FUNCTIONS.define("instance_from_id(instance_id: int) -> Object", context=True)
def _instance_from_id(context: Context, instance_id: int) -> Object | None:
    return context.machine.objects.find(instance_id)


@FUNCTIONS.define("is_instance_id_valid(id: int) -> bool", context=True)
def _is_instance_id_valid(context: Context, instance_id: int) -> bool:
    return context.machine.objects.find(instance_id) is not None


@FUNCTIONS.define("weakref(obj) -> Variant", context=True)
def _weakref(context: Context, value: Value) -> Object:
    result = core_classes.WEAK_REF.create(context.machine)
    if isinstance(value, Object):
        result.reference = weakref.ref(value)
    elif value is not None and value is not NULL_OBJECT:
        raise ScriptError(f"weakref() needs an object, and got {type_name(value)}.")
    return result


def _stack(context: Context) -> list[tuple[str, str, int]]:
    frames = reversed(context.frames)
    return [(each.code.script.resource_path, each.code.name, each.place().line) for each in frames]


@FUNCTIONS.define("get_stack() -> Array", context=True)
def _get_stack(context: Context) -> Array:
    keys = "source", "function", "line"
    return Array([Dictionary(dict(zip(keys, row, strict=True))) for row in _stack(context)])


@FUNCTIONS.define("print_stack() -> void", context=True)
def _print_stack(context: Context) -> None:
    for depth, (source, function, line) in enumerate(_stack(context)):
        context.print(f"Frame {depth} - {source}:{line} in function '{function}'")


@FUNCTIONS.define("print_debug(...) -> void", context=True)
def _print_debug(context: Context, *args: Value) -> Steps:
    yield Call(BuiltinCallable(FUNCTIONS["print"]), args)
    for source, function, line in _stack(context)[:1]:
        context.print(f"   At: {source}:{line}:{function}()")
