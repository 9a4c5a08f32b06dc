"""The nodes of a graph, and the instances that run a graph or a script."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.places import margin, place
from scriptdbg_editor.terminal.render.page import Lines, Page, render
from scriptdbg_editor.terminal.text import Line, clipped, columns, line, styled, titles, width
from scriptdbg_editor.text import short

_WIRES_NAMED = 4
_ONLY_OUTPUT = "result"


@render.register
def _instances(report: reports.Instances, page: Page) -> Lines:
    if not report.instances:
        yield styled(f"No node of the scene runs {short(report.path)}.", "dim")
        return
    has_last = any(each.last for each in report.instances)
    rows = [titles("Node", "", "Last" * has_last, "Variables")]
    for each in report.instances:
        values = ", ".join(f"{it.name} = {it.value}" for it in each.variables)
        last = place(each.last, base=True) if each.last else []
        rows.append([styled(each.path), styled(f"#{each.id}", "dim"), last, styled(values)])
    yield from (clipped(row, page.width) for row in columns(rows))
    if report.omitted:
        yield styled(f"… {report.omitted} more", "dim")


def node_rows(nodes: Sequence[reports.GraphNode], page: Page) -> Lines:
    """Pins that do not fit beside their node go on below it, and none is cut."""
    heads = list(columns([_id(each), each.title] for each in nodes))
    indent = min(max(map(width, heads), default=0), page.width * 2 // 3)
    for node, row in zip(nodes, heads, strict=True):
        for pin in _pins(node):
            if width(row) > indent and width(row) + 2 + width(pin) > page.width:
                yield row
                row = []
            row = line(row, " " * max(indent - width(row), 0), "  ", pin)
        yield row


def _id(node: reports.GraphNode) -> Line:
    name = styled(f"#{node.anchor}", "bold cyan" if node.current else "cyan")
    return line(margin(node), " ", name)


def _pins(node: reports.GraphNode) -> Iterator[Line]:
    """The way in is left out, and so are the readers of a value, unless it is the point."""
    is_data = not any(pin.flow for pin in (*node.inputs, *node.outputs))
    for pin in node.inputs:
        if pin.value is not None:
            yield line(pin.name, styled(" = ", "dim"), styled(pin.value, "green"))
        elif not pin.flow:
            yield line(pin.name, styled(" ← ", "dim"), _ends(pin))
    for pin in node.outputs:
        if pin.wires and (pin.flow or is_data):
            yield line(pin.name, styled(" → ", "dim"), _ends(pin))
    if not node.reached:
        yield styled("(no event reaches it)", "yellow")


def _ends(pin: reports.Pin) -> Line:
    named = [
        f"#{end.anchor}" if pin.flow or end.pin == _ONLY_OUTPUT else f"#{end.anchor}.{end.pin}"
        for end in pin.wires[:_WIRES_NAMED]
    ]
    rest = len(pin.wires) - len(named)
    return line(styled(", ".join(named), "cyan"), styled(f" and {rest} more" * (rest > 0), "dim"))
