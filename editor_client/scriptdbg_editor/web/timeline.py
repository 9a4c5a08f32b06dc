"""The part of the trace's timeline that a page can see, at the detail that it can show."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from scriptdbg_editor.text import safe
from scriptdbg_editor.trace.entries import Span
from scriptdbg_editor.trace.lanes import Lane
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_editor.web.panel import Json
from scriptdbg_protocol.structs import StackFrame

FOLDED_ROWS = 8
"""A deep recursion must not push the other threads out of sight."""

_LEAST_PIXELS = 3
_MOST_PIXELS = 4000
_MOST_ROWS = 120
_MOST_CELLS = 30_000
_LONGEST_NAME = 120


class Window(NamedTuple):
    start: int
    end: int
    pixels: int
    rows: range


def draw(
    store: TraceStore,
    window: Window,
    unfolded: Collection[int],
    spot: Callable[[StackFrame], Json | None],
) -> Json:
    """Lanes are stacked, and `top` and `height` count rows. Spans name their places by index."""
    rows, top = window.rows[:_MOST_ROWS], 0
    lanes: list[Json] = []
    places: dict[StackFrame, int] = {}
    for lane in store.lanes():
        depth = max(lane.depth(), 1)
        height = depth if lane.thread in unfolded else min(depth, FOLDED_ROWS)
        seen = range(max(rows.start - top, 0), min(rows.stop - top, height))
        if seen:
            spans = lane.spans(window.start, window.end, _resolution(lane, window), store.end)
            lanes.append(
                {
                    "thread": lane.thread,
                    "name": safe(lane.name),
                    "top": top,
                    "height": height,
                    "deeper": depth - height if depth > FOLDED_ROWS else None,
                    "spans": [_span(each, places) for each in spans if each.depth in seen],
                }
            )
        top += height
    return {"height": top, "lanes": lanes, "places": [spot(each) for each in places]}


def _resolution(lane: Lane, window: Window) -> int:
    """A lane gives all its rows, so a very deep one is drawn more coarsely."""
    cells = min(window.pixels, _MOST_PIXELS) // _LEAST_PIXELS
    return (window.end - window.start) // max(min(cells, _MOST_CELLS // max(lane.depth(), 1)), 1)


def _span(span: Span, places: dict[StackFrame, int]) -> list[object]:
    place = places.setdefault(span.where, len(places)) if span.where else None
    edge = "open" if span.is_open else "partial" if span.is_partial else ""
    name = safe(span.name[:_LONGEST_NAME])
    return [span.depth, span.start, span.end, span.kind, name, span.count, place, edge]
