"""Indexing, attributes and iteration, for every value but objects.

Setters return the base: a changed copy of a value type, or the very container that they changed.
"""

from collections.abc import Callable as Function
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from scriptdbg_vm.values import color
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import BaseArray, Dictionary, PackedArray
from scriptdbg_vm.values.conversion import ConversionError, admit, admit_key, admit_value, convert
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i, Vector3, Vector3i
from scriptdbg_vm.values.inspection import preview
from scriptdbg_vm.values.names import StringName
from scriptdbg_vm.values.numbers import float32, int32, truncate
from scriptdbg_vm.values.objects import Object
from scriptdbg_vm.values.types import (
    FLOAT,
    INT,
    STRING,
    VARIANT,
    VECTOR2,
    VECTOR2I,
    Type,
    type_name,
)
from scriptdbg_vm.values.walks import FloatRange, KeyWalk

_NARROWINGS: dict[Type, Function[[Value], Value]] = {FLOAT: float32, INT: int32}


class Attribute(NamedTuple):
    type: Type
    read: Function[[Value], Value]
    write: Function[[Value, Value], Value]


def _replaced(parts: tuple[Value, ...], index: int, part: Value) -> list[Value]:
    return [*parts[:index], part, *parts[index + 1 :]]


def _field(index: int, declared: Type) -> Attribute:
    narrow = _NARROWINGS.get(declared, lambda vector: vector)

    def write(base: tuple[Value, ...], part: Value) -> Value:
        parts = [*base]
        parts[index] = narrow(part)
        return tuple.__new__(type(base), parts)  # The other parts need no rounding again.

    return Attribute(declared, itemgetter(index), write)


def _byte_channel(index: int) -> Attribute:
    return Attribute(
        INT,
        lambda base: base.to_bytes()[index],
        lambda base, byte: Color(*_replaced(base, index, byte / 255)),
    )


def _hsv_channel(index: int) -> Attribute:
    return Attribute(
        FLOAT,
        lambda base: base.to_hsv()[index],
        lambda base, part: color.from_hsv(*_replaced((*base.to_hsv(), base.a), index, part)),
    )


def _rect_end(vector: Type) -> Attribute:
    def write(rect: Value, end: Value) -> Value:
        return type(rect)(rect.position, (end.x - rect.position.x, end.y - rect.position.y))

    return Attribute(vector, lambda rect: rect.end, write)


def _fields(cls: Value, declared: Type) -> dict[str, Attribute]:
    return {name: _field(index, declared) for index, name in enumerate(cls._fields)}


_COMPONENT_TYPES: dict[type | None, Type] = {
    Vector2: FLOAT,
    Vector3: FLOAT,
    Color: FLOAT,
    Vector2i: INT,
    Vector3i: INT,
}
_ATTRIBUTES: dict[type | None, dict[str, Attribute]] = {
    **{cls: _fields(cls, component) for cls, component in _COMPONENT_TYPES.items()},
    Rect2: {**_fields(Rect2, VECTOR2), "end": _rect_end(VECTOR2)},
    Rect2i: {**_fields(Rect2i, VECTOR2I), "end": _rect_end(VECTOR2I)},
}
_ATTRIBUTES[Color].update({f"{name}8": _byte_channel(i) for i, name in enumerate("rgba")})
_ATTRIBUTES[Color].update({name: _hsv_channel(i) for i, name in enumerate("hsv")})
_NO_ATTRIBUTES: dict[str, Attribute] = {}


def attributes_named(name: str) -> dict[type | None, Attribute]:
    """Find an attribute in each of the value types that has it."""
    return {cls: each[name] for cls, each in _ATTRIBUTES.items() if name in each}


def get_attribute(base: Value, name: str) -> Value:
    if type(base) is Dictionary:
        return get_index(base, name)
    attribute = _ATTRIBUTES.get(type(base), _NO_ATTRIBUTES).get(name)
    if attribute is None:
        raise _invalid_access(base, name)
    return attribute.read(base)


def set_attribute(base: Value, name: str, value: Value) -> Value:
    if type(base) is Dictionary:
        return set_index(base, StringName(name), value)
    attribute = _ATTRIBUTES.get(type(base), _NO_ATTRIBUTES).get(name)
    if attribute is None or type(value) is bool:
        raise _invalid_assignment(base, name, value)
    try:
        return attribute.write(base, convert(value, attribute.type))
    except ConversionError:
        raise _invalid_assignment(base, name, value) from None


