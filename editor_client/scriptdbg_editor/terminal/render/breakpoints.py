"""Breakpoints and settings."""

from __future__ import annotations

from collections.abc import Iterator

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import (
    Line,
    columns,
    line,
    styled,
)
from scriptdbg_editor.text import short


@render.register
def _breakpoints(report: reports.Breakpoints, page: Page) -> Lines:
    if not report.breakpoints:
        yield styled("No breakpoints.", "dim")
    yield from columns(
        [
            styled(f"{'Breakpoint' if each.log is None else 'Log point'} {each.id}", "bold"),
            _breakpoint_place(each),
            "" if each.state == "enabled" else styled(each.state, "yellow"),
            ", ".join(_breakpoint_details(each)),
        ]
        for each in report.breakpoints
    )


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


def _breakpoint_place(breakpoint: reports.Breakpoint) -> Line:
    place = f"{short(breakpoint.path)}:{breakpoint.line}" if breakpoint.path else None
    return styled(" at ".join(filter(None, [breakpoint.function, place])), "cyan")


def _breakpoint_details(breakpoint: reports.Breakpoint) -> Iterator[str]:
    details = {
        "temporary": breakpoint.temporary,
        "thread {}": breakpoint.thread,
        "node #{}": breakpoint.node,
        "if {}": breakpoint.condition,
        "on hit {}": breakpoint.hit_condition,
        'log "{}"': breakpoint.log,
        "1 hit" if breakpoint.hits == 1 else "{} hits": breakpoint.hits,
        "{}": breakpoint.message,
    }
    return (template.format(value) for template, value in details.items() if value)
