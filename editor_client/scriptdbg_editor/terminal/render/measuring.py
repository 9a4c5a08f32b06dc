"""Debug events, and the graphs of their statistics."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import (
    Line,
    clipped,
    colour_style,
    columns,
    figure,
    line,
    styled,
    titles,
    width,
)

_ROWS = 8
_BARS = "▁▂▃▄▅▆▇█"
_MEAN, _RANGE = "●", "│"
_MARK_STYLES = {_MEAN: "cyan", _RANGE: "dim"}
_NARROWEST = 10


class _Column(NamedTuple):
    min: float
    mean: float
    max: float


@render.register
def _events(report: reports.DebugEvents, page: Page) -> Lines:
    if not report.events:
        yield styled("There is no debug event yet.", "dim")
        return
    top = report.events[0].name.count("/")
    rows: list[Sequence[str | Line]] = [titles("#", "Event", "Last", "Unit", "")]
    for each in report.events:
        depth = each.name.count("/") - top
        states = {"always on": each.always_on, "watched": each.watched, "logged": each.logged}
        rows.append(
            [
                str(each.id),
                "  " * depth + (each.name.rpartition("/")[2] if depth else each.name),
                figure(each.last),
                each.unit,
                styled(", ".join(state for state, holds in states.items() if holds), "dim"),
            ]
        )
    yield from columns(rows, right=(0, 2))


@render.register
def _listening(report: reports.Listening, page: Page) -> Lines:
    def named(*names: str) -> Line:
        marked = (each + " (not seen yet)" * (each in report.pending) for each in names)
        return styled(", ".join(marked), "cyan")

    if report.logged:
        yield line("Logging ", named(*report.logged), ".")
    if report.watched:
        yield line("Watching ", named(*report.watched), " for graphs.")
    for tie in report.ties:
        message = styled(tie.text, colour_style(tie.color))
        yield line(named(tie.event), " says ", styled(f"[{tie.channel}] ", "dim"), message)
    if not (report.logged or report.watched or report.ties):
        yield line("No event is logged, watched or tied.")


@render.register
def _value(report: reports.EventValue, page: Page) -> Lines:
    yield line(
        "" if report.thread is None else styled(f"[{report.thread}] ", "dim"),
        styled(report.name, "cyan"),
        f" {figure(report.value)} {report.unit}".rstrip(),
        styled(f" (frame {report.frame})", "dim") if report.frame else "",
    )


@render.register
def _graphs(report: reports.Graphs, page: Page) -> Lines:
    """One event gets a plot. Several get a row each, so that they can be compared."""
    rows = [each for series in report.series for each in (series, *series.children)]
    if len(report.series) == 1 and (rows[0].overall.count or len(rows) == 1):
        yield from (clipped(each, page.width) for each in _plot(rows.pop(0), report.span, page))
    if rows:
        yield from _table(rows, report.span, page)


def _plot(series: reports.Series, span: str, page: Page) -> Lines:
    overall, name = series.overall, styled(series.name, "bold")
    if overall.min is None or overall.max is None:
        yield line(name, f" has no values in the last {span}.")
        return
    yield line(name, styled(f" in {series.unit}" * bool(series.unit) + f", last {span}", "dim"))
    low, high = overall.min, overall.max
    height = _ROWS if high > low else 1
    labels = {0: figure(low), height - 1: figure(high)}
    margin = max(map(len, labels.values()))
    drawn = _columns(series.points, page.width - margin - 3)
    for row in reversed(range(height)):
        marks = (_mark(each, row, low, high, height) for each in drawn)
        runs = groupby("".join(marks).rstrip())
        axis = f"{labels.get(row, ''):>{margin}} {'┤' if row in labels else '│'}"
        yield line(
            styled(axis, "dim"),
            *(styled("".join(run), _MARK_STYLES.get(mark, "")) for mark, run in runs),
        )
    yield styled(f"{'':{margin}} └{f' 1 {span} ago ':─<{max(len(drawn) - 4, 0)}} now", "dim")
    yield line(
        *(styled("min ", "dim"), figure(low)),
        *(styled(f"  {_MEAN} mean ", "dim"), styled(figure(overall.mean), "cyan")),
        *(styled("  max ", "dim"), figure(high)),
        *(styled("  count ", "dim"), str(overall.count)),
        *(styled("  sum ", "dim"), figure(overall.sum)),
    )


def _mark(column: _Column | None, row: int, low: float, high: float, height: int) -> str:
    if column is None:
        return " "
    bottom, middle, top = (_level(each, low, high, height) for each in column)
    return _MEAN if row == middle else _RANGE if bottom <= row <= top else " "


def _table(rows: Sequence[reports.Series], span: str, page: Page) -> Lines:
    cells: list[list[str | Line]] = [[*titles("Event", "Count", "Min", "Mean", "Max", "Unit")]]
    for each in rows:
        overall = each.overall
        figures = map(figure, (overall.min, overall.mean, overall.max))
        cells.append([each.name, str(overall.count), *figures, each.unit])
    room = page.width - max(map(width, columns(cells))) - 3
    if room >= _NARROWEST:
        cells[0].append(clipped(styled(f"Mean, last {span}", "dim"), room))
        for row, each in zip(cells[1:], rows, strict=True):
            row.append(styled(_bars(_columns(each.points, room)), "cyan"))
    yield from columns(cells, right=(1, 2, 3, 4))


def _bars(drawn: Sequence[_Column | None]) -> str:
    means = [each.mean for each in drawn if each]
    low, high = min(means, default=0), max(means, default=0)
    bars = (_BARS[_level(each.mean, low, high, len(_BARS))] if each else " " for each in drawn)
    return "".join(bars).rstrip()


def _level(value: float, low: float, high: float, levels: int) -> int:
    """Halves cannot overflow. A mean may still lie outside the range, if its sum did."""
    if high / 2 <= low / 2 or math.isnan(value):
        return 0
    share = (value / 2 - low / 2) / (high / 2 - low / 2)
    return round(min(max(share, 0), 1) * (levels - 1))


def _columns(points: Sequence[reports.Figures], room: int) -> list[_Column | None]:
    """Where there are too many for the room, neighbours share one."""
    size = max(math.ceil(len(points) / max(room, _NARROWEST)), 1)
    return [_merged(points[first : first + size]) for first in range(0, len(points), size)]


def _merged(points: Sequence[reports.Figures]) -> _Column | None:
    if not (count := sum(each.count for each in points)):
        return None
    return _Column(
        min(each.min for each in points if each.min is not None),
        sum(each.sum for each in points) / count,
        max(each.max for each in points if each.max is not None),
    )
