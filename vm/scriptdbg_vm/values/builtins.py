"""How functions written in Python are offered to scripts.

Each is declared by its GDScript signature:

    METHODS.add("length() -> int", len)

    @METHODS.define("substr(from: int, len: int = -1) -> String")
    def _substr(text, start, length): ...

The Python function gets the calling context if it asks for it, then the receiver unless it is
`static` or global, then every parameter, converted and with defaults filled in. A final `...` takes
any further arguments. A parameter with no type is a Variant, and a name that is no built-in type is
a native class.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable as Function
from collections.abc import Sequence
from functools import cache
from inspect import isgeneratorfunction
from typing import NamedTuple, TypeVar

from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.conversion import ConversionError, convert
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.objects import NULL_OBJECT, Object
from scriptdbg_vm.values.types import (
    BUILTIN_TYPES,
    NIL,
    Type,
    array_of,
    is_shared,
    object_type,
    type_name,
)

_F = TypeVar("_F", bound=Function[..., Value])

_SIGNATURE = re.compile(r"(static )?(\w+)\((.*)\) -> (\S+)")
_PARAMETER = re.compile(r'(\w+)(?:: ([\w\[\]]+))?(?: = ("(?:[^"\\]|\\.)*"|[^,]+))?')
_NAMED_DEFAULTS = {"Color.WHITE": Color(1.0, 1.0, 1.0), "Vector2.ONE": Vector2(1.0, 1.0)}


class Parameter(NamedTuple):
    name: str
    type: Type
    default: Function[[], Value] | None
    """Makes the default afresh for each call; None if the argument is required."""


class Builtin:
    """A Python function with a GDScript signature."""

    def __init__(
        self,
        signature: str,
        function: Function[..., Value],
        *,
        context: bool = False,
        calls_back: bool = False,
        constant: bool = False,
    ) -> None:
        parsed = _SIGNATURE.fullmatch(signature)
        if parsed is None:
            raise ValueError(f"malformed signature: {signature}")
        static, name, parameters, returns = parsed.groups()
        self.name = name
        self.static = static is not None
        self.parameters = tuple(_parameter(*parts) for parts in _PARAMETER.findall(parameters))
        self.required = sum(parameter.default is None for parameter in self.parameters)
        self.variadic = parameters.endswith("...")
        self.returns = _named_type(returns)
        self.needs_context = context
        self.calls_back = calls_back or isgeneratorfunction(function)
        """Whether the function may return a generator of calls to script."""
        self.constant = constant and not context
        """Whether a call with constant arguments may be made at compile time."""
        self.function = _marking_null(function) if self.returns.cls is Object else function
        self._checks = tuple(
            (index, parameter.type.exact)
            for index, parameter in enumerate(self.parameters)
            if parameter.type.cls is not None
        )

    def takes(self, count: int) -> bool:
        return self.required <= count and (self.variadic or count <= len(self.parameters))

    def is_exact(self, types: Sequence[Type]) -> bool:
        """Tell whether arguments of these static types may skip `prepare`."""
        return (
            len(types) >= len(self.parameters)
            and self.takes(len(types))
            and all(exact is not None and types[i].cls is exact for i, exact in self._checks)
        )

    def direct(self, classes: Sequence[type]) -> Function[..., Value] | None:
        """Return a function that needs no `prepare` for arguments of these classes, if one does."""
        defaults = self.missing(len(classes))
        if defaults is None or not all(
            i >= len(classes) or classes[i] is exact for i, exact in self._checks
        ):
            return None
        function = self.function
        return (lambda *args: function(*args, *defaults)) if defaults else function

    def missing(self, count: int) -> list[Value] | None:
        """Return the defaults that complete so many arguments, if all calls can share them."""
        defaults = [each.default() for each in self.parameters[count:] if each.default]
        return defaults if self.takes(count) and not any(map(is_shared, defaults)) else None

    def prepare(self, args: list[Value]) -> list[Value]:
        """Turn a script's arguments into the function's, in place."""
        if len(args) != len(self.parameters):
            if not self.takes(len(args)):
                raise self._wrong_count(len(args))
            args += [each.default() for each in self.parameters[len(args) :] if each.default]
        for index, exact in self._checks:
            if type(args[index]) is not exact:
                args[index] = self._converted(index, args[index])
        return args

    def _converted(self, index: int, value: Value) -> Value:
        declared = self.parameters[index].type
        try:
            value = convert(value, declared)
        except ConversionError:
            raise ScriptError(
                f"Invalid type in function '{self.name}'. "
                f"Cannot convert argument {index + 1} from {type_name(value)} to {declared}."
            ) from None
        return None if value is NULL_OBJECT else value

    def _wrong_count(self, count: int) -> ScriptError:
        expected = self.required if count < self.required else len(self.parameters)
        return ScriptError(
            f"Invalid call to function '{self.name}'. Expected {expected} argument(s), got {count}."
        )

    def __repr__(self) -> str:
        return f"<built-in {self.name}>"


class Table(dict[str, Builtin]):
    """Built-ins by name. If `constant`, they are pure unless they take the context."""

    def __init__(self, *, constant: bool = False) -> None:
        super().__init__()
        self._constant = constant

    def add(self, signature: str, function: Function[..., Value], **options: bool) -> None:
        builtin = Builtin(signature, function, **{"constant": self._constant, **options})
        self[builtin.name] = builtin

    def define(self, signature: str, **options: bool) -> Function[[_F], _F]:
        """`add`, as a decorator."""

        def decorate(function: _F) -> _F:
            self.add(signature, function, **options)
            return function

        return decorate


@cache
def _named_type(name: str) -> Type:
    if name == "void":
        return NIL
    if name.startswith("Array["):
        return array_of(_named_type(name.removeprefix("Array[").removesuffix("]")))
    return BUILTIN_TYPES.get(name) or object_type(name)


@cache
def _parameter(name: str, type_name: str, default: str) -> Parameter:
    declared = _named_type(type_name or "Variant")
    if not default:
        return Parameter(name, declared, None)
    if default in ("[]", "{}"):
        empty = BUILTIN_TYPES[(Array if default == "[]" else Dictionary).__name__]
        return Parameter(name, declared, (declared if type_name else empty).default)
    if default.endswith("()"):
        return Parameter(name, declared, _named_type(default.removesuffix("()")).default)
    value = _NAMED_DEFAULTS.get(default) or convert(json.loads(default), declared)
    return Parameter(name, declared, lambda: value)


def _marking_null(function: Function[..., Value]) -> Function[..., Value]:
    def call(*args: Value) -> Value:
        result = function(*args)
        return NULL_OBJECT if result is None else result

    return call
