"""Listing source: the lines of a script, or the nodes of a graph."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Sequence

from scriptdbg_editor.features.diagrams import diagram_of
from scriptdbg_editor.terminal import describe, reports
from scriptdbg_editor.terminal.commands import arguments, places
from scriptdbg_editor.terminal.commands.places import Place
from scriptdbg_editor.terminal.graph_outline import GraphOutline
from scriptdbg_editor.terminal.outline import outline
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError
from scriptdbg_editor.text import short, split_lines
from scriptdbg_protocol import requests

_LISTED = 10


async def list_from(shell: Shell, text: str) -> reports.Source:
    current = await shell.selected_frame()
    if shell.view.listed and text in ("", "-"):
        path, shown = shell.view.listed
        first = shown.start - _LISTED if text else shown.stop
        return await _page(shell, path, range(first, first + _LISTED), current)
    place, last = await _asked_for(shell, text, current)
    graph = await shell.inspector.graph(place.path, afresh=True, sure=place.anchor is not None)
    if graph is None or not graph.boxes:
        if place.anchor is not None and place.line is None:
            await diagram_of(
                shell.session, place.path, shell.inspector.describer
            )  # It raises the cause.
            raise CommandError(f"{short(place.path)} has no nodes")
        first = place.line or 1
        lines = _centred(first) if last is None else range(first, last + 1)
        return await _lines(shell, place.path, lines, current)
    if last is not None:
        span = range(graph.boxes[_node_at(graph, place)].line, last + 1)
        return _nodes(
            shell, graph, [it for it in graph.order if graph.boxes[it].line in span], current
        )
    middle = graph.order.index(_node_at(graph, place)) + 1
    return await _page(shell, graph.path, _centred(middle), current)


async def list_function(shell: Shell, current: reports.Frame) -> reports.Source:
    if current.anchor is not None and (graph := await shell.inspector.graph_at(current)):
        return _nodes(shell, graph, graph.of_event(current.function, current.anchor), current)
    lines = range(1, sys.maxsize)
    for each in outline((await shell.session.source(current.path)).text):
        if each.first <= current.line <= each.last and current.function != "<module>":
            lines = range(each.first, each.last + 1)
    return await _lines(shell, current.path, lines, current)


async def _asked_for(
    shell: Shell, text: str, current: reports.Frame | None
) -> tuple[Place, int | None]:
    """And the last line, if one is given."""
    if text in ("", "-", "."):
        if current is None:
            return Place(await places.current_path(shell)), None
        return Place(current.path, current.line, current.anchor), None
    start, comma, end = (part.strip() for part in text.rpartition(","))
    if not (comma and arguments.is_number(end)):
        start, end = text, ""
    return await places.place(shell, start) or await _find(shell, start), int(end) if end else None


async def _find(shell: Shell, name: str) -> Place:
    """Where a function or class is declared, or else the top of the file of that name."""
    file, _, function = name.rpartition(":")
    if not arguments.is_function(function):
        return Place(await places.path(shell, name))
    if file:
        paths = [await places.path(shell, file)]
    else:
        loaded = (await shell.ask(requests.GetSources())).paths
        paths = [await places.current_path(shell), *loaded]
    for path in paths:
        if graph := await shell.inspector.graph(path):
            if event := graph.methods.get(function):
                return Place(path, anchor=event)
            continue
        for each in outline((await shell.session.source(path)).text):
            if each.is_named(function):
                return Place(path, each.first)
    raise CommandError(f"no loaded script has a function named {name!r}")


def _node_at(graph: GraphOutline, place: Place) -> str:
    if place.anchor in graph.boxes:
        return place.anchor
    if place.line is not None:
        return graph.at_line(place.line)
    if place.anchor is None:
        return graph.order[0]
    close = difflib.get_close_matches(place.anchor, graph.boxes, n=1)
    hint = f"; did you mean #{close[0]}?" if close else ""
    raise CommandError(f"{short(graph.path)} has no node #{place.anchor}{hint}")


def _centred(middle: int) -> range:
    first = max(1, middle - _LISTED // 2)
    return range(first, first + _LISTED)


async def _page(
    shell: Shell, path: str, wanted: range, current: reports.Frame | None
) -> reports.Source:
    """In a graph, `wanted` counts nodes from 1, in the order of its outline."""
    if (graph := shell.inspector.graphs.get(path)) is None or not graph.boxes:
        return await _lines(shell, path, wanted, current)
    return _nodes(
        shell, graph, graph.order[max(wanted.start - 1, 0) : max(wanted.stop - 1, 0)], current
    )


def _nodes(
    shell: Shell, graph: GraphOutline, anchors: Sequence[str], current: reports.Frame | None
) -> reports.Source:
    if not anchors:
        raise CommandError(f"there is nothing more to list: the graph has {len(graph.boxes)} nodes")
    first, last = (graph.order.index(each) + 1 for each in (anchors[0], anchors[-1]))
    shell.view.listed = graph.path, range(first, last + 1)
    nodes = describe.graph_nodes(shell.model, graph, anchors, current)
    return reports.Source(path=graph.path, source=(), nodes=nodes)


async def _lines(
    shell: Shell, path: str, wanted: range, current: reports.Frame | None
) -> reports.Source:
    source = await shell.session.source(path)
    shown = describe.source_lines(shell.model, source.path, source.text, wanted, current)
    if not shown:
        length = len(split_lines(source.text))
        raise CommandError(f"there is nothing more to list: the file has lines 1 to {length}")
    shell.view.listed = source.path, range(shown[0].line, shown[-1].line + 1)
    return reports.Source(path=source.path, source=shown)
