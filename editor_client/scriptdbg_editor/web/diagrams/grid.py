"""Finding the rectangles that are in an area, without looking at all the others."""

from __future__ import annotations

import itertools
from collections import defaultdict
from typing import NamedTuple

_CELL = 200


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: Area) -> bool:
        is_across = self.left < other.right and other.left < self.right
        return is_across and self.top < other.bottom and other.top < self.bottom

    def grown(self, margin: float) -> Area:
        left, top, right, bottom = self
        return Area(left - margin, top - margin, right + margin, bottom + margin)


class Grid:
    def __init__(self) -> None:
        self._cells: dict[tuple[int, int], list[Area]] = defaultdict(list)

    def add(self, area: Area) -> None:
        for cell in _cells_of(area):
            self._cells[cell].append(area)

    def within(self, area: Area) -> set[Area]:
        near = (each for cell in _cells_of(area) for each in self._cells.get(cell, ()))
        return set(filter(area.meets, near))


def cell_count(area: Area) -> int:
    """Roughly, and so what it costs to search."""
    return int((area.right - area.left + _CELL) * (area.bottom - area.top + _CELL)) // _CELL**2


def _cells_of(area: Area) -> itertools.product[tuple[int, int]]:
    left, top, right, bottom = (int(each // _CELL) for each in area)
    return itertools.product(range(left, right + 1), range(top, bottom + 1))
