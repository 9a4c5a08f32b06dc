"""Files, and the lines and nodes in them, as the user writes them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from scriptdbg_editor.connection.stale_builds import remote_path
from scriptdbg_editor.terminal.commands.arguments import is_number, number
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.table import CommandError, UsageError
from scriptdbg_editor.text import short, split_anchor
from scriptdbg_protocol import requests
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX


class Place(NamedTuple):
    """A line or a node, as requests name them."""

    path: str
    line: int | None = None
    anchor: str | None = None


async def path(shell: Shell, text: str) -> str:
    """The target cannot know the user's folder. Any other spelling is its to resolve."""
    if not os.path.isfile(expanded := os.path.expanduser(text)):
        return text
    ours = Path(os.path.abspath(expanded))
    if not shell.is_remote or not ours.is_relative_to(Path.cwd()):
        return str(ours)
    root = (await shell.ask(requests.GetSources(own=True))).root
    if root and remote_path(str(ours.resolve())).is_relative_to(root):
        return str(ours)
    return ours.relative_to(Path.cwd()).as_posix()  # Our folder stands for its project.


async def current_path(shell: Shell) -> str:
    """The file that a bare line number is in: the last one listed, or stopped in, or the first."""
    if shell.view.listed:
        return shell.view.listed[0]
    if frame := await shell.selected_frame():
        return frame.path
    if paths := (await shell.ask(requests.GetSources())).paths:
        return paths[0]
    raise CommandError("no script is loaded yet; give FILE:LINE")


async def graphs_in_sight(shell: Shell) -> list[str]:
    """The one last listed, or the nearest in the stack, or else all that are loaded."""
    view = shell.view
    if view.listed and view.listed[0] in shell.inspector.graphs:
        return [view.listed[0]]
    stack = await shell.inspector.stack(view.thread) if view.thread else ()
    for frame in (*stack[view.frame :], *stack[: view.frame][::-1]):
        if frame.anchor is not None:
            return [frame.path]
    return await _loaded_graphs(shell)


async def _loaded_graphs(shell: Shell) -> list[str]:
    loaded = (await shell.ask(requests.GetSources())).paths
    return [each for each in loaded if each.endswith(GRAPH_SUFFIX)]


async def place(shell: Shell, text: str) -> Place | None:
    """Read `FILE:LINE`, `LINE`, `FILE#ID` or `#ID`. Gives None for anything else."""
    if not os.path.isfile(text) and (node := split_anchor(text)):
        file, anchor = node
        if not anchor:
            raise UsageError("the node's id is missing after `#`")
        graph = await (path(shell, file) if file else _graph_with(shell, anchor))
        return Place(graph, anchor=anchor)
    file, _, line = text.rpartition(":")
    if not is_number(line):
        return None
    source = await (path(shell, file) if file else current_path(shell))
    return Place(source, number(line, "the line"))


async def _graph_with(shell: Shell, anchor: str) -> str:
    """The graph in sight, unless it lacks that node and just one other has it."""
    in_sight = await graphs_in_sight(shell)
    found = await _having(shell, in_sight, anchor)
    found = found or await _having(shell, await _loaded_graphs(shell), anchor)
    if len(found) == 1:
        return found[0]
    if not found and len(in_sight) == 1:
        return in_sight[0]  # It may gain the node when it is loaded again.
    if found:
        raise CommandError(f"#{anchor} is in {' and '.join(map(short, found))}; give FILE#{anchor}")
    raise CommandError(f"no loaded graph has a node #{anchor}; for another, give FILE#{anchor}")


async def _having(shell: Shell, paths: list[str], anchor: str) -> list[str]:
    graphs = [await shell.inspector.graph(each, afresh=True) for each in paths]
    return [each.path for each in graphs if each and anchor in each.boxes]
