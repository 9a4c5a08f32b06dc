"""Where a piece of the VM's code is. What code calls a line is, in a graph, only a position."""

from __future__ import annotations

from scriptdbg.core.language import Location
from scriptdbg_vm.bytecode.code import Code, Local

NAME = "gdscript"
GRAPH = "graph"


def location(code: Code, position: int) -> Location:
    script = code.script
    line, node = script.locate(position)
    language = GRAPH if script.is_graph else NAME
    return Location(code.qualified_name, str(script.path), line, language, anchor=node)


def location_at(code: Code, pc: int) -> Location:
    return location(code, code.lines[max(pc, 0)])


def is_pin(code: Code, local: Local) -> bool:
    """A node declares it, by being there. An event's own variables lie further inside the event."""
    source = code.script.source
    node = source.locate(local.line)[1]
    return node is not None and source.nodes[node].position == local.line
