"""What a name in a class can stand for."""

from __future__ import annotations

from collections.abc import Callable as Function
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import Type

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.classes import ScriptClass


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """A member or static variable of a script."""

    name: str
    type: Type
    owner: ScriptClass
    static: bool
    slot: int
    """Its index in the object's `members`, or in its owner's `statics`."""
    getter: str | None
    setter: str | None
    exported: bool
    likely: Type
    """What an untyped one is first given, if that is plain to see."""
    line: int

    def __str__(self) -> str:
        return f"{self.owner.name}.{self.name}" if self.static else self.name


@dataclass(frozen=True, slots=True, eq=False)
class Property:
    """A property of a native class."""

    name: str
    type: Type
    get: Function[..., Value]
    set: Function[..., Value] | None


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    """A constant, an enumerator, a named enum or an inner class."""

    value: Value
    type: Type
    enum: Type | None = None
    """For a named enum, the type of its enumerators."""


@dataclass(frozen=True, slots=True, eq=False)
class SignalName:
    name: str


Symbol: TypeAlias = Field | Property | Constant | SignalName | Code | Builtin


def is_static(symbol: Symbol) -> bool:
    """Tell whether the class offers it with no instance."""
    if isinstance(symbol, (Field, Code, Builtin)):
        return symbol.static
    return isinstance(symbol, Constant)
