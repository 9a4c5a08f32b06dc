"""Node2D, which keeps its place in the world."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

from scriptdbg_vm.engine.canvas_item import CANVAS_ITEM, CanvasItem, add_guarded_fields
from scriptdbg_vm.engine.declaring import add_guarded_query, guarded
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.values.geometry import Vector2
from scriptdbg_vm.values.numbers import EPSILON, float32


class Node2D(CanvasItem):
    """Points are worked on as complex numbers, for which a rotation is a product."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.position = Vector2(0.0, 0.0)
        self._rotation = 0.0
        self._scale = Vector2(1.0, 1.0)

    @property
    def rotation(self) -> float:
        return self._rotation

    @rotation.setter
    def rotation(self, radians: float) -> None:
        self._rotation = float32(radians)

    @property
    def rotation_degrees(self) -> float:
        return float32(math.degrees(self.rotation))

    @rotation_degrees.setter
    def rotation_degrees(self, degrees: float) -> None:
        self.rotation = math.radians(degrees)

    @property
    def scale(self) -> Vector2:
        return self._scale

    @scale.setter
    def scale(self, scale: Vector2) -> None:
        # As in Godot, never zero, so that the transform can be undone.
        self._scale = Vector2(*(EPSILON if abs(axis) < EPSILON else axis for axis in scale))

    @property
    def global_position(self) -> Vector2:
        return _vector(_outward(self._spaces(), 0j))

    @global_position.setter
    def global_position(self, point: Vector2) -> None:
        self.position = _vector(_inward(self._spaces()[1:], complex(*point)))

    @property
    def global_rotation(self) -> float:
        spaces = self._spaces()
        return _angle(_outward(spaces, 1) - _outward(spaces, 0))

    @global_rotation.setter
    def global_rotation(self, radians: float) -> None:
        spaces = self._spaces()[1:]
        self.rotation = _angle(_inward(spaces, _turn(radians)) - _inward(spaces, 0))

    @property
    def global_scale(self) -> Vector2:
        spaces = self._spaces()
        x, y = (_outward(spaces, axis) - _outward(spaces, 0) for axis in (1, 1j))
        handedness = (x.conjugate() * y).imag
        return Vector2(_length(x), math.copysign(_length(y), handedness))

    @global_scale.setter
    def global_scale(self, wanted: Vector2) -> None:
        axes = zip(self.scale, wanted, self.global_scale, strict=True)
        self.scale = Vector2(*(own * new / (old or EPSILON) for own, new, old in axes))

    def to_global(self, point: Vector2) -> Vector2:
        return _vector(_outward(self._spaces(), complex(*point)))

    def to_local(self, point: Vector2) -> Vector2:
        return _vector(_inward(self._spaces(), complex(*point)))

    def get_angle_to(self, point: Vector2) -> float:
        x, y = self.to_local(point)
        return _angle(complex(x * self.scale.x, y * self.scale.y))

    @contextmanager
    def keeping_place(self) -> Iterator[None]:
        place = self.global_position, self.global_rotation, self.global_scale
        yield
        self.global_position, self.global_rotation, self.global_scale = place

    def _spaces(self) -> list[Node2D]:
        """The node, then the ancestors whose transforms apply to it."""
        spaces = [self]
        while isinstance(parent := spaces[-1].parent, Node2D):
            spaces.append(parent)
        return spaces


def _outward(spaces: list[Node2D], point: complex) -> complex:
    for node in spaces:
        scaled = complex(point.real * node.scale.x, point.imag * node.scale.y)
        point = scaled * _turn(node.rotation) + complex(*node.position)
    return point


def _inward(spaces: list[Node2D], point: complex) -> complex:
    for node in reversed(spaces):
        turned = (point - complex(*node.position)) * _turn(-node.rotation)
        point = complex(turned.real / node.scale.x, turned.imag / node.scale.y)
    return point


def _turn(radians: float) -> complex:
    if not math.isfinite(radians):
        return complex(math.nan, math.nan)
    return complex(math.cos(radians), math.sin(radians))


def _angle(point: complex) -> float:
    return float32(math.atan2(point.imag, point.real))


def _length(point: complex) -> float:
    return math.hypot(point.real, point.imag)


def _vector(point: complex) -> Vector2:
    return Vector2(point.real, point.imag)


NODE_2D = NativeClass("Node2D", CANVAS_ITEM, Node2D)
add_guarded_fields(
    NODE_2D,
    "position: Vector2",
    "rotation: float",
    "rotation_degrees: float",
    "scale: Vector2",
    "global_position: Vector2",
    "global_rotation: float",
    "global_scale: Vector2",
)
add_guarded_query(NODE_2D, "to_global(local_point: Vector2) -> Vector2", Node2D.to_global)
add_guarded_query(NODE_2D, "to_local(global_point: Vector2) -> Vector2", Node2D.to_local)
add_guarded_query(NODE_2D, "get_angle_to(point: Vector2) -> float", Node2D.get_angle_to)


@guarded(NODE_2D, "translate(offset: Vector2) -> void")
def _translate(_: Context, node: Node2D, offset: Vector2) -> None:
    node.position = _vector(complex(*node.position) + complex(*offset))


@guarded(NODE_2D, "rotate(radians: float) -> void")
def _rotate(_: Context, node: Node2D, radians: float) -> None:
    node.rotation += radians


@guarded(NODE_2D, "look_at(point: Vector2) -> void")
def _look_at(_: Context, node: Node2D, point: Vector2) -> None:
    node.rotation += node.get_angle_to(point)
