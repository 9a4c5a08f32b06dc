"""Typed structures on the wire. A structure's annotations are its only description: encoding,
checking and the protocol reference all read them."""

from __future__ import annotations

import dataclasses
import functools
import types
import typing
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

from scriptdbg_protocol.errors import BadMessage

MAX_TREE_DEPTH = 128
"""Of a structure that holds its own kind, so that a reader may walk it by recursion."""

_Checker = Callable[[Any], Any]
"""Takes a wire value and gives the field's, or raises `_Mismatch`."""

_WIRE_TYPES = {
    bool: "a boolean",
    int: "an integer",
    float: "a number",
    str: "a string",
    bytes: "binary",
    list: "a list",
    dict: "a map",
    types.NoneType: "null",
}


class _Mismatch(Exception):
    """It gathers its place on the way out, so that a good message pays nothing for that."""

    place = ""

    def within(self, step: str) -> Self:
        self.place = step + self.place
        return self


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Struct:
    """A frozen dataclass with keyword fields. One that is None is left off the wire.

    They all share these methods. Generating each one's own would take a sixth of a target's start.
    """

    _defaults: ClassVar[dict[str, Any]]
    _required: ClassVar[set[str]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclasses.dataclass(init=False, repr=False, eq=False, kw_only=True)(cls)
        cls._defaults = {each.name: each.default for each in dataclasses.fields(cls)}  # type: ignore[arg-type]
        cls._required = {name for name, it in cls._defaults.items() if it is dataclasses.MISSING}

    def __init__(self, /, **fields: Any) -> None:
        values = self._defaults | fields
        if len(values) > len(self._defaults) or not fields.keys() >= self._required:
            wrong = (self._required - fields.keys()) | (fields.keys() - self._defaults.keys())
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {sorted(wrong)}")
        _set_fields(self, values)

    def __setattr__(self, name: str, value: object = None) -> None:
        raise dataclasses.FrozenInstanceError(f"cannot change the field {name!r}")

    __delattr__ = __setattr__

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({fields})"

    def to_wire(self) -> dict[str, Any]:
        return {
            name: value if type(value) in _WIRE_TYPES else _to_wire(value)
            for name, value in self.__dict__.items()
            if value is not None
        }

    @classmethod
    def from_wire(cls, fields: object, place: str) -> Self:
        """Check what a peer sent, ignoring unknown fields. `place` names it in errors."""
        try:
            return typing.cast(Self, _checker(typing.cast(type, cls))(fields))
        except _Mismatch as mismatch:
            raise BadMessage(f"{place}{mismatch.place} {mismatch}") from None


_set_fields = vars(Struct)["__dict__"].__set__


class FieldSpec(typing.NamedTuple):
    name: str
    annotation: Any
    required: bool


def field_specs(struct: type[Struct]) -> list[FieldSpec]:
    """The fields of a structure, with `| None` taken off their types."""
    hints = typing.get_type_hints(struct)
    specs = []
    for field in dataclasses.fields(struct):  # type: ignore[arg-type]
        annotation = hints[field.name]
        if typing.get_origin(annotation) in (types.UnionType, typing.Union):
            annotation = typing.get_args(annotation)[0]
        specs.append(FieldSpec(field.name, annotation, field.default is dataclasses.MISSING))
    return specs


def _to_wire(value: Any) -> Any:
    if isinstance(value, Struct):
        return value.to_wire()
    if isinstance(value, tuple):
        is_plain = not value or type(value[0]) in _WIRE_TYPES  # Its items are all of one kind.
        return [*value] if is_plain else [*map(_to_wire, value)]
    return value


@functools.cache
def _checker(annotation: Any) -> _Checker:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is Any:
        return lambda value: value
    if origin is Literal:
        return functools.partial(_expect_choice, arguments)
    if origin is tuple:
        return _list_checker(arguments[0])
    if issubclass(annotation, Struct):
        return _struct_checker(annotation)
    return functools.partial(_expect, annotation)


def _list_checker(annotation: Any) -> _Checker:
    def check(items: Any) -> tuple[Any, ...]:
        if type(items) is list and {annotation}.issuperset(map(type, items)):
            return tuple(items)
        _expect(list, items)
        check_item = _checker(annotation)  # No sooner, since a structure may hold its own kind.
        checked: list[Any] = []
        try:
            checked += map(check_item, items)
        except _Mismatch as mismatch:
            raise mismatch.within(f"[{len(checked)}]") from None
        return tuple(checked)

    return check


def _field_checker(annotation: Any) -> _Checker:
    """A tree is measured once, where a field holds its root."""
    check = _checker(annotation)
    is_struct = isinstance(annotation, type) and issubclass(annotation, Struct)
    specs = field_specs(annotation) if is_struct else []
    branch = next((it.name for it in specs if annotation in typing.get_args(it.annotation)), None)

    def check_tree(root: Any) -> Any:
        level = [root]
        for _ in range(MAX_TREE_DEPTH + 1):
            branches = (each.get(branch) for each in level if type(each) is dict)
            if not (level := [child for each in branches if type(each) is list for child in each]):
                return check(root)
        raise _Mismatch(f"is nested more than {MAX_TREE_DEPTH} deep")

    return check if branch is None else check_tree


def _struct_checker(struct: type[Struct]) -> _Checker:
    specs = [(*spec, _field_checker(spec.annotation)) for spec in field_specs(struct)]

    def check(given: Any) -> Struct:
        if type(given) is not dict:
            _expect(dict, given)
        values = struct._defaults.copy()
        for name, annotation, required, check_field in specs:
            value = given.get(name)
            if type(value) is annotation:
                values[name] = value
            elif value is not None:
                try:
                    values[name] = check_field(value)
                except _Mismatch as mismatch:
                    raise mismatch.within(f".{name}") from None
            elif required:
                raise _Mismatch(f"lacks the field '{name}'")
        made = object.__new__(struct)
        _set_fields(made, values)
        return made

    return check


_T = TypeVar("_T")


def _expect(wanted: type[_T], value: Any) -> _T:
    if wanted is float and type(value) is int:
        value = float(value)
    if type(value) is not wanted:
        got = _WIRE_TYPES.get(type(value), "an extension type")
        raise _Mismatch(f"must be {_WIRE_TYPES[wanted]}, not {got}")
    return value


def _expect_choice(choices: tuple[str, ...], value: Any) -> str:
    if _expect(str, value) not in choices:
        raise _Mismatch(f"must be one of {', '.join(choices)}, not {value[:40]!r}")
    return typing.cast(str, value)
