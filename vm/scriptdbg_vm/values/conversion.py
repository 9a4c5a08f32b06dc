"""Fitting values to declared types: implicit conversion, `is`, `as` and typed containers."""

from collections.abc import Callable as Function
from collections.abc import Hashable, Iterable
from functools import partial
from types import NoneType

from scriptdbg_vm.values import color
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary, PackedArray
from scriptdbg_vm.values.equality import to_key
from scriptdbg_vm.values.errors import ScriptError, Value
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i, Vector3, Vector3i
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.numbers import parse_float, parse_int, truncate
from scriptdbg_vm.values.objects import NULL_OBJECT, Object
from scriptdbg_vm.values.text import to_text
from scriptdbg_vm.values.types import PACKED_CLASSES, Type, class_of, constraint, type_name

_Converters = dict[tuple[type | None, type | None], Function[[Value], Value]]


class ConversionError(ScriptError):
    """A value does not fit a declared type."""


def _color_from_text(text: str) -> Color:
    parsed = color.from_text(text)
    if parsed is None:
        raise ConversionError(f"Invalid color name: {text}.")
    return parsed


def _repack(cls: type, value: tuple[Value, ...]) -> Value:
    return cls(*value)


def _pack(cls: type[PackedArray], array: Array) -> PackedArray:
    assert cls.element is not None
    return cls([cls.narrow(coerce(item, cls.element)) for item in array.items.copy()])


_TWINS = ((Vector2, Vector2i), (Vector3, Vector3i), (Rect2, Rect2i))

_IMPLICIT: _Converters = {
    (bool, int): int,
    (bool, float): float,
    (int, bool): bool,
    (int, float): float,
    (float, bool): bool,
    (float, int): truncate,
    (str, StringName): StringName,
    (str, NodePath): NodePath,
    (StringName, str): str,
    (NodePath, str): to_text,
    (str, Color): _color_from_text,
    (int, Color): color.from_rgba32,
    **{(a, b): partial(_repack, b) for a, b in _TWINS},
    **{(b, a): partial(_repack, a) for a, b in _TWINS},
    **{(Array, cls): partial(_pack, cls) for cls in PACKED_CLASSES},
    **{(cls, Array): lambda packed: Array(packed.items.copy()) for cls in PACKED_CLASSES},
}
_CASTS: _Converters = {**_IMPLICIT, (str, int): parse_int, (str, float): parse_float}


def is_instance(value: Value, declared: Type) -> bool:
    """The `is` operator."""
    if declared.cls is Object:
        if not isinstance(value, Object) or value is NULL_OBJECT:
            return False
        if value.freed:
            raise ScriptError("Left operand of 'is' is a previously freed instance.")
        return value.is_a(declared.object_class)
    if declared.cls is None or type(value) is declared.exact:
        return True
    if class_of(value) is not declared.cls:
        return False
    if type(value) is Array:
        return value.element is declared.element or value.element == declared.element
    if type(value) is Dictionary:
        return (value.key_type, value.value_type) == (declared.key, declared.element)
    return True


def convert(value: Value, declared: Type) -> Value:
    """Return what a variable of the declared type holds once `value` is assigned to it."""
    if type(value) is declared.exact:
        return value
    if declared.cls is Object:
        if value is None or value is NULL_OBJECT:
            return value
        if isinstance(value, Object) and value.freed:
            raise ConversionError("Trying to assign invalid previously freed instance.")
    if is_instance(value, declared):
        return value
    if declared.cls is Array and isinstance(value, PackedArray):
        return new_array(value.items.copy(), declared.element)
    converter = _IMPLICIT.get((type(value), declared.exact))
    if converter is None:
        raise ConversionError(
            f"Trying to assign value of type '{type_name(value)}' "
            f"to a variable of type '{declared}'."
        )
    return converter(value)


def can_convert(source: Type, target: Type) -> bool:
    """Tell whether `convert` can succeed for some value of the source type."""
    if source.cls is None or target.cls is None:
        return True
    if target.cls is Object:
        return source.cls in (Object, NoneType)
    if source.cls is not target.cls:
        return (source.cls, target.cls) in _IMPLICIT
    # A variable declared as a plain Array may well hold a typed one.
    return source.exact is not None or target.exact is not None or source == target


def cast(value: Value, declared: Type) -> Value:
    """The `as` operator."""
    if isinstance(value, Object) and value.freed and value is not NULL_OBJECT:
        raise ScriptError("Trying to cast a freed object.")
    if declared.cls is Object:
        if value is not None and not isinstance(value, Object):
            raise ScriptError("Invalid cast: can't convert a non-object value to an object type.")
        return value if is_instance(value, declared) else None
    if declared.cls in (None, class_of(value)):
        return value
    if declared.cls is Array and isinstance(value, PackedArray):
        return convert(value, declared)
    converter = _CASTS.get((type(value), declared.cls))
    if converter is None:
        raise ScriptError(f"Invalid cast: could not convert value to '{declared}'.")
    return converter(value)


def can_cast(source: Type, target: Type) -> bool:
    """Tell whether `cast` can succeed for some value of the source type."""
    pair = source.cls, target.cls
    return source.cls is target.cls or pair in _CASTS or can_convert(source, target)


def casts_to(cls: type) -> dict[type | None, Function[[Value], Value]]:
    """Return the converters into a class, by the class that each takes."""
    return {source: converter for (source, target), converter in _CASTS.items() if target is cls}


def coerce(value: Value, declared: Type) -> Value:
    """Convert at any cost: what cannot be cast becomes the type's default."""
    if declared.cls in (str, StringName):
        return declared.cls(to_text(value))
    if declared.cls is bool:
        return bool(value)
    try:
        return cast(value, declared)
    except ScriptError:
        return declared.default()


def admit(array: BaseArray, value: Value) -> Value:
    """Return what an array holds once `value` is put into it."""
    if array.element is None:
        return value
    return array.narrow(_fit(value, array.element, "an element"))


def admit_key(dictionary: Dictionary, key: Value) -> Hashable:
    """Return what stands for `key` in the entries of a dictionary."""
    declared = dictionary.key_type
    return to_key(key if declared is None else _fit(key, declared, "a key"))


def admit_value(dictionary: Dictionary, value: Value) -> Value:
    """Return what a dictionary holds once `value` is put into it."""
    declared = dictionary.value_type
    return value if declared is None else _fit(value, declared, "a value")


def _fit(value: Value, declared: Type, role: str) -> Value:
    try:
        return convert(value, declared)
    except ConversionError:
        raise ConversionError(
            f"Attempted to use a value of type '{type_name(value)}' "
            f"as {role} of type '{declared}' in a typed container."
        ) from None


def new_array(items: list[Value], element: Type | None = None) -> Array:
    array = Array(items, constraint(element))
    if array.element is not None:
        items[:] = [admit(array, item) for item in items]
    return array


def new_dictionary(
    pairs: Iterable[tuple[Value, Value]], key: Type | None = None, value: Type | None = None
) -> Dictionary:
    dictionary = Dictionary({}, constraint(key), constraint(value))
    for each_key, each_value in pairs:
        dictionary.entries[admit_key(dictionary, each_key)] = admit_value(dictionary, each_value)
    return dictionary
