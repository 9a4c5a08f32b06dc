"""The execution trace. Docstrings here go into the protocol reference."""

from __future__ import annotations

import struct

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.structs import StackFrame

KINDS = ("call", "return", "line", "write", "wait", "wake", "suspend", "resume", "fail")
ROW = struct.Struct("<BIQIQIII")
"""Kind, depth, time, frame, node, place, name and value. Rows are binary because a target in a
Python program has no C code for msgpack, and must pack thousands between two requests."""


class Tracing(Reply, name="tracing"):
    """What this client now observes. `pending` has those of its `paths` and `node_paths` that
    nothing matches yet."""

    paths: tuple[str, ...] = ()
    node_ids: tuple[int, ...] = ()
    node_paths: tuple[str, ...] = ()
    pending: tuple[str, ...] = ()


class SetTrace(Request[Tracing], name="set_trace"):
    """Observe these scripts, and the calls whose `self` is one of these nodes, in place of what
    this client observed. `node_paths` are names below the root, as in `World/Player`, and mean
    whichever GDScript node is there, now or later. With none of the three, it observes nothing, as
    at first. It works in any state. If one is refused, nothing changes. All that was recorded so
    far comes before the reply."""

    paths: tuple[str, ...] = ()
    node_ids: tuple[int, ...] = ()
    node_paths: tuple[str, ...] = ()


class TraceRun(Struct):
    """Consecutive entries of the thread whose `thread_tag` is `thread`. A thread's entries are
    numbered from 0, and these begin at `first`, so a jump is a gap of that many. `rows` has 37
    bytes for each, little-endian: u8 kind, u32 depth, u64 nanoseconds since this client first
    traced, u32 frame number, u64 node id or 0, a u32 index in `places`, and two in `texts` for the
    name and the value. From 0, the kinds are `call`, `return`, `line`, `write`, `wait`, `wake`,
    `suspend`, `resume` and `fail`. The depth counts the observed calls around the entry's own.
    With `ended`, the thread has no more."""

    thread: int
    thread_name: str
    first: int
    rows: bytes
    ended: bool = False

    def count(self) -> int:
        return len(self.rows) // ROW.size


class TraceBatch(Event, name="trace_batch"):
    """What the observed code did, for the client that asked. It comes on DISCARDABLE, and needs no
    earlier batch to be read. Those that lead up to a stop come before it. `lost` counts entries of
    ended threads that no run accounts for. With `cut`, less is observed after these entries, or
    the run has gone to another moment, so the calls that are open may never be seen to end."""

    places: tuple[StackFrame, ...] = ()
    texts: tuple[str, ...] = ()
    runs: tuple[TraceRun, ...] = ()
    lost: int = 0
    cut: bool = False
