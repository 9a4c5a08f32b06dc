"""What a snapshot holds. These fields are the file's, so they are for ever: add only optional
ones, and raise the format's version for any other change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from scriptdbg_protocol.findings import Holding
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.snapshots import EventSummary, SnapshotValue
from scriptdbg_protocol.structs import StackFrame

_MAX_PART = 100
"""Of a name within a path, since each descendant repeats it."""


class Thread(Struct):
    """`waiting_for` has threads' numbers. `omitted` counts the outer calls that `stack` lacks."""

    number: int
    name: str
    state: str
    frozen: bool = False
    reason: str | None = None
    waiting_on: str | None = None
    waiting_for: tuple[int, ...] = ()
    waited_seconds: float | None = None
    holds: tuple[Holding, ...] = ()
    stack: tuple[StackFrame, ...]
    omitted: int = 0


class Property(Struct):
    """`value` is a preview, as a variable's is."""

    name: str
    value: str


class Node(Struct):
    """A node's descendants follow it. `properties` is None if they were not read."""

    depth: int
    name: str
    type: str
    script: str | None = None
    properties: tuple[Property, ...] | None = None


class Snapshot(Struct):
    """The takers ran `frames` times, the last at the program's frame `frame`. A part that is None
    could not be had, which is not the same as being empty, and `notes` say why. `run` tells its
    process from another of the same pid, as in a container."""

    program: str
    pid: int
    run: str | None = None
    taken: str
    frame: int = 0
    frames: int = 0
    notes: tuple[str, ...] = ()
    values: tuple[SnapshotValue, ...] | None = None
    events: tuple[EventSummary, ...] = ()
    threads: tuple[Thread, ...] | None = None
    scene: tuple[Node, ...] | None = None


def told_apart(names: Iterable[str]) -> Iterator[str]:
    """The second of one name is `name#2`."""
    counts: Counter[str] = Counter()
    for name in names:
        counts[name] += 1
        yield name if counts[name] == 1 else f"{name}#{counts[name]}"


def node_paths(scene: Iterable[Node]) -> Iterator[str]:
    """Ids differ from run to run, so a node is known by its ancestors' names and its own."""
    ancestors: list[str] = []
    counts: Counter[str] = Counter()
    for node in scene:
        del ancestors[node.depth :]
        path = f"{ancestors[-1] if ancestors else ''}/{node.name[:_MAX_PART]}"
        plain = path
        while counts[path]:  # A sibling may really be named `name#2`.
            counts[plain] += 1
            path = f"{plain}#{counts[plain]}"
        counts[path] = 1
        ancestors.append(path)
        yield path
