"""What a CanvasItem has drawn, and how each shape becomes a command in the viewport's pixels.

A shape is kept in its node's own space, so that moving or tinting the node needs no redraw.
docs/viewport.md describes the commands.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from scriptdbg_vm.values.color import Color

MAX_WEIGHT = 20_000
"""How much one node may draw, and how much one list may hold. A simple shape weighs 1."""
MAX_PIXELS = 1_000_000
MAX_FONT_SIZE = 2048
MAX_CHARACTERS = 1000

# The one font is monospaced. These are its measures at a size of 1.
ADVANCE, ASCENT, DESCENT = 0.6, 0.9, 0.3

_CORNERS_PER_WEIGHT = 4
_CHARACTERS_PER_WEIGHT = 16
_ELLIPSE_CORNERS = 32
_THINNEST = 0.01
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

Point: TypeAlias = tuple[float, float]
Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Command: TypeAlias = list[Any]


class OutOfRange(Exception):
    """A number is not finite, or too large to draw."""


class Transform(NamedTuple):
    """Where the x axis, the y axis and the origin go."""

    xx: float = 1.0
    xy: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def of(cls, position: Point, rotation: float, scale: Point) -> Transform:
        angle = rotation if math.isfinite(rotation) else math.nan
        cos, sin, (wide, tall) = math.cos(angle), math.sin(angle), scale
        return cls(cos * wide, sin * wide, -sin * tall, cos * tall, *position)

    def around(self, inner: Transform) -> Transform:
        xx, xy, yx, yy, _, _ = self
        return Transform(
            xx * inner.xx + yx * inner.xy,
            xy * inner.xx + yy * inner.xy,
            xx * inner.yx + yx * inner.yy,
            xy * inner.yx + yy * inner.yy,
            *self.apply(inner.x, inner.y),
        )

    def apply(self, x: float, y: float) -> Point:
        xx, xy, yx, yy, origin_x, origin_y = self
        return xx * x + yx * y + origin_x, xy * x + yy * y + origin_y

    @property
    def zoom(self) -> float:
        """What a length with no direction grows by."""
        return math.sqrt(abs(self.xx * self.yy - self.xy * self.yx))


IDENTITY = Transform()


class Placed(NamedTuple):
    command: Command
    box: Box
    weight: int = 1


Placer: TypeAlias = Callable[..., Placed]
"""Takes a transform, a colour as 0xRRGGBBAA, and the shape's measures. Raises `OutOfRange`.

A width of None is a fill, and a negative one is a pixel at any scale."""


class Shape(NamedTuple):
    place: Placer
    transform: Transform
    color: Color
    measures: tuple[Any, ...]


class Drawing:
    """The shapes of one `_draw`. It does not change after that has returned."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []
        self.omitted = 0
        self.transform = IDENTITY
        self.room = MAX_WEIGHT

    def add(self, place: Placer, color: Color, *measures: Any, weight: int = 1) -> None:
        if weight > self.room:
            self.omitted += 1
        else:
            self.room -= weight
            self.shapes.append(Shape(place, self.transform, color, measures))


def polygon_weight(corners: int) -> int:
    return math.ceil(corners / _CORNERS_PER_WEIGHT)


def text_weight(characters: int) -> int:
    return math.ceil(characters / _CHARACTERS_PER_WEIGHT)


def pixels(*values: float) -> list[float]:
    """Rounded to hundredths, so that noise in the last bits does not make a list differ."""
    rounded = [round(each * 100) / 100 for each in values if -MAX_PIXELS <= each <= MAX_PIXELS]
    if len(rounded) != len(values):
        raise OutOfRange
    return rounded


def rect(
    space: Transform, rgba: int, x: float, y: float, w: float, h: float, width: float | None
) -> Placed:
    if space.xy or space.yx:
        return polygon(space, rgba, ((x, y), (x + w, y), (x + w, y + h), (x, y + h)), width)
    x, y = space.apply(x, y)
    w, h = w * space.xx, h * space.yy
    x, y, w, h = pixels(x + min(w, 0.0), y + min(h, 0.0), abs(w), abs(h))
    stroke = _stroke(space, width)
    return Placed(["rect", x, y, w, h, rgba, stroke], _grown(x, y, x + w, y + h, stroke))


def circle(space: Transform, rgba: int, centre: Point, size: float, width: float | None) -> Placed:
    x, y = centre
    stretch = math.hypot(space.xx, space.xy) - math.hypot(space.yx, space.yy)
    skew = space.xx * space.yx + space.xy * space.yy
    if abs(stretch) > 1e-4 or abs(skew) > 1e-4:
        angles = (math.tau * step / _ELLIPSE_CORNERS for step in range(_ELLIPSE_CORNERS))
        corners = [(x + size * math.cos(each), y + size * math.sin(each)) for each in angles]
        return polygon(space, rgba, corners, width)
    x, y, radius = pixels(*space.apply(x, y), abs(size) * space.zoom)
    stroke = _stroke(space, width)
    box = _grown(x - radius, y - radius, x + radius, y + radius, stroke)
    return Placed(["circle", x, y, radius, rgba, stroke], box)


def line(space: Transform, rgba: int, start: Point, end: Point, width: float) -> Placed:
    x1, y1, x2, y2 = pixels(*space.apply(*start), *space.apply(*end))
    stroke = _stroke(space, width)
    box = _grown(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2), stroke)
    return Placed(["line", x1, y1, x2, y2, rgba, stroke], box)


def polygon(space: Transform, rgba: int, corners: Sequence[Point], width: float | None) -> Placed:
    flat = pixels(*(axis for corner in corners for axis in space.apply(*corner)))
    xs, ys, stroke = flat[::2], flat[1::2], _stroke(space, width)
    box = _grown(min(xs), min(ys), max(xs), max(ys), stroke)
    return Placed(["polygon", flat, rgba, stroke], box, polygon_weight(len(corners)))


def text(space: Transform, rgba: int, start: Point, words: str, font_size: int) -> Placed:
    """It stays upright, wherever its start is carried."""
    x, y, size = pixels(*space.apply(*start), font_size * space.zoom)
    if not 0 < size <= MAX_FONT_SIZE:
        raise OutOfRange
    box = (x, y - size * ASCENT, x + size * ADVANCE * len(words), y + size * DESCENT)
    command = ["text", x, y, _UNPRINTABLE.sub(" ", words), rgba, size]
    return Placed(command, box, text_weight(len(words)))


def _stroke(space: Transform, width: float | None) -> float:
    if width is None:
        return 0
    return 1.0 if width < 0 else max(*pixels(width * space.zoom), _THINNEST)


def _grown(left: float, top: float, right: float, bottom: float, stroke: float) -> Box:
    half = stroke / 2
    return left - half, top - half, right + half, bottom + half
