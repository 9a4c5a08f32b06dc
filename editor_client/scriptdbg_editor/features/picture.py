"""A draw list as a PNG, painted as an HTML canvas would paint it.

Each command is sampled into a mask that is finer than the picture, and the mask is averaged down to
blend its colour in. The shapes are scanned here, because Pillow's own take whole pixels, fill by
another rule than a canvas, and cost more the further they reach outside the picture.
"""

from __future__ import annotations

import io
import math
import reprlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from scriptdbg_editor.errors import ClientError
from scriptdbg_protocol import structs

if TYPE_CHECKING:
    from PIL import Image

_MAX_PIXELS = 4096 * 4096
_MAX_SAMPLES = 4 * _MAX_PIXELS
_MAX_TEXT_SIZE = 1024
_FAR = 1e9  # Coordinates are clamped to this, so that no product overflows.
_WORK_ALLOWED = 10_000_000_000
"""In samples. It comes to some ten seconds."""
_WORK_OF_A_STEP = 3000
"""What a turn of a loop in Python costs, beside a sample that Pillow handles."""

_ADVANCE = 0.6
_MITER_LIMIT = 10

_Point = complex
_Crossing = tuple[int, float, int]
"""Where an outline crosses a row of samples: the row, x, and 1 going down or -1 going up."""


def to_png(draw_list: structs.DrawList) -> bytes:
    """Raises `ClientError` if the list is malformed, or too large to paint."""
    width, height = draw_list.width, draw_list.height
    if min(width, height) < 1 or max(width, height) > 16384 or width * height > _MAX_PIXELS:
        raise ClientError(f"a viewport of {width} by {height} pixels cannot be saved")
    if not isinstance(draw_list.commands, list | tuple):
        raise ClientError("the draw list's commands are not a list")
    part = "background"
    try:
        canvas = _Canvas(width, height, _colour(draw_list.background))
        for index, command in enumerate(draw_list.commands):
            part = f"command {index}"
            _paint(canvas, command)
    except ValueError as error:
        raise ClientError(f"the draw list's {part} is malformed: {error}") from None
    except ImportError as error:
        raise ClientError(f"saving a picture needs Pillow, with FreeType ({error})") from None
    png = io.BytesIO()
    canvas.image.save(png, "PNG")
    return png.getvalue()


def _paint(canvas: _Canvas, command: Any) -> None:
    match command:
        case ["rect", x, y, w, h, colour, width, *_]:
            canvas.rect(_point(x, y), _point(w, h), _colour(colour), _length(width))
        case ["circle", x, y, radius, colour, width, *_]:
            canvas.circle(_point(x, y), _length(radius), _colour(colour), _length(width))
        case ["line", x1, y1, x2, y2, colour, width, *_]:
            # A line has nothing to fill, so with no width it is a pixel wide.
            band = _band(_point(x1, y1), _point(x2, y2), _length(width) or 1)
            canvas.polygons([band], _colour(colour))
        case ["polygon", [*numbers], colour, width, *_] if len(numbers) % 2 == 0:
            points = list(map(_point, numbers[::2], numbers[1::2]))
            shape = list(_stroke(points, _length(width))) if _length(width) else [points]
            canvas.polygons(shape, _colour(colour))
        case ["text", x, y, str(text), colour, size, *_]:
            if _length(size) > _MAX_TEXT_SIZE:
                raise ValueError(f"text may have a size of {_MAX_TEXT_SIZE} at most, not {size}")
            canvas.text(_point(x, y), text, _colour(colour), _length(size))
        case ["rect" | "circle" | "line" | "polygon" | "text" as kind, *_]:
            raise ValueError(f"{reprlib.repr(command)} does not have the fields of a {kind}")
        case [str(), *_]:
            pass  # A later target's.
        case _:
            raise ValueError(f"{reprlib.repr(command)} is not a list that starts with its kind")


def _number(value: Any) -> float:
    if not isinstance(value, int | float) or value != value:
        raise ValueError(f"{reprlib.repr(value)} is not a number")
    return max(-_FAR, min(value, _FAR))


def _point(x: Any, y: Any) -> _Point:
    return complex(_number(x), _number(y))


def _length(value: Any) -> float:
    return max(_number(value), 0)


def _colour(value: Any) -> bytes:
    if not isinstance(value, int) or not 0 <= value <= 0xFFFFFFFF:
        raise ValueError(f"{reprlib.repr(value)} is not a colour")
    return value.to_bytes(4)


