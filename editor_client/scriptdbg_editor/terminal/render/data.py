"""Values, the scene and the world."""

from __future__ import annotations

import os
from collections.abc import Iterator

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import saved
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import (
    Line,
    clipped,
    columns,
    line,
    styled,
    width,
)


@render.register
def _variables(report: reports.Variables, page: Page) -> Lines:
    if not report.total:
        yield styled(f"No {report.scope}s.", "dim")
    yield from (variable_row(each, "", page.width) for each in report.variables)
    yield from _rest(report.total - report.start - len(report.variables), "")
    if report.live:
        yield styled("The thread is in native code, so these may change.", "yellow")


@render.register
def _value(report: reports.Value, page: Page) -> Lines:
    value = report.value
    if report.start == 0:
        yield variable_row(value, "", page.width if report.children else None)
    yield from (variable_row(each, "  ", page.width) for each in report.children)
    yield from _rest(report.total - report.start - len(report.children), "  ")


@render.register
def _scene(report: reports.Scene, page: Page) -> Lines:
    yield from columns(_branch(report.root, "", ""))


@render.register
def _properties(report: reports.Properties, page: Page) -> Lines:
    yield line(styled(report.node_type, "bold"), styled(f" #{report.id}", "dim"))
    yield from (variable_row(each, "  ", page.width) for each in report.properties)


@render.register
def _world(report: reports.World, page: Page) -> Lines:
    at = "" if report.frame is None else f" at frame {report.frame}"
    yield line(f"The world is frozen{at}." if report.frozen else "The world is thawed.")


@render.register
def _picture(report: reports.Picture, page: Page) -> Lines:
    size = styled(f" ({report.width} by {report.height})", "dim")
    yield line(f"Saved frame {report.frame} to ", saved(report.path), size)
    if report.omitted:
        yield styled(f"{report.omitted} shapes are missing: the program draws too many.", "yellow")


def variable_row(variable: reports.Variable, indent: str, room: int | None) -> Line:
    """Where the value is cut, by the target or to fit the room, its true size is given too."""

    def with_type(kind: str) -> Line:
        name = styled(variable.name, "bold")
        return line(indent, name, styled(f": {kind}", "dim"), " = ", variable.value)

    row = with_type(variable.type)
    is_cut = variable.value.endswith("…") or (room is not None and width(row) > room)
    if is_cut and variable.size:
        row = with_type(f"{variable.type} ({variable.size})")
    return row if room is None else clipped(row, room)


def _rest(count: int, indent: str) -> Lines:
    if count > 0:
        yield styled(f"{indent}… {count} more; `more` shows the next page", "dim")


def _branch(node: reports.Node, lead: str, trunk: str) -> Iterator[list[str | Line]]:
    script = styled(os.path.basename(node.script), "cyan") if node.script else ""
    yield [line(styled(lead, "dim"), node.name), node.type, styled(f"#{node.id}", "dim"), script]
    for index, child in enumerate(node.children, 1):
        last = index == len(node.children) and not node.omitted
        twig, below = ("└─ ", "   ") if last else ("├─ ", "│  ")
        yield from _branch(child, trunk + twig, trunk + below)
    if node.omitted:
        yield [styled(f"{trunk}└─ … {node.omitted} more", "dim"), "", "", ""]
