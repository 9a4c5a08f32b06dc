"""Puts the nodes' drawings together into what the viewport shows. It runs no script, and the engine
itself never calls it, so a picture that nobody looks at costs nothing."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter, mul
from typing import NamedTuple, TypeAlias

from scriptdbg_vm.engine import shapes
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.node2d import CanvasItem, Node2D
from scriptdbg_vm.engine.scene_tree import SceneTree
from scriptdbg_vm.engine.shapes import IDENTITY, Box, Command, Drawing, Placed, Point, Transform
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.values.color import Color

_Tint: TypeAlias = tuple[float, ...]

_NO_TINT: _Tint = (1.0, 1.0, 1.0, 1.0)
_PICKING_SLACK = 3.0
"""How many pixels beside a line still count as on it."""


class _Inherited(NamedTuple):
    """What an item passes on to the items that are its children."""

    transform: Transform = IDENTITY
    tint: _Tint = _NO_TINT
    z: int = 0
    is_visible: bool = True


class _Layer(NamedTuple):
    """One item's drawing in the viewport. `placed` is the part that is in view."""

    placed: list[Placed]
    commands: list[Command]
    weight: int
    omitted: int
    box: Box | None


class _Entry(NamedTuple):
    item: CanvasItem
    z: int
    made_from: tuple[Drawing, Transform, _Tint]
    layer: _Layer


class Picture:
    """The tree at one moment. What has not changed since an `earlier` picture is not redone."""

    def __init__(self, tree: SceneTree, earlier: Picture | None = None) -> None:
        self.display = engine_of(tree.machine).display
        self.background = _rgba(self.display.clear_color, _NO_TINT)
        self.commands: list[Command] = []
        self.omitted = 0
        self._version: int = tree.version
        self._items: list[CanvasItem] = (
            earlier._items if earlier and earlier._version == tree.version else [*_in_order(tree)]
        )
        self._inherited: dict[Node, _Inherited] = {}
        self._shown: list[tuple[CanvasItem, list[Placed]]] = []
        self._entries: dict[Node, _Entry] = {}
        for item in filter(attrgetter("drawing"), self._items):
            self._enter(item, earlier._entries.get(item) if earlier else None)
        self._stack_layers()

    def bounds(self, node: Node) -> Box | None:
        """Of all that it and its descendants show, in view or not. For a Node2D that shows
        nothing, its origin."""
        entries = filter(None, map(self._entries.get, node.subtree()))
        if box := _union([entry.layer.box for entry in entries if entry.layer.box]):
            return box
        if not isinstance(node, Node2D) or node.tree is None:
            return None
        try:
            x, y = shapes.pixels(*self._passed_on_by(node).transform.apply(0, 0))
        except shapes.OutOfRange:
            return None
        return x, y, x, y

    def item_at(self, x: float, y: float) -> CanvasItem | None:
        for item, placed in reversed(self._shown):
            if any(_covers(each, x, y) for each in placed):
                return item
        return None

    def _enter(self, item: CanvasItem, before: _Entry | None) -> None:
        inherited, drawing = self._passed_on_by(item), item.drawing
        if drawing is None or item.tree is None or not inherited.is_visible:
            return
        made_from = (drawing, inherited.transform, _tinted(inherited.tint, item.self_modulate))
        is_same = before is not None and before.made_from == made_from
        layer = before.layer if before and is_same else self._place(*made_from)
        self._entries[item] = _Entry(item, inherited.z, made_from, layer)

    def _passed_on_by(self, item: CanvasItem) -> _Inherited:
        unknown: list[CanvasItem] = []
        node: Node | None = item
        while isinstance(node, CanvasItem) and node not in self._inherited:
            unknown.append(node)
            node = node.parent
        above = self._inherited[node] if isinstance(node, CanvasItem) else _Inherited()
        for each in reversed(unknown):
            transform = above.transform
            if isinstance(each, Node2D):
                transform = transform.around(Transform.of(each.position, each.rotation, each.scale))
            above = self._inherited[each] = _Inherited(
                transform,
                _tinted(above.tint, each.modulate),
                above.z + each.z_index,
                above.is_visible and each.visible,
            )
        return above

    def _place(self, drawing: Drawing, transform: Transform, tint: _Tint) -> _Layer:
        placed, omitted = [], drawing.omitted
        for place, inner, color, measures in drawing.shapes:
            if (rgba := _rgba(color, tint)) & 0xFF:
                space = transform if inner is IDENTITY else transform.around(inner)
                try:
                    placed.append(place(space, rgba, *measures))
                except shapes.OutOfRange:
                    omitted += 1
        width, height, _ = self.display
        in_view = [
            each
            for each in placed
            if (box := each.box)[0] <= width and box[1] <= height and box[2] >= 0 and box[3] >= 0
        ]
        commands, weight = [each.command for each in in_view], sum(each.weight for each in in_view)
        return _Layer(in_view, commands, weight, omitted, _union([each.box for each in placed]))

    def _stack_layers(self) -> None:
        room = shapes.MAX_WEIGHT
        for item, _, _, layer in sorted(self._entries.values(), key=attrgetter("z")):
            placed = layer.placed
            if layer.weight <= room:
                room -= layer.weight
                self.commands += layer.commands
            else:
                placed, room = _as_many_as_fit(placed, room), 0
                self.commands += layer.commands[: len(placed)]
            self._shown.append((item, placed))
            self.omitted += layer.omitted + len(layer.placed) - len(placed)


