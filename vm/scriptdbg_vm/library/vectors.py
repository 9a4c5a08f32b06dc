"""The methods and constants of the four vector types.

Results are rounded to 32 bits at about the points where Godot's are, so that they print alike.
"""

import math
from collections.abc import Callable as Function
from itertools import repeat
from typing import Any, TypeAlias

from scriptdbg_vm.library import maths
from scriptdbg_vm.values import vector_maths
from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.geometry import (
    FLOAT_VECTORS,
    VECTORS,
    Vector2,
    Vector2i,
    Vector3,
    Vector3i,
)
from scriptdbg_vm.values.numbers import EPSILON, divide_floats, float32, is_equal_approx, wrap
from scriptdbg_vm.values.operators import BINARY
from scriptdbg_vm.values.vector_maths import cross3

_Vector: TypeAlias = Any
"""A vector of any one of the four types."""


def componentwise(function: Function[..., float]) -> Function[..., Value]:
    """Lift a function on numbers to vectors; a number among the arguments goes to every axis."""

    def apply(first: _Vector, *others: Value) -> _Vector:
        columns = [other if isinstance(other, tuple) else repeat(other) for other in others]
        return type(first)(*map(function, first, *columns))

    return apply


def _operator(symbol: str) -> Function[[_Vector, Value], _Vector]:
    table = BINARY[symbol]
    return lambda a, b: table[type(a), type(b)].function(a, b)


_plus, _minus, _times, _over = map(_operator, "+-*/")


def _dot(a: _Vector, b: _Vector) -> float:
    return vector_maths.dot2(a, b) if len(a) == 2 else vector_maths.dot3(a, b)


def _length(vector: _Vector) -> float:
    return vector_maths.length2(vector) if len(vector) == 2 else vector_maths.length3(vector)


def _int_length_squared(vector: _Vector) -> int:
    return wrap(sum(component * component for component in vector))


def _normalized(vector: _Vector) -> _Vector:
    return (vector_maths.normalized2 if len(vector) == 2 else vector_maths.normalized3)(vector)


def _limit_length(vector: _Vector, limit: float) -> _Vector:
    return _times(_normalized(vector), limit) if _length(vector) > limit else vector


def _move_toward(start: _Vector, stop: _Vector, delta: float) -> _Vector:
    way = _minus(stop, start)
    if _length(way) <= delta or _length(way) < EPSILON:
        return stop
    return _plus(start, _times(_normalized(way), delta))


def _along(vector: _Vector, normal: _Vector, factor: float) -> _Vector:
    return _times(normal, factor * _dot(vector, normal))


def _cross2(a: Vector2, b: Vector2) -> float:
    return float32(float32(a.x * b.y) - float32(a.y * b.x))


def _angle(vector: Vector2) -> float:
    return float32(math.atan2(vector.y, vector.x))


def _angle_to2(a: Vector2, b: Vector2) -> float:
    return float32(math.atan2(_cross2(a, b), _dot(a, b)))


def _angle_to3(a: Vector3, b: Vector3) -> float:
    return float32(math.atan2(_length(cross3(a, b)), _dot(a, b)))


def _from_angle(angle: float) -> Vector2:
    return Vector2(maths.cos(float32(angle)), maths.sin(float32(angle)))


def _rotated2(vector: Vector2, angle: float) -> Vector2:
    cos, sin = _from_angle(angle)
    return Vector2(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos)


def _rotated3(vector: Vector3, axis: Vector3, angle: float) -> _Vector:
    cos, sin = _from_angle(angle)
    in_plane = _plus(_times(vector, cos), _times(cross3(axis, vector), sin))
    return _plus(in_plane, _along(vector, axis, 1.0 - cos))


def _slerp(start: _Vector, stop: _Vector, weight: float) -> _Vector:
    if not (start and stop) or (type(start) is Vector3 and not cross3(start, stop)):
        return componentwise(maths.lerp)(start, stop, weight)
    if type(start) is Vector2:
        turned = _rotated2(start, _angle_to2(start, stop) * weight)
    else:
        axis = _normalized(cross3(start, stop))
        turned = _rotated3(start, axis, _angle_to3(start, stop) * weight)
    length = maths.lerp(_length(start), _length(stop), weight)
    return _times(turned, divide_floats(length, _length(start)))


def _common_methods(cls: type) -> Table:
    v = cls.__name__
    suffix, scalar = ("f", "float") if cls in FLOAT_VECTORS else ("i", "int")
    table = Table(constant=True)
    table.add(f"abs() -> {v}", componentwise(abs))
    table.add(f"sign() -> {v}", componentwise(maths.sign))
    for ending, operand in (("", v), (suffix, scalar)):
        table.add(f"min{ending}(with: {operand}) -> {v}", componentwise(min))
        table.add(f"max{ending}(with: {operand}) -> {v}", componentwise(max))
        table.add(f"snapped{ending}(step: {operand}) -> {v}", componentwise(maths.snapped))
        table.add(
            f"clamp{ending}(min: {operand}, max: {operand}) -> {v}", componentwise(maths.clamp)
        )
    table.add("max_axis_index() -> int", lambda a: max(range(len(a)), key=a.__getitem__))
    table.add("min_axis_index() -> int", lambda a: min(reversed(range(len(a))), key=a.__getitem__))

    squared: Function[[_Vector], float]
    squared = (lambda a: _dot(a, a)) if cls in FLOAT_VECTORS else _int_length_squared
    table.add(f"length_squared() -> {scalar}", squared)
    table.add(f"distance_squared_to(to: {v}) -> {scalar}", lambda a, b: squared(_minus(a, b)))
    if cls in FLOAT_VECTORS:
        _add_float_methods(table, v)
    else:
        table.add("length() -> float", lambda a: maths.sqrt(squared(a)))
        table.add(f"distance_to(to: {v}) -> float", lambda a, b: maths.sqrt(squared(_minus(a, b))))
    return table


