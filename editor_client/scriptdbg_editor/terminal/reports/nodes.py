"""The nodes of a graph, and the instances that run a graph or a script."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Frame, Report
from scriptdbg_editor.terminal.reports.data import Variable
from scriptdbg_protocol.schema import Struct


class WireEnd(Struct):
    """A `pin` of the node whose id is `anchor`."""

    anchor: str
    pin: str


class Pin(Struct):
    """Control passes through a `flow` pin, and a value through any other. `wires` has the far end
    of each wire, and `value` is what an input with none holds."""

    name: str
    flow: bool
    value: str | None
    wires: tuple[WireEnd, ...]


class GraphNode(Struct):
    """`anchor` is its id, `kind` its type, and `line` where the file defines it. `current` and
    `breakpoint` are as in SourceLine. One that no event reaches is not `reached`."""

    anchor: str
    kind: str
    title: str
    line: int
    inputs: tuple[Pin, ...]
    outputs: tuple[Pin, ...]
    current: bool
    breakpoint: bool
    reached: bool


class Instance(Struct):
    """A node of the scene, by its `id` and `path`, with its script's own `variables`. `last` is
    where it is stopped, or else where it last ran while the script was traced."""

    id: int
    path: str
    variables: tuple[Variable, ...]
    last: Frame | None


class Instances(Report, type="instances"):
    """The nodes of the scene that run the graph or script at `path`. `omitted` counts those that
    were left out."""

    path: str
    instances: tuple[Instance, ...]
    omitted: int
