"""CanvasItem's `draw_*` methods, and the one font. They only record; see `picture`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from itertools import islice, pairwise
from typing import TypeVar

from scriptdbg_vm.engine import shapes
from scriptdbg_vm.engine.canvas_item import CANVAS_ITEM, CanvasItem
from scriptdbg_vm.engine.declaring import guarded
from scriptdbg_vm.engine.shapes import Drawing, Point, Transform
from scriptdbg_vm.library.constants import ENUMS
from scriptdbg_vm.runtime.context import Context
from scriptdbg_vm.runtime.core_classes import OBJECT
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.native import NativeClass
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.resources import RESOURCE, Resource
from scriptdbg_vm.values.color import Color
from scriptdbg_vm.values.containers import PackedVector2Array
from scriptdbg_vm.values.errors import LoggedError, Value
from scriptdbg_vm.values.geometry import Rect2, Vector2

_F = TypeVar("_F", bound=Callable[..., None])

_FONT_SIZE = 16
_ALIGNMENTS = ENUMS["HorizontalAlignment"]
_SHARE_OF_SPARE_WIDTH = {
    _ALIGNMENTS["HORIZONTAL_ALIGNMENT_CENTER"]: 0.5,
    _ALIGNMENTS["HORIZONTAL_ALIGNMENT_RIGHT"]: 1.0,
}

_STROKE = "width: float = -1.0, antialiased: bool = false"
_LAYOUT = f"alignment: int = 0, width: float = -1.0, font_size: int = {_FONT_SIZE}"
_SHAPING = (
    "justification_flags: int = 3, direction: int = 0, orientation: int = 0, "
    "oversampling: float = 0.0"
)


def _draws(signature: str) -> Callable[[_F], _F]:
    """Defines a method that gets the context, the drawing that is under way, and the arguments."""

    def define(function: _F) -> _F:
        @guarded(CANVAS_ITEM, f"{signature} -> void")
        def checked(context: Context, item: CanvasItem, *args: Value) -> None:
            if (drawing := item.unfinished_drawing) is None:
                raise LoggedError(
                    "Drawing is only allowed inside this node's `_draw()`, functions connected to "
                    "its `draw` signal, or when it receives NOTIFICATION_DRAW."
                )
            function(context, drawing, *args)

        return function

    return define


def _outline_width(context: Context, filled: bool, width: float) -> float | None:
    if filled and width != -1:
        context.log("warning", 'The "width" argument has no effect when "filled" is "true".')
    return None if filled else width


@_draws(f"draw_rect(rect: Rect2, color: Color, filled: bool = true, {_STROKE})")
def _rect(
    context: Context, to: Drawing, rect: Rect2, color: Color, filled: bool, width: float, _: bool
) -> None:
    if (outline := _outline_width(context, filled, width)) != 0:
        to.add(shapes.rect, color, *rect.position, *rect.size, outline)


@_draws(
    f"draw_circle(position: Vector2, radius: float, color: Color, filled: bool = true, {_STROKE})"
)
def _circle(
    context: Context,
    to: Drawing,
    centre: Vector2,
    radius: float,
    color: Color,
    filled: bool,
    width: float,
    _: bool,
) -> None:
    if (outline := _outline_width(context, filled, width)) != 0:
        to.add(shapes.circle, color, centre, radius, outline)


@_draws(f"draw_line(from: Vector2, to: Vector2, color: Color, {_STROKE})")
def _line(
    _: Context, to: Drawing, start: Vector2, end: Vector2, color: Color, width: float, __: bool
) -> None:
    if width:
        to.add(shapes.line, color, start, end, width)


def _add_path(to: Drawing, points: Iterable[Point], count: int, color: Color, width: float) -> None:
    if count < 2:
        raise LoggedError(f"A line needs at least 2 points, but got {count}.")
    if width:
        shown = min(count - 1, to.room)
        to.omitted += count - 1 - shown
        for start, end in islice(pairwise(points), shown):
            to.add(shapes.line, color, start, end, width)


@_draws(f"draw_polyline(points: PackedVector2Array, color: Color, {_STROKE})")
def _polyline(
    _: Context, to: Drawing, points: PackedVector2Array, color: Color, width: float, __: bool
) -> None:
    _add_path(to, points.items, len(points.items), color, width)


@_draws(
    "draw_arc(center: Vector2, radius: float, start_angle: float, end_angle: float, "
    f"point_count: int, color: Color, {_STROKE})"
)
def _arc(
    _: Context,
    to: Drawing,
    centre: Vector2,
    radius: float,
    start: float,
    end: float,
    count: int,
    color: Color,
    width: float,
    __: bool,
) -> None:
    start = start if math.isfinite(start) else math.nan  # An infinite angle has no cosine.
    sweep = min(max(end - start, -math.tau), math.tau)
    count = min(count, 2**31 - 1)
    angles = (start + sweep * step / (count - 1) for step in range(count))
    points = ((centre.x + radius * math.cos(a), centre.y + radius * math.sin(a)) for a in angles)
    _add_path(to, points, count, color, width)


@_draws(
    "draw_colored_polygon(points: PackedVector2Array, color: Color, "
    "uvs: PackedVector2Array = [], texture: Object = null)"
)
def _polygon(_: Context, to: Drawing, points: PackedVector2Array, color: Color, *__: Value) -> None:
    corners = tuple(points.items)
    if len(corners) < 3:
        raise LoggedError(f"A polygon needs at least 3 points, but got {len(corners)}.")
    to.add(shapes.polygon, color, corners, None, weight=shapes.polygon_weight(len(corners)))


@_draws(
    f"draw_string(font: Font, pos: Vector2, text: String, {_LAYOUT}, "
    f"modulate: Color = Color.WHITE, {_SHAPING})"
)
def _string(
    _: Context,
    to: Drawing,
    font: Object | None,
    start: Vector2,
    text: str,
    alignment: int,
    width: float,
    size: int,
    color: Color,
    *__: Value,
) -> None:
    if font is None:
        raise LoggedError('"draw_string" needs a font, such as ThemeDB.fallback_font, not null.')
    if size <= 0:
        raise LoggedError(f"A font's size must be positive, not {size}.")
    text, x, advance = text[: shapes.MAX_CHARACTERS], start.x, size * shapes.ADVANCE
    if 0 < width < math.inf:  # As in Godot, there is no alignment without a width.
        text = text[: int(min(round(width / advance, 3), len(text)))]
        x += (width - advance * len(text)) * _SHARE_OF_SPARE_WIDTH.get(alignment, 0.0)
    if text:
        to.add(shapes.text, color, (x, start.y), text, size, weight=shapes.text_weight(len(text)))


@_draws(
    "draw_set_transform(position: Vector2, rotation: float = 0.0, scale: Vector2 = Vector2.ONE)"
)
def _transform(_: Context, to: Drawing, position: Vector2, rotation: float, scale: Vector2) -> None:
    to.transform = Transform.of(position, rotation, scale)


FONT = NativeClass("Font", RESOURCE, Resource, instantiable=False, replaceable=True)
for _name, _measure in (
    ("ascent", shapes.ASCENT),
    ("descent", shapes.DESCENT),
    ("height", shapes.ASCENT + shapes.DESCENT),
):
    FONT.methods.add(
        f"get_{_name}(font_size: int = {_FONT_SIZE}) -> float",
        lambda _, size, measure=_measure: round(size * measure, 2),
    )


@FONT.methods.define(f"get_string_size(text: String, {_LAYOUT}, {_SHAPING}) -> Vector2")
def _string_size(_: Object, text: str, __: int, width: float, size: int, *___: Value) -> Vector2:
    length = size * shapes.ADVANCE * len(text)
    height = size * (shapes.ASCENT + shapes.DESCENT)
    return Vector2(min(length, width) if width > 0 else length, height)


class ThemeDB(Object):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.font = FONT.create(machine)


THEME_DB = NativeClass("ThemeDB", OBJECT, ThemeDB, singleton=True, replaceable=True)
THEME_DB.add_property("fallback_font: Font", lambda theme: theme.font)
THEME_DB.add_property("fallback_font_size: int", lambda _: _FONT_SIZE)
THEME_DB.methods.add("get_fallback_font() -> Font", lambda theme: theme.font)
THEME_DB.methods.add("get_fallback_font_size() -> int", lambda _: _FONT_SIZE)