def _add_float_methods(table: Table, v: str) -> None:
    table.add(f"floor() -> {v}", componentwise(maths.floor))
    table.add(f"ceil() -> {v}", componentwise(maths.ceil))
    table.add(f"round() -> {v}", componentwise(maths.round_half_away))
    table.add(f"posmod(mod: float) -> {v}", componentwise(maths.fposmod))
    table.add(f"posmodv(modv: {v}) -> {v}", componentwise(maths.fposmod))
    table.add(f"lerp(to: {v}, weight: float) -> {v}", componentwise(maths.lerp))
    table.add(f"slerp(to: {v}, weight: float) -> {v}", _slerp)
    table.add(
        f"cubic_interpolate(b: {v}, pre_a: {v}, post_b: {v}, weight: float) -> {v}",
        componentwise(maths.cubic_interpolate),
    )
    table.add(
        f"bezier_interpolate(control_1: {v}, control_2: {v}, end: {v}, t: float) -> {v}",
        componentwise(maths.bezier_interpolate),
    )
    table.add(f"direction_to(to: {v}) -> {v}", lambda a, b: _normalized(_minus(b, a)))
    table.add(f"limit_length(length: float = 1.0) -> {v}", _limit_length)
    table.add(f"move_toward(to: {v}, delta: float) -> {v}", _move_toward)
    table.add(f"project(b: {v}) -> {v}", lambda a, b: _along(a, b, divide_floats(1, _dot(b, b))))
    table.add(f"slide(n: {v}) -> {v}", lambda a, n: _minus(a, _along(a, n, 1.0)))
    table.add(f"bounce(n: {v}) -> {v}", lambda a, n: _minus(a, _along(a, n, 2.0)))
    table.add(f"reflect(n: {v}) -> {v}", lambda a, n: _minus(_along(a, n, 2.0), a))
    table.add("is_normalized() -> bool", lambda a: abs(_dot(a, a) - 1.0) < 0.001)
    table.add("is_finite() -> bool", lambda a: all(map(math.isfinite, a)))
    table.add("is_zero_approx() -> bool", lambda a: all(map(maths.is_zero_approx, a)))
    table.add(f"is_equal_approx(to: {v}) -> bool", lambda a, b: all(map(is_equal_approx, a, b)))


METHODS: dict[type, Table] = {cls: _common_methods(cls) for cls in VECTORS}

_PLANE = METHODS[Vector2]
_PLANE.add("length() -> float", vector_maths.length2)
_PLANE.add("distance_to(to: Vector2) -> float", vector_maths.distance2)
_PLANE.add("dot(with: Vector2) -> float", vector_maths.dot2)
_PLANE.add("normalized() -> Vector2", vector_maths.normalized2)
_PLANE.add("angle() -> float", _angle)
_PLANE.add("angle_to(to: Vector2) -> float", _angle_to2)
_PLANE.add("angle_to_point(to: Vector2) -> float", lambda a, b: _angle(_minus(b, a)))
_PLANE.add("aspect() -> float", lambda a: float32(divide_floats(*a)))
_PLANE.add("cross(with: Vector2) -> float", _cross2)
_PLANE.add("orthogonal() -> Vector2", lambda a: Vector2(a.y, -a.x))
_PLANE.add("rotated(angle: float) -> Vector2", _rotated2)
_PLANE.add("static from_angle(angle: float) -> Vector2", _from_angle)
METHODS[Vector2i]["aspect"] = _PLANE["aspect"]

_SPACE = METHODS[Vector3]
_SPACE.add("length() -> float", vector_maths.length3)
_SPACE.add("distance_to(to: Vector3) -> float", vector_maths.distance3)
_SPACE.add("dot(with: Vector3) -> float", vector_maths.dot3)
_SPACE.add("normalized() -> Vector3", vector_maths.normalized3)
_SPACE.add("angle_to(to: Vector3) -> float", _angle_to3)
_SPACE.add(
    "signed_angle_to(to: Vector3, axis: Vector3) -> float",
    lambda a, b, axis: _angle_to3(a, b) * (-1 if _dot(cross3(a, b), axis) < 0 else 1),
)
_SPACE.add("cross(with: Vector3) -> Vector3", cross3)
_SPACE.add("inverse() -> Vector3", lambda a: _over(Vector3(1, 1, 1), a))
_SPACE.add("rotated(axis: Vector3, angle: float) -> Vector3", _rotated3)

_DIRECTIONS_2D = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
_DIRECTIONS_3D = {
    "LEFT": (-1, 0, 0),
    "RIGHT": (1, 0, 0),
    "UP": (0, 1, 0),
    "DOWN": (0, -1, 0),
    "FORWARD": (0, 0, -1),
    "BACK": (0, 0, 1),
}


def _constants(cls: Value, directions: dict[str, Value]) -> dict[str, Value]:
    limits = {"INF": math.inf} if cls in FLOAT_VECTORS else {"MIN": -(2**31), "MAX": 2**31 - 1}
    uniform = {"ZERO": 0, "ONE": 1, **limits}
    return {
        **{name: cls(*[value] * len(cls._fields)) for name, value in uniform.items()},
        **{name: cls(*components) for name, components in directions.items()},
        **{f"AXIS_{axis.upper()}": index for index, axis in enumerate(cls._fields)},
    }


CONSTANTS: dict[type, dict[str, Value]] = {
    **{cls: _constants(cls, _DIRECTIONS_2D) for cls in (Vector2, Vector2i)},
    **{cls: _constants(cls, _DIRECTIONS_3D) for cls in (Vector3, Vector3i)},
}
