"""Vectors and rectangles.

They are tuples, so they are values, and hash and compare at C speed. Each constructor rounds its
components to 32 bits.
"""

from __future__ import annotations

from struct import Struct
from typing import NamedTuple, Self

from scriptdbg_vm.values.numbers import float32, int32

_new = tuple.__new__
_pack2, _unpack2 = Struct("2f").pack, Struct("2f").unpack
_pack3, _unpack3 = Struct("3f").pack, Struct("3f").unpack


class _ZeroIsFalse(tuple[object, ...]):
    __slots__ = ()

    def __bool__(self) -> bool:
        return any(self)


class Vector2(NamedTuple("Vector2", [("x", float), ("y", float)]), _ZeroIsFalse):
    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0) -> Self:
        try:
            return _new(cls, _unpack2(_pack2(x, y)))
        except OverflowError:
            return _new(cls, map(float32, (x, y)))


class Vector3(NamedTuple("Vector3", [("x", float), ("y", float), ("z", float)]), _ZeroIsFalse):
    __slots__ = ()

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Self:
        try:
            return _new(cls, _unpack3(_pack3(x, y, z)))
        except OverflowError:
            return _new(cls, map(float32, (x, y, z)))


class Vector2i(NamedTuple("Vector2i", [("x", int), ("y", int)]), _ZeroIsFalse):
    __slots__ = ()

    def __new__(cls, x: float = 0, y: float = 0) -> Self:
        if type(x) is int is type(y) and -(2**31) <= x < 2**31 and -(2**31) <= y < 2**31:
            return _new(cls, (x, y))
        return _new(cls, (int32(x), int32(y)))


class Vector3i(NamedTuple("Vector3i", [("x", int), ("y", int), ("z", int)]), _ZeroIsFalse):
    __slots__ = ()

    def __new__(cls, x: float = 0, y: float = 0, z: float = 0) -> Self:
        return _new(cls, (int32(x), int32(y), int32(z)))


class Rect2(NamedTuple("Rect2", [("position", Vector2), ("size", Vector2)]), _ZeroIsFalse):
    __slots__ = ()

    def __new__(cls, position: tuple[float, ...] = (), size: tuple[float, ...] = ()) -> Self:
        return _new(cls, (Vector2(*position), Vector2(*size)))

    @property
    def end(self) -> Vector2:
        return Vector2(self.position.x + self.size.x, self.position.y + self.size.y)


class Rect2i(NamedTuple("Rect2i", [("position", Vector2i), ("size", Vector2i)]), _ZeroIsFalse):
    __slots__ = ()

    def __new__(cls, position: tuple[float, ...] = (), size: tuple[float, ...] = ()) -> Self:
        return _new(cls, (Vector2i(*position), Vector2i(*size)))

    @property
    def end(self) -> Vector2i:
        return Vector2i(self.position.x + self.size.x, self.position.y + self.size.y)


FLOAT_VECTORS = (Vector2, Vector3)
INT_VECTORS = (Vector2i, Vector3i)
VECTORS = FLOAT_VECTORS + INT_VECTORS
RECTS = (Rect2, Rect2i)
