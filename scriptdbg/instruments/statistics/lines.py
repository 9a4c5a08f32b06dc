"""A series as lines in a box, for a game that draws its own graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from scriptdbg.instruments.statistics.series import Point


def no_lines() -> dict[str, Any]:
    return {"min": [], "mean": [], "max": [], "bottom": 0.0, "top": 1.0}


def lines_of(points: Sequence[Point], width: float, height: float) -> dict[str, Any]:
    """Now is at the right, y goes downwards, and 0 is always within the box."""
    lines = no_lines()
    filled = [(at, point) for at, point in enumerate(points) if point[0]]
    bottom = min([0.0, *(point[2] for _, point in filled)])
    top = max([0.0, *(point[3] for _, point in filled)])
    if top == bottom:
        top = 1.0
    scale = max(top, -bottom)  # The box's whole range may be too much for a float.
    extent = top / scale - bottom / scale
    for at, (count, total, low, high) in filled:
        x = width * (at / (len(points) - 1))
        mean = min(max(total / count, low), high)
        for key, value in ("min", low), ("mean", mean), ("max", high):
            lines[key].append((x, height * ((top / scale - value / scale) / extent)))
    return lines | {"bottom": bottom, "top": top}
