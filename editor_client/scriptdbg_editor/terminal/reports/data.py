"""Values, the scene and the world."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Report
from scriptdbg_protocol.schema import Struct


class Variable(Struct):
    """`value` is a preview, ending in `…` where it was cut. `size` is the true number of children,
    or of characters."""

    name: str
    type: str
    value: str
    size: int


class Node(Struct):
    """`omitted` counts the children that were left out."""

    id: int
    name: str
    type: str
    script: str | None
    children: tuple[Node, ...]
    omitted: int


class Variables(Report, type="variables"):
    """A page of a `scope`, which is `local`, `member` or `global`. `live` means that the thread is
    native, so that the values may be changing."""

    scope: str
    variables: tuple[Variable, ...]
    start: int
    total: int
    live: bool


class Value(Report, type="value"):
    """A value, named by its expression, and a page of its children."""

    value: Variable
    children: tuple[Variable, ...]
    start: int
    total: int


class Scene(Report, type="scene"):
    """The scene tree, or a branch of it."""

    root: Node


class Properties(Report, type="node"):
    """A node's stored properties, or the one that was set."""

    id: int
    node_type: str
    properties: tuple[Variable, ...]


class World(Report, type="world"):
    """Whether the frames are stopped. If they are, `frame` counts those that have run."""

    frozen: bool
    frame: int | None


class Picture(Report, type="picture"):
    """The viewport after this `frame` was saved as a PNG. `omitted` counts the shapes that the
    target left out of too long a list."""

    path: str
    width: int
    height: int
    frame: int
    omitted: int
