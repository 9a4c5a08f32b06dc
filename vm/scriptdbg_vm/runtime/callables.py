"""The kinds of Callable."""

from __future__ import annotations

import weakref
from collections.abc import Callable as Function
from collections.abc import Sequence
from functools import partial
from types import GeneratorType
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime import calls
from scriptdbg_vm.runtime.frames import Target
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.equality import same
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.types import type_name

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.objects import Object


class Callable(calls.Callable):
    """A callable that scripts can hold. Unless a kind says otherwise, it equals only itself."""

    __slots__ = ()

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def instance(self) -> Object | None:
        """The live object that it runs on, if any."""
        return None

    @property
    def unbound(self) -> Callable:
        """What is left without `bind` and `unbind`. It identifies a connection."""
        return self

    def is_valid(self) -> bool:
        return True

    def is_orphaned(self) -> bool:
        """Tell whether its object is gone."""
        return self.instance is None and not self.is_valid()

    def argument_count(self) -> int:
        return 0

    def describe(self) -> str:
        return self.name


def is_valid(callable: Value) -> bool:
    return isinstance(callable, Callable) and callable.is_valid()


def bind(callable: Value, args: Sequence[Value], dropped: int = 0) -> Value:
    return BoundCallable(callable, tuple(args), dropped) if args or dropped else callable


def argument_count(method: object) -> int:
    if isinstance(method, Code):
        return len(method.signature.parameters)
    return len(method.parameters) if isinstance(method, Builtin) else 0


class MethodCallable(Callable):
    """A method by name. It does not keep its object alive."""

    __slots__ = ("_name", "_reference")

    def __init__(self, instance: Object, name: str) -> None:
        self._reference = weakref.ref(instance)
        self._name = str(name)

    @property
    def name(self) -> str:
        return self._name

    @property
    def instance(self) -> Object | None:
        return self._reference() or None

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        instance = self._reference()
        if instance is None or instance.freed:
            raise ScriptError(
                f"Attempt to call function '{self.describe()} (Callable)' on a null instance."
            )
        return instance.invoke(context, self._name, args, target)

    def is_valid(self) -> bool:
        instance = self.instance
        return instance is not None and instance.has_method(self._name)

    def argument_count(self) -> int:
        instance = self.instance
        return 0 if instance is None else argument_count(instance.find(self._name))

    def describe(self) -> str:
        instance = self.instance
        if instance is None:
            return f"null::{self._name}"
        return f"{instance.cls.label}::{self._name}"

    def __eq__(self, other: object) -> bool:
        # Python hands out one weak reference an object.
        return (
            type(other) is MethodCallable
            and other._reference is self._reference
            and other._name == self._name
        )

    def __hash__(self) -> int:
        return hash((id(self._reference), self._name))


class FunctionCallable(Callable):
    """One particular function on one object, whatever overrides it."""

    __slots__ = ("_code", "_instance")

    def __init__(self, code: Code, instance: Object | None) -> None:
        self._code = code
        self._instance = instance

    @property
    def name(self) -> str:
        return self._code.name

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        return calls.enter(context, self._code, self._instance, args, target)


class Lambda(Callable):
    """Its captures and `self` lie in a template of registers, which each call copies."""

    __slots__ = ("_code", "_template")

    def __init__(self, code: Code, template: list[Value]) -> None:
        self._code = code
        self._template = template

    @property
    def name(self) -> str:
        return self._code.name

    @property
    def instance(self) -> Object | None:
        instance: Object | None = self._template[0]
        return self._code.owner if instance is None else instance or None

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        registers = self._template.copy()
        if registers[0] is not None and registers[0].freed:
            raise ScriptError(f"Attempt to call function '{self.name}' on a null instance.")
        return calls.push(context, self._code, registers, args, target)

    def is_valid(self) -> bool:
        return self.instance is not None

    def argument_count(self) -> int:
        return argument_count(self._code)

    def describe(self) -> str:
        return f"{self.name}(lambda)"


class BuiltinCallable(Callable):
    """A global function, or a method of a value that is no object."""

    __slots__ = ("_builtin", "_receiver")

    def __init__(self, builtin: Builtin, receiver: Value = None) -> None:
        self._builtin = builtin
        self._receiver = receiver

    @property
    def name(self) -> str:
        return self._builtin.name

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        builtin, receiver = self._builtin, self._receiver
        if not context.machine.probes:
            return calls.call_builtin(context, builtin, receiver, args, target)
        return calls.observed(
            context,
            [each.bound_call(context, builtin, receiver, args) for each in context.machine.probes],
            partial(calls.call_builtin, context, builtin, receiver, args, target),
        )

    def argument_count(self) -> int:
        return argument_count(self._builtin)

    def describe(self) -> str:
        owner = "@GlobalScope" if self._receiver is None else type_name(self._receiver)
        return f"{owner}::{self.name}"

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is BuiltinCallable
            and other._builtin is self._builtin
            and same(other._receiver, self._receiver)
        )

    def __hash__(self) -> int:
        return hash(self._builtin)


class HostCallable(Callable):
    """A Python `function(context, *args)`, which may be a generator of calls."""

    __slots__ = ("_function", "_name")

    def __init__(self, name: str, function: Function[..., Value]) -> None:
        self._name = name
        self._function = function

    @property
    def name(self) -> str:
        return self._name

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        try:
            result = self._function(context, *args)
        except LoggedError as error:
            return calls.logged(context, error)
        return calls.drive(context, result, target) if type(result) is GeneratorType else result


class BoundCallable(Callable):
    """Drops the last arguments of a call, then adds its own. Nested bindings are folded."""

    __slots__ = ("args", "dropped", "inner")

    def __init__(self, inner: Value, args: tuple[Value, ...], dropped: int) -> None:
        if type(inner) is BoundCallable:
            kept = max(len(args) - inner.dropped, 0)
            dropped += max(inner.dropped - len(args), 0)
            inner, args = inner.inner, args[:kept] + inner.args
        self.inner: Value = inner
        self.args: tuple[Value, ...] = args
        self.dropped: int = dropped

    @property
    def name(self) -> str:
        return self.inner.name if self.inner else ""

    @property
    def instance(self) -> Object | None:
        return self.inner.instance if self.inner else None

    @property
    def unbound(self) -> Callable:
        return self.inner or self

    def start(self, context: Context, args: Sequence[Value], target: Target) -> Value:
        if len(args) < self.dropped:
            raise ScriptError(
                f"Invalid call to function '{self.name}'. "
                f"Expected {self.dropped} argument(s) or more, got {len(args)}."
            )
        kept = args[: len(args) - self.dropped]
        return calls.start(context, self.inner, (*kept, *self.args), target)

    def is_valid(self) -> bool:
        return is_valid(self.inner)

    def argument_count(self) -> int:
        count = self.inner.argument_count() if self.inner else 0
        return count - len(self.args) + self.dropped

    def describe(self) -> str:
        return str(self.inner.describe())

    def __eq__(self, other: object) -> bool:
        # Godot compares how many arguments are bound, and not their values.
        return type(other) is BoundCallable and other._key() == self._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[Value, int, int]:
        return self.inner, len(self.args), self.dropped
