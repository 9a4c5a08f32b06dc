"""The execution trace."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Frame, Report
from scriptdbg_protocol.schema import Struct


class TraceEntry(Struct):
    """`kind` is `call`, `return`, `line`, `write`, `wait`, `wake`, `suspend`, `resume`, `fail`, or
    `gap` where some were `lost`. `depth` counts the observed calls around its own. `time` and
    `duration` are in nanoseconds, and `frame` is the game's. `name` is what was written or waited
    for, and `value` a preview. `text` says it in words, and `code` is the text of a `line`."""

    kind: str
    thread: int
    depth: int
    time: int
    duration: int | None
    frame: int
    node: int | None
    where: Frame | None
    name: str
    value: str
    lost: int
    text: str
    code: str | None


class Tracing(Report, type="tracing"):
    """The files and nodes that are observed, and how many `entries` are kept. `pending` has those
    of the `paths` that are not loaded yet."""

    paths: tuple[str, ...]
    pending: tuple[str, ...]
    nodes: tuple[int, ...]
    entries: int
    autoclear: bool


class Trace(Report, type="trace"):
    """The last entries of the `total` that match, oldest first. In the whole trace, `lost` never
    arrived, and `forgotten` made room for newer ones."""

    entries: tuple[TraceEntry, ...]
    total: int
    lost: int
    forgotten: int
