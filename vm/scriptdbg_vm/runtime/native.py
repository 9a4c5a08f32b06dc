"""Classes written in Python.

    class Counter(RefCounted): ...

    COUNTER = NativeClass("Counter", REF_COUNTED, Counter)
    COUNTER.methods.add("bump(by: int = 1) -> void", Counter.bump)

A native class is declared at import and belongs to no machine; each machine is told which it has.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from scriptdbg_vm.runtime.symbols import Constant, Field, Property, SignalName, Symbol
from scriptdbg_vm.values.builtins import Builtin, Table
from scriptdbg_vm.values.containers import Dictionary, make_read_only
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import DICTIONARY, INT, Type, enum_type, object_type

if TYPE_CHECKING:
    from scriptdbg_vm.bytecode.code import Code
    from scriptdbg_vm.runtime.machine import Machine
    from scriptdbg_vm.runtime.objects import Object


class Class:
    """What native classes and script classes have in common."""

    def __init__(self, name: str, base: Class | None, instance_type: Type) -> None:
        self.name = name
        self.base = base
        self.instance_type = instance_type
        self.symbols: dict[str, Symbol] = {}
        """What the class itself declares."""
        self.fields: list[Field] = []
        """The members of an instance by slot, inherited ones first."""
        # These three include what is inherited, and are the interpreter's short cuts.
        self.functions: dict[str, Code] = {}
        self.readable: dict[str, int] = {}
        """The slot of each member that has no getter."""
        self.writable: dict[str, tuple[int, type | None]] = {}
        """For members that have no setter: the slot, and the class that fits, or None for any."""

    @property
    def native(self) -> NativeClass[Object]:
        """The nearest native class."""
        return next(cls for cls in self.ancestry if isinstance(cls, NativeClass))

    @property
    def label(self) -> str:
        """How a callable or a signal names the class of its object."""
        return self.name

    @cached_property
    def ancestry(self) -> tuple[Class, ...]:
        """The class, then its bases."""
        return (self,) if self.base is None else (self, *self.base.ancestry)

    @cached_property
    def lineage(self) -> frozenset[object]:
        """Every `Type.object_class` that its instances satisfy."""
        return frozenset(cls.instance_type.object_class for cls in self.ancestry)

    @cached_property
    def visible(self) -> dict[str, Symbol]:
        """Its own symbols and those that it inherits."""
        return self.symbols if self.base is None else self.base.visible | self.symbols

    def inherits(self, other: Class) -> bool:
        return other in self.ancestry

    def __repr__(self) -> str:
        return self.name


_Instance = TypeVar("_Instance", bound="Object", covariant=True)


class NativeClass(Class, Generic[_Instance]):
    """The name of a `singleton` stands for its one instance.

    One that is `replaceable` has only a part of Godot's class, and gives way to a stub of its name.
    """

    def __init__(
        self,
        name: str,
        base: Class | None,
        factory: Function[[Machine], _Instance],
        *,
        singleton: bool = False,
        instantiable: bool = True,
        replaceable: bool = False,
    ) -> None:
        super().__init__(name, base, object_type(name))
        self.factory = factory
        self.singleton = singleton
        self.instantiable = instantiable and not singleton
        self.replaceable = replaceable
        self.methods = Table()
        self.refused: dict[str, str | None] = {}

    @cached_property
    def visible(self) -> dict[str, Symbol]:
        return {**(self.base.visible if self.base else {}), **self.symbols, **self.methods}

    def add_property(
        self, declaration: str, get: Function[..., Value], set: Function[..., Value] | None = None
    ) -> None:
        """Declare `"name: Type"`, read by `get(obj)` and written by `set(context, obj, value)`."""
        name, _, type_name = declaration.partition(": ")
        getter = Builtin(f"{name}() -> {type_name}", get)
        self.symbols[name] = Property(name, getter.returns, getter.function, set)

    def add_signals(self, *names: str) -> None:
        self.symbols.update({name: SignalName(name) for name in names})

    def add_constants(self, **values: int) -> None:
        self.symbols.update({name: Constant(value, INT) for name, value in values.items()})

    def add_enum(self, name: str, /, **values: int) -> None:
        self.add_constants(**values)
        self.symbols[name] = enum_constant(name, values)

    def refuse(self, *virtuals: str, unless_stubbed: str | None = None) -> None:
        """Name methods that Godot would call and we never do.

        A script may define them only if the user has supplied the class `unless_stubbed`.
        """
        self.refused.update(dict.fromkeys(virtuals, unless_stubbed))

    def create(self, machine: Machine) -> _Instance:
        instance = self.factory(machine)
        instance.cls = self
        return instance


def enum_constant(name: str, values: Mapping[str, int]) -> Constant:
    """A named enum is a type and a dictionary."""
    dictionary = Dictionary(dict(values.items()))
    make_read_only(dictionary)
    return Constant(dictionary, DICTIONARY, enum_type(name))