def _sides(points: Sequence[_Point]) -> Iterator[tuple[_Point, _Point]]:
    return zip(points, [*points[1:], *points[:1]], strict=True)


def _normal(start: _Point, end: _Point) -> _Point:
    return (end - start) / abs(end - start) * 1j


def _band(start: _Point, end: _Point, width: float) -> list[_Point]:
    if start == end:
        return []
    side = _normal(start, end) * width / 2
    return [start + side, end + side, end - side, start - side]


def _stroke(points: Sequence[_Point], width: float) -> Iterator[list[_Point]]:
    """A closed outline, as a band for each side and a mitre for each corner. They all wind the same
    way, so that none cancels another."""
    sides = [(start, end) for start, end in _sides(points) if start != end]
    for (start, corner), (_, end) in zip(sides, [*sides[1:], *sides[:1]], strict=True):
        yield _band(start, corner, width)
        first, second = _normal(start, corner), _normal(corner, end)
        if (second / first).imag > 0:
            first, second = -second, -first
        middle = (first + second) / 2
        tip = middle / abs(middle) ** 2 if abs(middle) * _MITER_LIMIT >= 1 else middle
        yield [corner + each * width / 2 for each in (0, first, tip, second)]


class _Canvas:
    def __init__(self, width: int, height: int, background: bytes) -> None:
        from PIL import Image

        self.image = Image.new("RGBA", (width, height), tuple(background))
        self._scale = 4 if width * height * 16 <= _MAX_SAMPLES else 2
        self._glyphs: dict[tuple[str, float], tuple[Image.Image, _Point]] = {}
        self._work = 0

    def rect(self, corner: _Point, size: _Point, colour: bytes, width: float) -> None:
        centre = corner + size / 2
        half, rim = complex(abs(size.real), abs(size.imag)) / 2, complex(width, width) / 2
        if mask := self._mask([centre - half - rim, centre + half + rim]):
            mask.box(centre - half - rim, centre + half + rim, 255)
            if width:
                mask.box(centre - half + rim, centre + half - rim, 0)
            self._blend(mask, colour)

    def circle(self, centre: _Point, radius: float, colour: bytes, width: float) -> None:
        outer = radius + width / 2
        if mask := self._mask([centre - outer * (1 + 1j), centre + outer * (1 + 1j)]):
            self._spend(4 * mask.image.height * _WORK_OF_A_STEP)
            mask.fill(mask.around(centre, outer), 255)
            if width:
                mask.fill(mask.around(centre, radius - width / 2), 0)
            self._blend(mask, colour)

    def polygons(self, polygons: Sequence[Sequence[_Point]], colour: bytes) -> None:
        if mask := self._mask([point for points in polygons for point in points]):
            sides = [side for points in polygons for side in _sides(points)]
            steps = sum(len(mask.rows(start.imag, end.imag)) + 1 for start, end in sides)
            if steps > 500_000:  # Their crossings are all held at once.
                raise ClientError("a polygon in the draw list is too intricate to paint")
            self._spend(steps * _WORK_OF_A_STEP)
            mask.fill((each for side in sides for each in mask.along(*side)), 255)
            self._blend(mask, colour)

    def text(self, start: _Point, text: str, colour: bytes, size: float) -> None:
        advance = size * _ADVANCE
        corners = [start - size * 1.25j, start + len(text) * advance + size * 0.5j]
        if size < 1 or not (mask := self._mask(corners)):
            return
        first = max(0, math.floor(-start.real / advance))
        last = math.ceil((self.image.width - start.real) / advance)
        for column, character in enumerate(text[first:last], first):
            self._spend(3 * _WORK_OF_A_STEP)
            if not character.isspace():
                glyph, offset = self._glyph(character, size)
                mask.stamp(glyph, start + (column + 0.5) * advance + offset)
        self._blend(mask, colour)

    def _glyph(self, character: str, size: float) -> tuple[Image.Image, _Point]:
        """Its samples, and their corner from the middle of its cell's baseline. The font is the one
        inside Pillow, which is not monospaced, so a wide character is squeezed into its cell."""
        from PIL import Image, ImageDraw, ImageFont

        if (character, size) not in self._glyphs:
            font = ImageFont.load_default(size * self._scale)
            left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
            glyph = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
            ImageDraw.Draw(glyph).text((-left, -top), character, 255, font, anchor="ls")
            room = round(size * _ADVANCE * self._scale)
            glyph = glyph.resize((min(glyph.width, room), glyph.height))
            # Weighed so that the cache stays small.
            self._spend(100 * glyph.width * glyph.height + 100 * _WORK_OF_A_STEP)
            self._glyphs[character, size] = glyph, complex(-glyph.width / 2, top) / self._scale
        return self._glyphs[character, size]

    def _mask(self, points: Sequence[_Point]) -> _Mask | None:
        """One for the pixels that these points span, unless they are all outside the picture."""
        if not points:
            return None
        xs, ys = [point.real for point in points], [point.imag for point in points]
        left, right = max(math.floor(min(xs)), 0), min(math.ceil(max(xs)), self.image.width)
        top, bottom = max(math.floor(min(ys)), 0), min(math.ceil(max(ys)), self.image.height)
        if left >= right or top >= bottom:
            return None
        self._spend((right - left) * (bottom - top) * self._scale**2 + 40 * _WORK_OF_A_STEP)
        return _Mask(left, top, right - left, bottom - top, self._scale)

    def _blend(self, mask: _Mask, colour: bytes) -> None:
        from PIL import Image

        coverage = mask.image.reduce(self._scale)
        layer = Image.new("RGBA", coverage.size, tuple(colour))
        alpha = Image.new("L", coverage.size)
        alpha.paste(colour[3], mask=coverage)
        layer.putalpha(alpha)
        self.image.alpha_composite(layer, mask.corner)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK_ALLOWED:
            raise ClientError("the draw list covers the viewport too many times over to paint")


