"""The methods of Rect2 and Rect2i."""

import math
import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

from scriptdbg_vm.values.builtins import Table
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.geometry import Rect2, Rect2i, Vector2, Vector2i
from scriptdbg_vm.values.numbers import float32, int32, is_equal_approx

_Rect: TypeAlias = Any
"""A rectangle of either type."""


def _spanning(like: _Rect, low: Iterable[float], high: Iterable[float]) -> _Rect:
    position = tuple(low)
    return type(like)(position, tuple(map(operator.sub, high, position)))


def _has_point(rect: _Rect, point: Value) -> bool:
    return all(map(operator.le, rect.position, point)) and all(map(operator.lt, point, rect.end))


def _intersects(a: _Rect, b: _Rect, include_borders: bool = False) -> bool:
    below = operator.le if include_borders else operator.lt
    return all(map(below, (*a.position, *b.position), (*b.end, *a.end)))


def _encloses(a: _Rect, b: _Rect) -> bool:
    return all(map(operator.le, (*a.position, *b.end), (*b.position, *a.end)))


def _intersection(a: _Rect, b: _Rect) -> _Rect:
    if not _intersects(a, b):
        return type(a)()
    return _spanning(a, map(max, a.position, b.position), map(min, a.end, b.end))


def _merge(a: _Rect, b: _Rect) -> _Rect:
    return _spanning(a, map(min, a.position, b.position), map(max, a.end, b.end))


def _grow(rect: _Rect, left: float, top: float, right: float, bottom: float) -> _Rect:
    (x, y), (width, height) = rect
    return type(rect)((x - left, y - top), (width + left + right, height + top + bottom))


def _abs(rect: _Rect) -> _Rect:
    return _spanning(rect, map(min, rect.position, rect.end), map(max, rect.position, rect.end))


def _methods(rect: str, vector: str, n: str) -> Table:
    table = Table(constant=True)
    table.add(f"abs() -> {rect}", _abs)
    table.add("has_area() -> bool", lambda r: r.size.x > 0 and r.size.y > 0)
    table.add(f"has_point(point: {vector}) -> bool", _has_point)
    table.add(f"encloses(b: {rect}) -> bool", _encloses)
    table.add(f"intersection(b: {rect}) -> {rect}", _intersection)
    table.add(f"merge(b: {rect}) -> {rect}", _merge)
    table.add(f"expand(to: {vector}) -> {rect}", lambda r, point: _merge(r, type(r)(point)))
    table.add(f"grow(amount: {n}) -> {rect}", lambda r, amount: _grow(r, *[amount] * 4))
    table.add(f"grow_individual(left: {n}, top: {n}, right: {n}, bottom: {n}) -> {rect}", _grow)
    table.add(
        f"grow_side(side: int, amount: {n}) -> {rect}",
        lambda r, side, amount: _grow(r, *[amount if each == side else 0 for each in range(4)]),
    )
    return table


_FLOATS = _methods("Rect2", "Vector2", "float")
_FLOATS.add("get_area() -> float", lambda r: float32(r.size.x * r.size.y))
_FLOATS.add(
    "get_center() -> Vector2",
    lambda r: Vector2(r.position.x + r.size.x / 2, r.position.y + r.size.y / 2),
)
_FLOATS.add("intersects(b: Rect2, include_borders: bool = false) -> bool", _intersects)
_FLOATS.add("is_finite() -> bool", lambda r: all(map(math.isfinite, (*r.position, *r.size))))
_FLOATS.add(
    "is_equal_approx(rect: Rect2) -> bool",
    lambda a, b: all(map(is_equal_approx, (*a.position, *a.size), (*b.position, *b.size))),
)

_INTS = _methods("Rect2i", "Vector2i", "int")
_INTS.add("get_area() -> int", lambda r: int32(r.size.x * r.size.y))
_INTS.add(
    "get_center() -> Vector2i",
    lambda r: Vector2i(r.position.x + int(r.size.x / 2), r.position.y + int(r.size.y / 2)),
)
_INTS.add("intersects(b: Rect2i) -> bool", _intersects)

METHODS: dict[type, Table] = {Rect2: _FLOATS, Rect2i: _INTS}
