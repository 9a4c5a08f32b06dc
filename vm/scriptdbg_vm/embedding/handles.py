"""A mod's objects and functions, as the host holds them."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.embedding.errors import ModError
from scriptdbg_vm.runtime.callables import Callable
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Field
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.conversion import ConversionError, new_array, new_dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import Type

if TYPE_CHECKING:
    from scriptdbg_vm.embedding.contexts import Visit
    from scriptdbg_vm.embedding.machine import ModMachine

Limit: TypeAlias = int | EllipsisType | None
"""A budget. None is no limit, and `...` is the limit that `Mods` was given."""


class Request(NamedTuple):
    """What the host wants of one visit."""

    verb: str
    """With a holder: `call`, `get`, `set` or `invoke`. With none: `load`, `frame` or `unload`."""
    holder: ScriptObject | ScriptFunction | None = None
    name: str = ""
    args: Sequence[object] = ()


class ScriptObject:
    """An object of a mod's. Any thread may use it. Its methods raise `ModError`."""

    def call(self, method: str, /, *args: object, budget: Limit = ...) -> Any:
        """Return the method's result, or a `concurrent.futures.Future` of it if it awaits."""
        return self._visit(Request("call", self, _checked(method), args), budget)

    def get(self, name: str) -> Any:
        """Read a variable, a property or a constant."""
        return self._visit(Request("get", self, _checked(name)), ...)

    def set(self, name: str, value: object) -> None:
        self._visit(Request("set", self, _checked(name), (value,)), ...)

    def has_method(self, name: str) -> bool:
        instance = self._instance(self._machine())
        return instance is not None and instance.has_method(name)

    def _machine(self) -> ModMachine:
        raise NotImplementedError

    def _instance(self, machine: ModMachine) -> Object | None:
        raise NotImplementedError

    def _visit(self, request: Request, budget: Limit) -> Any:
        return self._machine().call(request, budget)

    def _within(self, machine: ModMachine) -> Object | None:
        """The object itself, for passing back to its mod."""
        if machine.mod is not self._machine().mod:
            raise TypeError(f"{self!r} belongs to another mod")
        return self._instance(machine)


class ObjectHandle(ScriptObject):
    """It belongs to one load of its mod, and keeps a RefCounted alive."""

    def __init__(self, machine: ModMachine, instance: Object) -> None:
        self._home = machine
        self._held = instance

    @property
    def _object(self) -> Object:
        return self._held

    def _machine(self) -> ModMachine:
        return self._home

    def _instance(self, machine: ModMachine) -> Object:
        if machine is not self._home:
            raise TypeError(f"{self!r} is from before its mod was reloaded")
        return self._object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ObjectHandle) and other._object is self._object

    def __hash__(self) -> int:
        return id(self._object)

    def __repr__(self) -> str:
        return f"<ScriptObject {self._object.type_name()} of {self._home.mod.name}>"


class ScriptFunction:
    """A Callable of a mod's."""

    def __init__(self, machine: ModMachine, callable: Callable) -> None:
        self.machine = machine
        self._held = callable
        self.__name__ = callable.name

    @property
    def callable(self) -> Callable:
        return self._held

    def __call__(self, *args: object, budget: Limit = ...) -> Any:
        return self.machine.call(Request("invoke", self, "", args), budget)

    def _instance(self, machine: ModMachine) -> Callable:
        return self.callable

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScriptFunction) and other.callable == self.callable

    def __hash__(self) -> int:
        return hash(self.callable)

    def __repr__(self) -> str:
        return f"<script function {self.callable.describe()} of {self.machine.mod.name}>"


def reach(visit: Visit, verb: str, subject: Value, name: str, values: Sequence[Value]) -> Value:
    """Carry out a request that has a holder, which stood for `subject`."""
    if verb == "invoke":
        return visit.call(subject, values)
    if subject is None or subject.freed:
        raise ModError(visit.machine.mod, "The object has been freed.")
    if verb == "call":
        return _call(visit, subject, name, values)
    if verb == "get":
        return visit.execute(partial(subject.read, visit, name))
    (value,) = values
    if isinstance(field := subject.find(name), Field):
        value = _typed(value, field.type)
    visit.execute(partial(subject.write, visit, name, value))
    return None


def _call(visit: Visit, instance: Object, name: str, values: Sequence[Value]) -> Value:
    method = instance.find(name)
    if isinstance(method, Code):
        declared = [each.type for each in method.signature.parameters]
        values = [*map(_typed, values, declared), *values[len(declared) :]]
    elif not instance.has_method(name):
        close = get_close_matches(name, instance.cls.functions, n=1)
        hint = f' Did you mean "{close[0]}"?' if close else ""
        raise ModError(visit.machine.mod, f'There is no method "{name}".{hint}')
    return visit.execute(partial(instance.invoke, visit, name, values))


def _checked(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a member's name must be a str, not a {type(name).__name__}")
    return name


def _typed(value: Value, declared: Type) -> Value:
    """Python has no typed containers, so a copy takes the type that is wanted, if it fits."""
    if declared.exact is not None or type(value) is not declared.cls:
        return value
    try:
        if type(value) is Array:
            return new_array(value.items.copy(), declared.element)
        if type(value) is Dictionary:
            return new_dictionary(value.pairs(), declared.key, declared.element)
    except ConversionError:
        pass  # The call or the assignment words the error.
    return value
