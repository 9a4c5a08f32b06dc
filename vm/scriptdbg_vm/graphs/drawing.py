"""What a graph looks like, told from its text alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.graphs.model import Literal, Node, Output
from scriptdbg_vm.graphs.node_types import Role
from scriptdbg_vm.graphs.reading import read_graph
from scriptdbg_vm.graphs.routes import data_sources, walk
from scriptdbg_vm.graphs.wording import shown
from scriptdbg_vm.syntax.source import CompileError, Source

_WAY_IN = "in"  # A keyword, so no other input has this name.


class Pin(NamedTuple):
    name: str
    is_flow: bool
    value: str | None = None
    """What an input with no wire holds."""


class Box(NamedTuple):
    anchor: str
    """The node's id."""
    kind: str
    title: str
    line: int
    inputs: tuple[Pin, ...]
    outputs: tuple[Pin, ...]
    position: tuple[float, float] | None
    can_stop: bool
    """Whether an event reaches it, or reaches a node that reads it."""


class Wire(NamedTuple):
    source: str
    output: str
    target: str
    input: str


class Drawing(NamedTuple):
    boxes: tuple[Box, ...]
    wires: tuple[Wire, ...]


def describe(path: str, text: str) -> Drawing:
    """Raises `CompileFailed`. It opens no other file, so it checks no names and no types."""
    try:
        source, graph, routes, errors = read_graph(Source(path, text))
    except CompileError as error:
        raise CompileFailed([error]) from None
    if errors:
        raise CompileFailed(errors)
    reached = set(walk((node for route in routes for node in route.nodes), data_sources)[0])
    nodes = graph.nodes.values()
    return Drawing(
        tuple(_box(node, source.nodes[node.id].line, node in reached) for node in nodes),
        tuple(wire for node in nodes for wire in _wires(node)),
    )


def _box(node: Node, line: int, can_stop: bool) -> Box:
    inputs = [Pin(_WAY_IN, True)] if node.type.role is Role.EXECUTION else []
    for name, feed in node.inputs.items():
        inputs.append(Pin(name, False, shown(feed.written) if isinstance(feed, Literal) else None))
    outputs = *(Pin(pin, True) for pin in node.flows), *(Pin(pin, False) for pin in node.outputs)
    return Box(
        node.id, node.type.name, _title(node), line, tuple(inputs), outputs, node.at, can_stop
    )


def _title(node: Node) -> str:
    kind, settings = node.type, node.settings
    if kind.name == "custom":
        return f"on {node.method}"
    if kind.name == "signal":
        return f"on {'.'.join(settings[key] for key in ('source', 'signal') if key in settings)}"
    if kind.role is Role.EVENT:
        return f"on {kind.name}"
    return " ".join([kind.name.replace("_", " "), *(settings[key] for key in kind.needs)])


def _wires(node: Node) -> Iterator[Wire]:
    for name, feed in node.inputs.items():
        if isinstance(feed, Output):
            yield Wire(feed.node.id, feed.pin, node.id, name)
    for pin, follower in node.flows.items():
        if follower is not None:
            yield Wire(node.id, pin, follower.id, _WAY_IN)