class _Mask:
    """The samples of a part of the picture. Its methods take the picture's coordinates."""

    def __init__(self, left: int, top: int, width: int, height: int, scale: int) -> None:
        from PIL import Image, ImageDraw

        self.corner = left, top
        self.image = Image.new("L", (width * scale, height * scale))
        self._draw = ImageDraw.Draw(self.image)
        self._scale = scale

    def box(self, low: _Point, high: _Point, value: int) -> None:
        if low.imag < high.imag:
            self._set(self._columns(low.real, high.real), self.rows(low.imag, high.imag), value)

    def fill(self, crossings: Iterable[_Crossing], value: int) -> None:
        """Set the samples that an outline winds around."""
        by_row: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
        for row, x, direction in crossings:
            by_row[row].append((x, direction))
        for row, found in by_row.items():
            winding, start = 0, 0.0
            for x, direction in sorted(found):
                start = start if winding else x
                winding += direction
                if not winding:
                    self._set(self._columns(start, x), range(row, row + 1), value)

    def stamp(self, glyph: Image.Image, at: _Point) -> None:
        place = (at - complex(*self.corner)) * self._scale
        self.image.paste(255, (round(place.real), round(place.imag)), glyph)

    def along(self, start: _Point, end: _Point) -> Iterator[_Crossing]:
        step = end - start
        for row in self.rows(start.imag, end.imag):
            x = start.real + (self._y(row) - start.imag) / step.imag * step.real
            yield row, x, 1 if step.imag > 0 else -1

    def around(self, centre: _Point, radius: float) -> Iterator[_Crossing]:
        for row in self.rows(centre.imag - radius, centre.imag + radius) if radius > 0 else ():
            reach = math.sqrt(max(radius**2 - (self._y(row) - centre.imag) ** 2, 0))
            yield row, centre.real - reach, -1
            yield row, centre.real + reach, 1

    def rows(self, one: float, other: float) -> range:
        return self._between(min(one, other), max(one, other), self.corner[1], self.image.height)

    def _columns(self, left: float, right: float) -> range:
        return self._between(left, right, self.corner[0], self.image.width)

    def _between(self, low: float, high: float, origin: int, count: int) -> range:
        """The samples whose middles lie there."""
        first, stop = (math.ceil((each - origin) * self._scale - 0.5) for each in (low, high))
        return range(max(first, 0), min(stop, count))

    def _y(self, row: int) -> float:
        return self.corner[1] + (row + 0.5) / self._scale

    def _set(self, columns: range, rows: range, value: int) -> None:
        if columns and rows:
            self._draw.rectangle((columns[0], rows[0], columns[-1], rows[-1]), value)
