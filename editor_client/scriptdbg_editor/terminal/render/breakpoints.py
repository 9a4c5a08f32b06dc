"""Breakpoints, watchpoints and settings."""

from __future__ import annotations

from collections.abc import Iterable

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import Line, columns, line, styled, wrapped
from scriptdbg_editor.text import short, spot

_ACCESSES = {"access": "read or write"}


@render.register
def _breakpoints(report: reports.Breakpoints, page: Page) -> Lines:
    if not (report.breakpoints or report.watchpoints):
        yield styled("No breakpoints.", "dim")
    yield from _table([*report.breakpoints, *report.watchpoints], page)


@render.register
def _watchpoints(report: reports.Watchpoints, page: Page) -> Lines:
    if not report.watchpoints:
        yield styled("No watchpoints.", "dim")
    yield from _table(report.watchpoints, page)


@render.register
def _settings(report: reports.Settings, page: Page) -> Lines:
    settings = {
        "mode": report.mode,
        "skip": "on" if report.skip_breakpoints else "off",
        "errors": "on" if report.stop_on_errors else "off",
        "frozen": ", ".join(map(str, report.frozen)) or "none",
    }
    if page.has_python:
        settings["catch"] = " ".join([report.catch, *report.catch_types])
        settings["libraries"] = "on" if report.step_into_libraries else "off"
    parts = [line(styled(f"{name} ", "dim"), value) for name, value in settings.items()]
    yield from columns([parts])


def _table(points: Iterable[reports.Breakpoint | reports.Watchpoint], page: Page) -> Lines:
    ordered = sorted(points, key=lambda each: each.id)
    for each, row in zip(ordered, columns(map(_row, ordered)), strict=True):
        yield row
        if isinstance(each, reports.Watchpoint) and each.message:  # It may be a long one.
            yield from wrapped(line("  "), each.message, "dim", page.width)


def _row(point: reports.Breakpoint | reports.Watchpoint) -> list[str | Line]:
    if isinstance(point, reports.Watchpoint):
        kind, what, details = "Watchpoint", styled(point.target, "cyan"), _watchpoint_details(point)
    else:
        kind = "Breakpoint" if point.log is None else "Log point"
        what, details = _breakpoint_place(point), _breakpoint_details(point)
    return [
        styled(f"{kind} {point.id}", "bold"),
        what,
        "" if point.state == "enabled" else styled(point.state, "yellow"),
        ", ".join(template.format(value) for template, value in details.items() if value),
    ]


def _breakpoint_place(breakpoint: reports.Breakpoint) -> Line:
    path = breakpoint.path
    place = spot(short(path), breakpoint.line, breakpoint.anchor) if path else None
    return styled(" at ".join(filter(None, [breakpoint.function, place])), "cyan")


def _breakpoint_details(breakpoint: reports.Breakpoint) -> dict[str, object]:
    return {
        "temporary": breakpoint.temporary,
        "thread {}": breakpoint.thread,
        "node #{}": breakpoint.node,
        "if {}": breakpoint.condition,
        "on hit {}": breakpoint.hit_condition,
        'log "{}"': breakpoint.log,
        "1 hit" if breakpoint.hits == 1 else "{} hits": breakpoint.hits,
        "{}": breakpoint.message,
    }


def _watchpoint_details(watchpoint: reports.Watchpoint) -> dict[str, object]:
    return {
        "on {}": _ACCESSES.get(watchpoint.on, watchpoint.on),
        "log only": watchpoint.logs,
        "if {}": watchpoint.condition,
        "on hit {}": watchpoint.hit_condition,
        "1 hit" if watchpoint.hits == 1 else "{} hits": watchpoint.hits,
    }
