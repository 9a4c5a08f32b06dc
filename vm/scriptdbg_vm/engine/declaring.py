"""Shorthands for declaring the members of engine classes."""

from __future__ import annotations

from collections.abc import Callable
from inspect import isgeneratorfunction
from operator import attrgetter
from typing import TypeVar

from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.errors import LoggedError, Value

_F = TypeVar("_F", bound=Callable[..., Value])


def guarded(
    cls: NativeClass[Object], signature: str, *, calls_back: bool = False
) -> Callable[[_F], _F]:
    """Defines a method that takes the context, and that the object's `guard` may refuse."""
    name = signature.partition("(")[0]

    def define(function: _F) -> _F:
        def checked(context: Context, receiver: Object, *args: Value) -> Value:
            try:
                receiver.guard(context, name)
            except LoggedError as refusal:
                raise LoggedError(refusal.text, cls.methods[name].returns.default()) from None
            return function(context, receiver, *args)

        steps = calls_back or isgeneratorfunction(function)
        cls.methods.add(signature, checked, context=True, calls_back=steps)
        return function

    return define


def add_guarded_query(cls: NativeClass[Object], signature: str, get: Callable[..., Value]) -> None:
    """Like `guarded`, for a method that has no use for the context."""
    guarded(cls, signature)(lambda _, *args: get(*args))


def add_property(
    cls: NativeClass[Object],
    declaration: str,
    get: Callable[..., Value],
    set: Callable[..., Value] | None = None,
) -> None:
    """Declares `name: Type` and the methods `get_name` (or `is_name`) and a guarded `set_name`."""
    name, _, type_name = declaration.partition(": ")
    cls.methods.add(f"{'is' if type_name == 'bool' else 'get'}_{name}() -> {type_name}", get)
    if set is None:
        cls.add_property(declaration, get, None)
    else:
        guarded(cls, f"set_{name}({declaration}) -> void")(set)
        cls.add_property(declaration, get, cls.methods[f"set_{name}"].function)


def add_field(cls: NativeClass[Object], declaration: str) -> None:
    """Declares a property that is just the Python attribute of the same name."""
    name = declaration.partition(":")[0]
    add_property(cls, declaration, attrgetter(name), lambda _, obj, new: setattr(obj, name, new))
