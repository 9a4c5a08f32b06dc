"""Sources that are drawn, such as node graphs. Docstrings here go into the protocol reference."""

from __future__ import annotations

from scriptdbg_protocol.message import Reply, Request
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.structs import StackFrame, Variable


class Pin(Struct):
    """Control passes through a `flow` pin, and a value through any other. `value` is what an input
    with no wire holds, as text."""

    name: str
    flow: bool = False
    value: str | None = None


class Box(Struct):
    """One node. `anchor` is its id, `kind` its type, and `line` where the file defines it. It has
    `x` and `y` if the file places it. A breakpoint on one without `can_stop` is unmatched."""

    anchor: str
    kind: str
    title: str
    line: int
    inputs: tuple[Pin, ...] = ()
    outputs: tuple[Pin, ...] = ()
    x: float | None = None
    y: float | None = None
    can_stop: bool = True


class Wire(Struct):
    """From the pin `output` of the box `source`, to the pin `input` of the box `target`."""

    source: str
    output: str
    target: str
    input: str


class Diagram(Reply, name="diagram"):
    """In the order of the file."""

    path: str
    boxes: tuple[Box, ...]
    wires: tuple[Wire, ...]


class GetDiagram(Request[Diagram], name="get_diagram"):
    """Describe a source whose positions are anchors, if `get_source` would give it. Any other, and
    one that does not compile, gets `bad_request` with the reason."""

    path: str


class Instance(Struct):
    """A node of the scene, with its script's own `variables`. `last` is where it last ran that
    script while the script was traced, or where it is stopped now. The instances of a reply share
    room for 10,000 variables equally."""

    node_id: int
    node_path: str
    variables: tuple[Variable, ...] = ()
    last: StackFrame | None = None


class Instances(Reply, name="scene:instances"):
    """In the order of the tree. `omitted` counts those left out to bound the reply."""

    instances: tuple[Instance, ...]
    omitted: int = 0


class RequestInstances(Request[Instances], name="scene:request_instances"):
    """List the nodes of the scene that run this script or graph, or one that extends it."""

    path: str
