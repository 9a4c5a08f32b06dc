"""Puts the nodes' drawings together into what the viewport shows. It runs no script, and the engine
itself never calls it, so a picture that nobody looks at costs nothing."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter, mul
from typing import NamedTuple, TypeAlias

from scriptdbg_vm.engine import shapes
from scriptdbg_vm.engine.node import Node
from scriptdbg_vm.engine.node2d import Node2D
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
    item: Node2D
    made_from: tuple[_Inherited, object]
    passed_on: _Inherited
    layer: _Layer | None


_NOTHING_INHERITED = _Inherited()
_LOOKS = attrgetter(
    "drawing", "visible", "modulate", "self_modulate", "z_index", "position", "rotation", "scale"
)


class Picture:
    """The tree at one moment. What has not changed since an `earlier` picture is not redone."""

    def __init__(self, tree: SceneTree, earlier: Picture | None = None) -> None:
        self.display = engine_of(tree.machine).display
        self.background = _rgba(self.display.clear_color, _NO_TINT)
        self.commands: list[Command] = []
        self.omitted = 0
        self._version: int = tree.version
        self._items: list[Node2D] = (
            earlier._items if earlier and earlier._version == tree.version else [*_in_order(tree)]
        )
        self._entries: dict[Node | None, _Entry] = {}
        self._stack: list[_Entry] = []
        """Those that show something, the lowest first."""
        self._enter_items(earlier._entries if earlier else {})
        self._stack_layers()

    def bounds(self, node: Node) -> Box | None:
        """Of all that it and its descendants show, in view or not. For a Node2D that shows
        nothing, its origin."""
        entries = filter(None, map(self._entries.get, node.subtree()))
        if box := _union([each.layer.box for each in entries if each.layer and each.layer.box]):
            return box
        if not isinstance(node, Node2D) or node.tree is None:
            return None
        try:
            x, y = shapes.pixels(*node.global_position)
        except shapes.OutOfRange:
            return None
        return x, y, x, y

    def item_at(self, x: float, y: float) -> Node2D | None:
        for item, _, _, layer in reversed(self._stack):
            if layer and any(_covers(each, x, y) for each in layer.placed):
                return item
        return None

    def _enter_items(self, earlier: dict[Node | None, _Entry]) -> None:
        """This loop is most of what a large scene costs, so it calls nothing for a still item."""
        entries = self._entries
        for item in self._items:
            if (item.drawing or item.children) and item.tree is not None:
                parent, entry = entries.get(item.parent), earlier.get(item)
                made_from = (parent.passed_on if parent else _NOTHING_INHERITED, _LOOKS(item))
                if entry is None or entry.made_from != made_from:
                    entry = self._new_entry(item, made_from)
                entries[item] = entry

    def _new_entry(self, item: Node2D, made_from: tuple[_Inherited, object]) -> _Entry:
        above, layer = made_from[0], None
        own = _Inherited(
            above.transform.around(Transform.of(item.position, item.rotation, item.scale)),
            _tinted(above.tint, item.modulate),
            above.z + item.z_index,
            above.is_visible and item.visible,
        )
        if item.drawing and own.is_visible:
            layer = self._place(item.drawing, own.transform, _tinted(own.tint, item.self_modulate))
        return _Entry(item, made_from, own, layer)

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
        for entry in sorted(self._entries.values(), key=attrgetter("passed_on.z")):
            if (layer := entry.layer) is None:
                continue
            if layer.weight > room:
                layer, room = _cut(layer, room), 0
                self._stack.append(entry._replace(layer=layer))
            else:
                room -= layer.weight
                self._stack.append(entry)
            self.commands += layer.commands
            self.omitted += layer.omitted


def _in_order(tree: SceneTree) -> Iterator[Node2D]:
    """As in Godot, an item whose parent is no item starts afresh, above the family around it."""
    for top in tree.root.subtree():
        if isinstance(top, Node2D) and not isinstance(top.parent, Node2D):
            pending: list[Node] = [top]
            while pending:
                if isinstance(item := pending.pop(), Node2D):
                    yield item
                    pending += item.children[::-1]


def _cut(layer: _Layer, room: int) -> _Layer:
    kept = bisect_right([*accumulate(each.weight for each in layer.placed)], room)
    return layer._replace(
        placed=layer.placed[:kept],
        commands=layer.commands[:kept],
        omitted=layer.omitted + len(layer.placed) - kept,
    )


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