def _in_order(tree: SceneTree) -> Iterator[CanvasItem]:
    """As in Godot, an item whose parent is no item starts afresh, above the family around it."""
    for top in tree.root.subtree():
        if isinstance(top, CanvasItem) and not isinstance(top.parent, CanvasItem):
            pending = [top]
            while pending:
                item = pending.pop()
                yield item
                pending += (each for each in item.children[::-1] if isinstance(each, CanvasItem))


def _as_many_as_fit(placed: list[Placed], room: int) -> list[Placed]:
    for count, each in enumerate(placed):
        room -= each.weight
        if room < 0:
            return placed[:count]
    return placed


def _tinted(tint: _Tint, color: Color) -> _Tint:
    return tint if color == _NO_TINT else tuple(map(mul, tint, color))


@lru_cache(maxsize=4096)
def _rgba(color: Color, tint: _Tint) -> int:
    return int.from_bytes(Color(*map(mul, color, tint)).to_bytes())


def _union(boxes: list[Box]) -> Box | None:
    if len(boxes) < 2:
        return boxes[0] if boxes else None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _covers(placed: Placed, x: float, y: float) -> bool:
    """An outline covers only its line, or a frame around the screen would hide all within it."""
    left, top, right, bottom = placed.box
    slack = _PICKING_SLACK
    if not (left - slack <= x <= right + slack and top - slack <= y <= bottom + slack):
        return False
    match placed.command:
        case ["circle", centre_x, centre_y, radius, _, width]:
            beyond: float = math.hypot(x - centre_x, y - centre_y) - radius
            return abs(beyond) <= max(width / 2, slack) if width else beyond <= 0
        case ["rect", x1, y1, w, h, _, width] if width:
            corners = [(x1, y1), (x1 + w, y1), (x1 + w, y1 + h), (x1, y1 + h)]
        case ["line", x1, y1, x2, y2, _, width]:
            corners = [(x1, y1), (x2, y2)]
        case ["polygon", flat, _, width]:
            corners = [*zip(flat[::2], flat[1::2], strict=True)]
        case _:
            return left <= x <= right and top <= y <= bottom
    edges = [*zip(corners, [*corners[1:], corners[0]], strict=True)]
    if width:
        return any(_distance(x, y, *edge) <= max(width / 2, slack) for edge in edges)
    return sum(_passes_right_of(x, y, *edge) for edge in edges) % 2 == 1


def _distance(x: float, y: float, start: Point, end: Point) -> float:
    point, edge = complex(x, y) - complex(*start), complex(*end) - complex(*start)
    along = min(max((point / edge).real, 0.0), 1.0) if edge else 0.0
    return abs(point - edge * along)


def _passes_right_of(x: float, y: float, start: Point, end: Point) -> bool:
    (x1, y1), (x2, y2) = start, end
    return (y1 > y) != (y2 > y) and x < x1 + (x2 - x1) * (y - y1) / (y2 - y1)
