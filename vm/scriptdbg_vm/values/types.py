"""Declared types, and the type of a value."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from types import NoneType

from scriptdbg_vm.values import containers
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import Array, BaseArray, Dictionary, PackedArray
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i, Vector3, Vector3i
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.objects import (
    NULL_CALLABLE,
    NULL_OBJECT,
    NULL_SIGNAL,
    Callable,
    Object,
    Signal,
)

TYPE_NAMES = (
    *("Nil", "bool", "int", "float", "String", "Vector2", "Vector2i", "Rect2", "Rect2i"),
    *("Vector3", "Vector3i", "Transform2D", "Vector4", "Vector4i", "Plane", "Quaternion", "AABB"),
    *("Basis", "Transform3D", "Projection", "Color", "StringName", "NodePath", "RID", "Object"),
    *("Callable", "Signal", "Dictionary", "Array", "PackedByteArray", "PackedInt32Array"),
    *("PackedInt64Array", "PackedFloat32Array", "PackedFloat64Array", "PackedStringArray"),
    *("PackedVector2Array", "PackedVector3Array", "PackedColorArray", "PackedVector4Array"),
)
"""Godot's types, each at the index that `typeof` gives for it."""

_NULLS: dict[type, Value] = {Object: None, Callable: NULL_CALLABLE, Signal: NULL_SIGNAL}


@dataclass(frozen=True, slots=True)
class Type:
    """What a variable, a parameter or the contents of a container is declared to be."""

    name: str = field(compare=False)
    cls: type | None
    """The Python class of its values; None for Variant."""
    code: int = field(compare=False)
    object_class: object = None
    """What `Object.is_a` must confirm."""
    element: Type | None = None
    """The T of Array[T], or the V of Dictionary[K, V]."""
    key: Type | None = None
    exact: type | None = field(default=None, compare=False)
    """A value of exactly this class fits with no further check."""

    def default(self) -> Value:
        """Make the value that a variable of this type starts with."""
        cls = self.cls
        if cls is None:
            return None
        if cls is Array:
            return Array([], self.element)
        if cls is Dictionary:
            return Dictionary({}, self.key, self.element)
        if issubclass(cls, PackedArray):
            return cls([])
        return _NULLS[cls] if cls in _NULLS else cls()

    def __str__(self) -> str:
        return self.name


TYPE_BY_CLASS: dict[type, Type] = {}


def _builtin(cls: type, name: str = "") -> Type:
    name = name or cls.__name__
    TYPE_BY_CLASS[cls] = Type(
        name,
        cls,
        TYPE_NAMES.index(name),
        object_class="Object" if cls is Object else None,
        exact=None if cls in _NULLS else cls,
    )
    return TYPE_BY_CLASS[cls]


def _packed(cls: type[PackedArray], element: Type) -> Type:
    cls.element = element
    return _builtin(cls)


VARIANT = Type("Variant", None, 0)
NIL = _builtin(NoneType, "Nil")
BOOL = _builtin(bool)
INT = _builtin(int)
FLOAT = _builtin(float)
STRING = _builtin(str, "String")
STRING_NAME = _builtin(StringName)
NODE_PATH = _builtin(NodePath)
VECTOR2 = _builtin(Vector2)
VECTOR2I = _builtin(Vector2i)
VECTOR3 = _builtin(Vector3)
VECTOR3I = _builtin(Vector3i)
RECT2 = _builtin(Rect2)
RECT2I = _builtin(Rect2i)
COLOR = _builtin(Color)
OBJECT = _builtin(Object)
CALLABLE = _builtin(Callable)
SIGNAL = _builtin(Signal)
ARRAY = _builtin(Array)
DICTIONARY = _builtin(Dictionary)
PACKED_ARRAYS = (
    _packed(containers.PackedByteArray, INT),
    _packed(containers.PackedInt32Array, INT),
    _packed(containers.PackedInt64Array, INT),
    _packed(containers.PackedFloat32Array, FLOAT),
    _packed(containers.PackedFloat64Array, FLOAT),
    _packed(containers.PackedStringArray, STRING),
    _packed(containers.PackedVector2Array, VECTOR2),
    _packed(containers.PackedVector3Array, VECTOR3),
    _packed(containers.PackedColorArray, COLOR),
)
PACKED_CLASSES = tuple(cls for cls in TYPE_BY_CLASS if issubclass(cls, PackedArray))

TYPE_BY_CODE = {each.code: each for each in TYPE_BY_CLASS.values()}
BUILTIN_TYPES = {
    each.name: each for each in (VARIANT, *TYPE_BY_CLASS.values()) if each not in (NIL, OBJECT)
}
UNSUPPORTED_TYPES = frozenset(TYPE_NAMES) - {each.name for each in TYPE_BY_CLASS.values()}


def object_type(name: str, object_class: object = None) -> Type:
    """Describe instances of a script class, or of the native class called `name`."""
    return replace(OBJECT, name=name, object_class=name if object_class is None else object_class)


def enum_type(name: str) -> Type:
    """An enum is an int in all but name."""
    return replace(INT, name=name)


def constraint(declared: Type | None) -> Type | None:
    """Return what a container must check its contents against: nothing, for Variant."""
    return None if declared is None or declared.cls is None else declared


def array_of(element: Type | None) -> Type:
    if constraint(element) is None:
        return ARRAY
    return replace(ARRAY, name=f"Array[{element}]", element=element, exact=None)


def dictionary_of(key: Type | None, value: Type | None) -> Type:
    key, value = constraint(key), constraint(value)
    if key is None and value is None:
        return DICTIONARY
    name = f"Dictionary[{key or VARIANT}, {value or VARIANT}]"
    return replace(DICTIONARY, name=name, key=key, element=value, exact=None)


def class_of(value: Value) -> type:
    """Return the class under which the tables list a value."""
    cls = type(value)
    if cls in TYPE_BY_CLASS:
        return cls
    if isinstance(value, Object):
        return Object
    if isinstance(value, Callable):
        return Callable
    if isinstance(value, Signal):
        return Signal
    raise TypeError(f"a {cls.__name__} is not a script value")


def type_of(value: Value) -> Type:
    if type(value) is Array:
        return array_of(value.element)
    if type(value) is Dictionary:
        return dictionary_of(value.key_type, value.value_type)
    return TYPE_BY_CLASS[class_of(value)]


def type_name(value: Value) -> str:
    """Name the type of a value, for messages."""
    if not isinstance(value, Object):
        return type_of(value).name
    return "previously freed" if value.freed and value is not NULL_OBJECT else value.type_name()


def is_shared(value: Value) -> bool:
    """Tell whether a change to this value shows through every variable that holds it."""
    return isinstance(value, (Object, BaseArray, Dictionary))
