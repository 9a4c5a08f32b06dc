"""A series, in the form that a page draws."""

from __future__ import annotations

import math

from scriptdbg_editor.text import safe
from scriptdbg_editor.web.panel import Json
from scriptdbg_protocol.measuring import Point, Series


def plot_of(series: Series) -> Json:
    """Each point, and all of them as one, is `[min, mean, max, count]`, or None for a gap."""
    points = series.unpacked()
    figures = [*map(_figures, points)]
    filled = [point for point, each in zip(points, figures, strict=True) if each]
    return {
        "unit": safe(series.unit),
        "step": finite(series.step),
        "points": figures,
        "overall": _figures(_joined(filled)) if filled else None,
    }


def finite(value: float | None) -> float | None:
    """JSON has no other numbers."""
    return value if value is not None and math.isfinite(value) else None


def _joined(points: list[Point]) -> Point:
    counts, sums, lows, highs = zip(*points, strict=True)
    return Point(sum(counts), sum(sums), min(lows), max(highs))


def _figures(point: Point) -> list[float] | None:
    if not (point.samples and math.isfinite(point.min) and math.isfinite(point.max)):
        return None
    mean = (
        point.mean if math.isfinite(point.sum) else point.min / 2 + point.max / 2
    )  # It overflowed.
    return [point.min, mean, point.max, point.samples]
