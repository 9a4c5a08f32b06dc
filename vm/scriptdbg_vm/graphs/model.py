"""A graph as it was read. What was at fault has been reported, and left out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from scriptdbg_vm.graphs.node_types import NodeType
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.cursor import Place


def at(position: int) -> Place:
    """In a graph's syntax trees and code, a line is a position: see `GraphSource`."""
    return {"line": position, "column": 1}


class Output(NamedTuple):
    node: Node
    pin: str


class Literal(NamedTuple):
    expression: ast.Expression
    written: object
    """As the JSON has it."""


Feed: TypeAlias = Output | Literal | None
"""What an input gets. None is something that was refused."""


@dataclass(eq=False, repr=False)
class Node:
    id: str
    type: NodeType
    position: int
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, Feed] = field(default_factory=dict)
    """In the order in which they are computed."""
    arguments: tuple[str, ...] = ()
    """The inputs that it passes on."""
    outputs: tuple[str, ...] = ()
    flows: dict[str, Node | None] = field(default_factory=dict)
    readers: list[Node] = field(default_factory=list)
    """One for each wire from its outputs."""
    at: tuple[float, float] | None = None

    @property
    def parameters(self) -> tuple[ast.Parameter, ...]:
        return tuple(self.settings.get("parameters", ()))

    @property
    def method(self) -> str:
        """The name of an event's function."""
        fixed = {"ready": "_ready", "process": "_process", "signal": f"_on_{self.id}"}
        return str(self.settings.get("name") or fixed.get(self.type.name, self.id))

    @property
    def is_whole(self) -> bool:
        return all(key in self.settings for key in self.type.needs)

    def sources(self) -> Iterator[Node]:
        return (feed.node for feed in self.inputs.values() if isinstance(feed, Output))

    def followers(self) -> Iterator[Node]:
        return filter(None, self.flows.values())


@dataclass
class Graph:
    name: str | None = None
    extends: ast.Extends | None = None
    variables: tuple[ast.Variable, ...] = ()
    signals: list[ast.Signal] = field(default_factory=list)
    nodes: dict[str, Node] = field(default_factory=dict)
    """In the order of the file."""
