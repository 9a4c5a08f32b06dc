"""Calls such as `int(x)` and `Vector2(1, 2)`: each type has several overloads."""

from collections.abc import Callable as Function
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from scriptdbg_vm.values import color, vector_maths
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.conversion import cast, casts_to, new_array, new_dictionary
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i, Vector3, Vector3i
from scriptdbg_vm.values.objects import Callable, Object, Signal
from scriptdbg_vm.values.types import (
    BUILTIN_TYPES,
    PACKED_CLASSES,
    TYPE_BY_CLASS,
    TYPE_BY_CODE,
    VARIANT,
    Type,
    object_type,
    type_name,
)

_Overloads = dict[tuple[type | None, ...], Builtin]

_OVERLOADS: dict[type, _Overloads] = {
    each.cls: {}
    for each in BUILTIN_TYPES.values()
    if each.cls and each.cls not in (Callable, Signal)
}


def find_constructor(cls: type, types: Sequence[Type]) -> Builtin | None:
    """Return the overload that takes arguments of these static types with no conversion."""
    overload = _OVERLOADS.get(cls, {}).get(tuple(each.cls for each in types))
    return overload if overload is not None and overload.is_exact(types) else None


def _construct(cls: type, overloads: _Overloads, *args: Value) -> Value:
    exact = overloads.get(tuple(map(type, args)))
    if exact is not None:
        return exact.function(*args)
    for overload in overloads.values():
        if overload.takes(len(args)):
            with suppress(ScriptError):
                return overload.function(*overload.prepare(list(args)))
    given = ", ".join(map(type_name, args))
    raise ScriptError(f"Invalid call. Nonexistent '{TYPE_BY_CLASS[cls]}({given})' constructor.")


def _add(cls: type, classes: Sequence[type | None], function: Function[..., Value]) -> None:
    name = TYPE_BY_CLASS[cls].name
    parameters = ", ".join(f"from: {TYPE_BY_CLASS[each] if each else VARIANT}" for each in classes)
    overload = Builtin(f"{name}({parameters}) -> {name}", function, constant=True)
    _OVERLOADS[cls][tuple(classes)] = overload


def _add_numeric(cls: type, count: int, function: Function[..., Value]) -> None:
    for classes in product((float, int), repeat=count):
        _add(cls, classes, function)


def _add_conversions(cls: type) -> None:
    declared = TYPE_BY_CLASS[cls]
    _add(cls, (), declared.default)
    if cls in PACKED_CLASSES:
        _add(cls, (cls,), lambda array: array.like(array.items.copy()))
    else:
        _add(cls, (cls,), partial(cast, declared=declared))
    for source, converter in casts_to(cls).items():
        _add(cls, (source,), converter)


def _named_color(text: str) -> Color:
    parsed = color.from_text(text)
    if parsed is None:
        raise LoggedError(f"Invalid color name: {text}.", Color())
    return parsed


def _content_type(code: int, class_name: str, script: Value) -> Type:
    declared = TYPE_BY_CODE.get(code) if code else VARIANT
    if declared is None:
        raise ScriptError(f"Type {code} is not supported.")
    if declared.cls is not Object:
        return declared
    if isinstance(script, Object) and script:
        return object_type(str(class_name), script)
    return object_type(str(class_name) or "Object")


def _typed_array(source: Array, *element: Value) -> Array:
    return new_array(source.items.copy(), _content_type(*element))


def _typed_dictionary(source: Dictionary, *types: Value) -> Dictionary:
    return new_dictionary(source.pairs(), _content_type(*types[:3]), _content_type(*types[3:]))


for _cls in _OVERLOADS:
    _add_conversions(_cls)
_add_numeric(Vector2, 2, vector_maths.new2)
_add_numeric(Vector3, 3, vector_maths.new3)
for _cls, _count in (Vector2i, 2), (Vector3i, 3), (Color, 3), (Color, 4):
    _add_numeric(_cls, _count, _cls)
_add(Rect2, (Vector2, Vector2), Rect2)
_add(Rect2i, (Vector2i, Vector2i), Rect2i)
_add_numeric(Rect2, 4, lambda x, y, width, height: Rect2((x, y), (width, height)))
_add_numeric(Rect2i, 4, lambda x, y, width, height: Rect2i((x, y), (width, height)))
_add(Color, (str,), _named_color)
_add(Color, (str, float), lambda text, alpha: Color(*_named_color(text)[:3], alpha))
_add(Color, (Color, float), lambda tint, alpha: Color(tint.r, tint.g, tint.b, alpha))
_add(Array, (Array, int, str, None), _typed_array)
_add(Dictionary, (Dictionary, int, str, None, int, str, None), _typed_dictionary)

CONSTRUCTORS: dict[type, Builtin] = {
    cls: Builtin(
        f"{TYPE_BY_CLASS[cls]}(...) -> {TYPE_BY_CLASS[cls]}",
        partial(_construct, cls, overloads),
        constant=True,
    )
    for cls, overloads in _OVERLOADS.items()
}
