"""The operations on float vectors that games live on, spelt out for each size.

Packing numbers and unpacking them is the quickest way to round them to 32 bits, and a call would
cost as much again. Later Pythons refuse to pack what is too large, so each function has a plain
form for that case, which also says at what points it rounds.
"""

from math import sqrt
from struct import Struct

from scriptdbg_vm.values.geometry import Vector2, Vector3
from scriptdbg_vm.values.numbers import divide_floats, float32

_new = tuple.__new__
_pack1, _unpack1 = Struct("f").pack, Struct("f").unpack
_pack2, _unpack2 = Struct("2f").pack, Struct("2f").unpack
_pack3, _unpack3 = Struct("3f").pack, Struct("3f").unpack


def new2(x: float, y: float) -> Vector2:
    try:
        return _new(Vector2, _unpack2(_pack2(x, y)))
    except OverflowError:
        return Vector2(x, y)


def add2(a: Vector2, b: Vector2) -> Vector2:
    try:
        return _new(Vector2, _unpack2(_pack2(a.x + b.x, a.y + b.y)))
    except OverflowError:
        return Vector2(a.x + b.x, a.y + b.y)


def subtract2(a: Vector2, b: Vector2) -> Vector2:
    try:
        return _new(Vector2, _unpack2(_pack2(a.x - b.x, a.y - b.y)))
    except OverflowError:
        return Vector2(a.x - b.x, a.y - b.y)


def scale2(a: Vector2, factor: float) -> Vector2:
    try:
        (by,) = _unpack1(_pack1(factor))
        return _new(Vector2, _unpack2(_pack2(a.x * by, a.y * by)))
    except OverflowError:
        return Vector2(a.x * float32(factor), a.y * float32(factor))


def divide2(a: Vector2, divisor: float) -> Vector2:
    by = float32(divisor)
    return new2(a.x / by, a.y / by) if by else scale2(a, divide_floats(1.0, by))


def dot2(a: Vector2, b: Vector2) -> float:
    try:
        x, y = _unpack2(_pack2(a.x * b.x, a.y * b.y))
        total: float = _unpack1(_pack1(x + y))[0]
    except OverflowError:
        return float32(float32(a.x * b.x) + float32(a.y * b.y))
    return total


def length2(a: Vector2) -> float:
    return float32(sqrt(dot2(a, a)))


def distance2(a: Vector2, b: Vector2) -> float:
    try:
        x, y = _unpack2(_pack2(a.x - b.x, a.y - b.y))
        x, y = _unpack2(_pack2(x * x, y * y))
        return float32(sqrt(_unpack1(_pack1(x + y))[0]))
    except OverflowError:
        return length2(subtract2(a, b))


def normalized2(a: Vector2) -> Vector2:
    length = float32(sqrt(dot2(a, a)))
    return new2(a.x / length, a.y / length) if length else a


def new3(x: float, y: float, z: float) -> Vector3:
    try:
        return _new(Vector3, _unpack3(_pack3(x, y, z)))
    except OverflowError:
        return Vector3(x, y, z)


def add3(a: Vector3, b: Vector3) -> Vector3:
    try:
        return _new(Vector3, _unpack3(_pack3(a.x + b.x, a.y + b.y, a.z + b.z)))
    except OverflowError:
        return Vector3(a.x + b.x, a.y + b.y, a.z + b.z)


def subtract3(a: Vector3, b: Vector3) -> Vector3:
    try:
        return _new(Vector3, _unpack3(_pack3(a.x - b.x, a.y - b.y, a.z - b.z)))
    except OverflowError:
        return Vector3(a.x - b.x, a.y - b.y, a.z - b.z)


def scale3(a: Vector3, factor: float) -> Vector3:
    try:
        (by,) = _unpack1(_pack1(factor))
        return _new(Vector3, _unpack3(_pack3(a.x * by, a.y * by, a.z * by)))
    except OverflowError:
        return Vector3(*(each * float32(factor) for each in a))


def divide3(a: Vector3, divisor: float) -> Vector3:
    by = float32(divisor)
    return new3(a.x / by, a.y / by, a.z / by) if by else scale3(a, divide_floats(1.0, by))


def dot3(a: Vector3, b: Vector3) -> float:
    try:
        x, y, z = _unpack3(_pack3(a.x * b.x, a.y * b.y, a.z * b.z))
        total: float = _unpack1(_pack1(_unpack1(_pack1(x + y))[0] + z))[0]
    except OverflowError:
        return float32(float32(float32(a.x * b.x) + float32(a.y * b.y)) + float32(a.z * b.z))
    return total


def length3(a: Vector3) -> float:
    return float32(sqrt(dot3(a, a)))


def distance3(a: Vector3, b: Vector3) -> float:
    return length3(subtract3(a, b))


def normalized3(a: Vector3) -> Vector3:
    length = float32(sqrt(dot3(a, a)))
    return new3(a.x / length, a.y / length, a.z / length) if length else a


def cross3(a: Vector3, b: Vector3) -> Vector3:
    return new3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
