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

_Checker = Callable[[Any, str], Any]
"""Takes a wire value and its place in the message, and gives the field's value."""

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
        if not self._required <= fields.keys() <= self._defaults.keys():
            wrong = (self._required - fields.keys()) | (fields.keys() - self._defaults.keys())
            raise TypeError(f"{type(self).__name__} has missing or unknown fields: {sorted(wrong)}")
        vars(self).update(self._defaults, **fields)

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
        return {name: _to_wire(value) for name, value in vars(self).items() if value is not None}

    @classmethod
    def from_wire(cls, fields: object, place: str) -> Self:
        """Check what a peer sent, ignoring unknown fields. `place` names it in errors."""
        given = _expect(dict, fields, place)
        values = {}
        for name, required, check in _checkers(typing.cast(type, cls)):
            if (value := given.get(name)) is not None:
                values[name] = check(value, f"{place}.{name}")
            elif required:
                raise BadMessage(f"{place} lacks the field '{name}'")
        return cls(**values)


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
        return [_to_wire(item) for item in value]
    return value


@functools.cache
def _checkers(struct: type[Struct]) -> list[tuple[str, bool, _Checker]]:
    return [(spec.name, spec.required, _checker(spec.annotation)) for spec in field_specs(struct)]


def _checker(annotation: Any) -> _Checker:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is Any:
        return lambda value, place: value
    if origin is Literal:
        return functools.partial(_expect_choice, arguments)
    if origin is tuple:
        check_item = _checker(arguments[0])
        return lambda value, place: tuple(
            check_item(item, f"{place}[{index}]")
            for index, item in enumerate(_expect(list, value, place))
        )
    if issubclass(annotation, Struct):
        return typing.cast(_Checker, annotation.from_wire)
    return functools.partial(_expect, annotation)


_T = TypeVar("_T")


def _expect(wanted: type[_T], value: Any, place: str) -> _T:
    if wanted is float and type(value) is int:
        value = float(value)
    if type(value) is not wanted:
        got = _WIRE_TYPES.get(type(value), "an extension type")
        raise BadMessage(f"{place} must be {_WIRE_TYPES[wanted]}, not {got}")
    return value


def _expect_choice(choices: tuple[str, ...], value: Any, place: str) -> str:
    if _expect(str, value, place) not in choices:
        raise BadMessage(f"{place} must be one of {', '.join(choices)}, not {value[:40]!r}")
    return typing.cast(str, value)