def get_index(base: Value, index: Value) -> Value:
    try:
        if type(base) is Dictionary:
            return base.entries[admit_key(base, index)]
        if type(index) is int or type(index) is float:
            if isinstance(base, BaseArray):
                return base.items[truncate(index)]
            if type(base) is str or type(base) in _COMPONENT_TYPES:
                return base[truncate(index)]
    except IndexError:
        raise _out_of_bounds("get", base, index) from None
    except (KeyError, ConversionError):
        raise _invalid_access(base, index) from None
    if isinstance(index, str):
        return get_attribute(base, index)
    raise _invalid_access(base, index)


def set_index(base: Value, index: Value, value: Value) -> Value:
    if isinstance(base, (BaseArray, Dictionary)) and base.read_only:
        raise ScriptError(f"Invalid assignment on read-only value (on base: '{type_name(base)}').")
    try:
        if type(base) is Dictionary:
            base.entries[admit_key(base, index)] = admit_value(base, value)
            return base
        if type(index) is int or type(index) is float:
            return _set_position(base, truncate(index), value)
    except IndexError:
        raise _out_of_bounds("set", base, index) from None
    except ConversionError:
        raise _invalid_assignment(base, index, value) from None
    if isinstance(index, str):
        return set_attribute(base, index, value)
    raise _invalid_assignment(base, index, value)


def _set_position(base: Value, index: int, value: Value) -> Value:
    if isinstance(base, BaseArray):
        base.items[index] = admit(base, value)
        return base
    if type(base) in _COMPONENT_TYPES:
        return set_attribute(base, base._fields[index], value)
    if type(base) is str and type(value) is str:
        characters = list(base)
        characters[index] = value[:1]
        return "".join(characters)
    raise _invalid_assignment(base, index, value)


def _spelled(index: Value) -> str:
    return index if isinstance(index, str) else preview(index)


def _invalid_access(base: Value, index: Value) -> ScriptError:
    return ScriptError(
        f"Invalid access to property or key '{_spelled(index)}' "
        f"on a base object of type '{type_name(base)}'."
    )


def _invalid_assignment(base: Value, index: Value, value: Value) -> ScriptError:
    return ScriptError(
        f"Invalid assignment of property or key '{_spelled(index)}' with value of type "
        f"'{type_name(value)}' on a base object of type '{type_name(base)}'."
    )


def _out_of_bounds(verb: str, base: Value, index: Value) -> ScriptError:
    return ScriptError(
        f"Out of bounds {verb} index '{_spelled(index)}' (on base: '{type_name(base)}')."
    )


_ITERATORS: dict[type | None, tuple[Type, Function[[Value], Iterator[Value]]]] = {
    int: (INT, lambda stop: iter(range(stop))),
    float: (FLOAT, lambda stop: FloatRange(0.0, stop)),
    str: (STRING, iter),
    Vector2: (FLOAT, lambda bounds: FloatRange(*bounds)),
    Vector3: (FLOAT, lambda bounds: FloatRange(*bounds)),
    Vector2i: (INT, lambda bounds: iter(range(*bounds))),
    Vector3i: (INT, lambda bounds: iter(range(*bounds) if bounds.z else ())),
    Dictionary: (VARIANT, KeyWalk),
}


def iterate(value: Value) -> Iterator[Value]:
    """Return what `for` walks through."""
    if isinstance(value, BaseArray):
        return iter(value.items)
    if type(value) not in _ITERATORS:
        raise ScriptError(f"Unable to iterate on object of type '{type_name(value)}'.")
    return _ITERATORS[type(value)][1](value)


def _element_type(base: Type) -> Type | None:
    """Return what arrays hold, and Variant for the types about which only the run can tell."""
    if base.cls is None or base.cls is Object:
        return VARIANT
    if issubclass(base.cls, PackedArray):
        return base.cls.element
    return base.element or VARIANT if issubclass(base.cls, (BaseArray, Dictionary)) else None


def index_type(base: Type) -> Type | None:
    """Return the type of `base[i]`, or None if it cannot be indexed."""
    if base.cls in (Rect2, Rect2i):
        return VARIANT
    return STRING if base.cls is str else _COMPONENT_TYPES.get(base.cls) or _element_type(base)


def attribute_type(base: Type, name: str) -> Type | None:
    """Return the type of `base.name`, or None if there is no such attribute."""
    if base.cls in (None, Object, Dictionary):
        return _element_type(base)
    attribute = _ATTRIBUTES.get(base.cls, _NO_ATTRIBUTES).get(name)
    return None if attribute is None else attribute.type


def iteration_type(base: Type) -> Type | None:
    """Return the type of a loop variable, or None if `for` cannot take the value."""
    if base.cls in _ITERATORS:
        return base.key or _ITERATORS[base.cls][0]
    return _element_type(base)
