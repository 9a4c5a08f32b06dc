"""The way of each wire. One that passed behind a box would seem to end at that box's pins.

So a wire with a box in its way turns onto a level *lane* that is free, and off it at its end.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scriptdbg_editor.web.diagrams.grid import Area, Grid, cell_count
from scriptdbg_editor.web.diagrams.shapes import Link, Point, Shape, pin_height

_CLEARANCE = 7
_LEAST_TURN, _MOST_TURN = 20, 90
_DETOUR = 240
"""How far above or below its ends a lane may be."""
_LANES_TRIED = 6
_BLOCKED_TURN_COST = 300
_LONGEST = 4000
"""A wire that is longer than this, across or down, is not worth the search."""
_BUDGET = 150_000
"""How many cells and obstacles are looked at in all. The shortest wires come first."""


class Route(NamedTuple):
    lane: float
    start: float
    end: float
    """Where it joins the lane, and where it leaves it."""


def routes(places: Mapping[Shape, Point]) -> dict[Link, Route]:
    """Of those that cannot go straight to their pins."""
    boxes, lanes, found, budget = Grid(), Grid(), {}, _BUDGET
    for shape, at in places.items():
        boxes.add(shape.area(at))
    ends = {link: _ends_of(link, places) for shape in places for link in shape.outgoing}
    for link, (start, end) in sorted(ends.items(), key=lambda item: math.dist(*item[1])):
        (left, right), (top, bottom) = sorted((start.x, end.x)), sorted((start.y, end.y))
        if budget < 0 or max(right - left, bottom - top) > _LONGEST:
            break
        direct = Area(left, top - _CLEARANCE, right, bottom + _CLEARANCE)
        if start.x <= end.x and not boxes.within(direct):
            continue
        near = direct._replace(top=top - _DETOUR, bottom=bottom + _DETOUR)
        solid, taken = boxes.within(near), lanes.within(near)
        budget -= len(solid) + len(taken) + cell_count(near)
        free = [
            each for each in _free_lanes(solid | taken, start, end) if near.top < each < near.bottom
        ]
        options = [_by_lane(each, start, end, solid) for each in free[:_LANES_TRIED]]
        if options:
            found[link] = route = min(options)[1]
            lanes.add(Area(left, route.lane - 0.5, right, route.lane + 0.5))
    return found


def _ends_of(link: Link, places: Mapping[Shape, Point]) -> tuple[Point, Point]:
    source, target = places[link.source], places[link.target]
    return (
        Point(source.x + link.source.width, source.y + pin_height(link.output)),
        Point(target.x, target.y + pin_height(link.input)),
    )


def _free_lanes(obstacles: Iterable[Area], start: Point, end: Point) -> list[float]:
    """In each gap, the height that is nearest to each end. The shortest ways come first."""
    nearest = {min(max(y, low), high) for low, high in _gaps(obstacles) for y in (end.y, start.y)}
    return sorted(nearest, key=lambda y: (_length(y, start, end), abs(y - end.y)))


def _gaps(obstacles: Iterable[Area]) -> Iterator[tuple[float, float]]:
    low = -math.inf
    for each in sorted(obstacles, key=lambda area: area.top):
        if low <= (high := each.top - _CLEARANCE):
            yield low, high
        low = max(low, each.bottom + _CLEARANCE)
    yield low, math.inf


def _length(lane: float, start: Point, end: Point) -> float:
    """A second turn counts for something, and a lane at the far end's height is easiest to read."""
    turns = (lane != start.y) * 20 + (lane != end.y) * 30
    return abs(lane - start.y) + abs(lane - end.y) + turns


def _by_lane(lane: float, start: Point, end: Point, solid: set[Area]) -> tuple[float, Route]:
    """Its cost, and the route. Each turn is as wide as the boxes beside it allow."""
    cost = _length(lane, start, end)
    if end.x < start.x:
        return cost, Route(lane, start.x, end.x)

    def beside(y: float) -> list[Area]:
        return [each for each in solid if each.top < max(y, lane) and min(y, lane) < each.bottom]

    widest = min((end.x - start.x) / 2, _MOST_TURN)
    first = min([widest, *(each.left - start.x for each in beside(start.y))])
    last = min([widest, *(end.x - each.right for each in beside(end.y))])
    least = min(_LEAST_TURN, widest)
    cost += _BLOCKED_TURN_COST * ((first < least) + (last < least))
    return cost, Route(lane, start.x + max(first, least), end.x - max(last, least))
