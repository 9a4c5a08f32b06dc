"""What the trace's list and its timeline are made of. Times are in nanoseconds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from scriptdbg_protocol.structs import StackFrame

GAP = "gap"

Row = tuple[str, int, int, int, int | None, StackFrame, str, str]
"""An entry's first fields, as a batch gives them."""


class Entry(NamedTuple):
    kind: str
    """One of the protocol's `KINDS`, or `gap`."""
    depth: int
    """How many observed calls are around the one that it belongs to."""
    time: int
    frame: int
    node_id: int | None
    where: StackFrame | None
    """None for a gap."""
    name: str
    """What was written, or waited for."""
    value: str
    """A preview of what was written or returned, or the error that ended the call."""
    thread: int
    duration: int | None = None
    """Of a gap, or of the call or wait that this ends, if its start was seen."""
    lost: int = 0

    def describe(self) -> str:
        """In one line, with no thread, time or place. It holds the program's text, unescaped."""
        function = self.where.function if self.where else ""
        took = "" if self.duration is None else f" ({format_duration(self.duration)})"
        match self.kind:
            case "line" if self.where and self.where.anchor is not None:
                return f"node {self.where.anchor}"
            case "line":
                return f"line {self.where.line if self.where else ''}"
            case "write":
                return f"{self.name} = {self.value}" if self.value else f"write {self.name}"
            case "wait":
                return f"wait for {self.name}"
            case "wake":
                return f"waited for {self.name}{took}"
            case "return":
                return f"return {self.value}{' ' * bool(self.value)}from {function}{took}"
            case "fail":
                return f"{function} failed{': ' * bool(self.value)}{self.value}{took}"
            case "gap":
                return describe_gap(self.lost)
        return f"{self.kind} {function}{took}"


@dataclass(slots=True)
class Span:
    """A call, a wait or a gap. A call that awaits has one for each stretch that it ran."""

    kind: str
    """`call`, `wait` or `gap`."""
    name: str
    depth: int
    """Its row in the lane. It lies within any span that is above it."""
    start: int
    end: int
    where: StackFrame | None = None
    frame: int = 0
    is_open: bool = False
    """It goes on, as far as is known, and `end` is its lane's."""
    is_partial: bool = False
    """Its true start or end was not seen."""
    lost: int = 0
    count: int = 1
    """More if it stands for several that were too short to tell apart."""


def describe_gap(lost: int) -> str:
    return f"gap: {lost:,} {'entry' if lost == 1 else 'entries'} lost"


def format_duration(nanoseconds: int) -> str:
    for unit, size in ("s", 1e9), ("ms", 1e6), ("µs", 1e3):
        if nanoseconds >= size:
            amount = nanoseconds / size
            return f"{amount:.{1 if amount < 100 else 0}f} {unit}"
    return f"{nanoseconds} ns"
