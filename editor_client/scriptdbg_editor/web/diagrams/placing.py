"""Where each box goes: where the file says if it says, and never on another."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Sequence

from scriptdbg_editor.web.diagrams.grid import Area, Grid
from scriptdbg_editor.web.diagrams.layering import BAND_GAP, layered
from scriptdbg_editor.web.diagrams.shapes import Point, Shape

_STRETCHES = (1, 1.25, 1.5, 2)
"""The tool that placed the boxes may draw them smaller than we do."""
_FARTHEST = 1e6
_CLEARANCE = 8


class _Floor:
    """The boxes that have places."""

    def __init__(self) -> None:
        self.places: dict[Shape, Point] = {}
        self._grid = Grid()
        self._piles: dict[Point, float] = {}
        """Where the last that wanted each point went, so that a heap is not searched again."""

    def obstacles(self, shape: Shape, at: Point) -> set[Area]:
        return self._grid.within(shape.area(at).grown(_CLEARANCE))

    def put(self, shape: Shape, wanted: Point) -> None:
        """There, or in the first room below."""
        at = Point(wanted.x, self._piles.get(wanted, wanted.y))
        while others := self.obstacles(shape, at):
            at = Point(at.x, max(each.bottom for each in others) + 2 * _CLEARANCE)
        self.places[shape], self._piles[wanted] = at, at.y
        self._grid.add(shape.area(at))


def place(shapes: Sequence[Shape]) -> dict[Shape, Point]:
    """The top left corner of each."""
    given = {each: at for each in shapes if (at := _position_of(each))}
    if not given:
        return layered(shapes)
    floor = _spread(given)
    if len(given) < len(shapes):
        planned = layered(shapes)
        _grow(floor, planned)
        _add_below(floor, {each: at for each, at in planned.items() if each not in floor.places})
    return floor.places


def _position_of(shape: Shape) -> Point | None:
    x, y = shape.box.x, shape.box.y
    if x is None or y is None or not (abs(x) <= _FARTHEST and abs(y) <= _FARTHEST):
        return None
    return Point(round(x), round(y))


def _spread(given: dict[Shape, Point]) -> _Floor:
    """Stretching keeps the arrangement. If it does not part the boxes, some move down."""
    for stretch in _STRETCHES:
        floor = _Floor()
        for shape, (x, y) in given.items():
            if floor.obstacles(shape, at := Point(round(x * stretch), round(y * stretch))):
                break
            floor.put(shape, at)
        else:
            return floor
    floor = _Floor()
    for shape, at in sorted(given.items(), key=lambda item: item[1].y):
        floor.put(shape, at)
    return floor


def _grow(floor: _Floor, planned: dict[Shape, Point]) -> None:
    """Put each box that is wired to a placed one as the plan has it, seen from the nearest such."""
    nearest: list[tuple[float, int, Shape, Shape]] = []
    turns = itertools.count()

    def offer_neighbours(shape: Shape) -> None:
        for link in (*shape.incoming, *shape.outgoing):
            other = link.source if link.target is shape else link.target
            distance = math.dist(planned[shape], planned[other])
            heapq.heappush(nearest, (distance, next(turns), shape, other))

    for shape in floor.places:
        offer_neighbours(shape)
    while nearest:
        *_, known, shape = heapq.heappop(nearest)
        if shape not in floor.places:
            (x, y), start, end = floor.places[known], planned[known], planned[shape]
            floor.put(shape, Point(x + end.x - start.x, y + end.y - start.y))
            offer_neighbours(shape)


def _add_below(floor: _Floor, rest: dict[Shape, Point]) -> None:
    """Keep their plan, less the gaps that the others have left in it."""
    left = min(at.x for at in floor.places.values())
    bottom = max(at.y + each.height for each, at in floor.places.items())
    shift = math.inf
    for shape, (x, y) in sorted(rest.items(), key=lambda item: item[1].y):
        shift = min(shift, bottom + BAND_GAP - y)
        floor.places[shape] = Point(left + x, y + shift)
        bottom = max(bottom, y + shift + shape.height)
