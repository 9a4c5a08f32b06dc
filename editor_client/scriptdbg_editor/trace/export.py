"""The trace in Chrome's Trace Event Format, which Perfetto opens.

Calls, waits and gaps are pairs of `B` and `E`, which must nest on each thread. Complete events
would be shorter, but a reader adds `ts` and `dur` as floats, and can round a child past its parent.
"""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from heapq import merge
from operator import attrgetter, itemgetter
from typing import Any

from scriptdbg_editor.text import spot
from scriptdbg_editor.trace.entries import Entry, Span
from scriptdbg_editor.trace.store import TraceStore
from scriptdbg_protocol.structs import StackFrame

_Event = dict[str, Any]
_INSTANTS = frozenset({"line", "write", "fail"})
_PID = 1_000_000
"""No thread has this number. Perfetto takes one that has its process's for the main thread."""


def chrome_trace(store: TraceStore, program: str = "scriptdbg") -> str:
    """JSON, with an event to a line."""
    other = json.dumps({"lost": store.lost, "forgotten": store.forgotten})
    events = ",\n".join(
        map(json.JSONEncoder(separators=(",", ":")).encode, _events(store, program))
    )
    return f'{{"displayTimeUnit":"ms","otherData":{other},"traceEvents":[\n{events}\n]}}\n'


def _events(store: TraceStore, program: str) -> Iterator[_Event]:
    yield {"ph": "M", "name": "process_name", "pid": _PID, "args": {"name": program}}
    instants: defaultdict[int, list[_Event]] = defaultdict(list)
    for entry in store.entries:
        if entry.kind in _INSTANTS:
            instants[entry.thread].append(_instant(entry))
    for lane in store.lanes():
        # To Perfetto, thread 0 is the kernel's idle task.
        ids = {"pid": _PID, "tid": lane.thread or _PID + 1}
        yield {"ph": "M", "name": "thread_name", **ids, "args": {"name": lane.name}}
        yield {"ph": "M", "name": "thread_sort_index", **ids, "args": {"sort_index": lane.thread}}
        slices = _slices(lane.spans(now=store.end))
        for event in merge(slices, instants[lane.thread], key=_order):
            yield event | ids | {"ts": event["ts"] / 1000}


def _order(event: _Event) -> tuple[int, bool]:
    """An instant that is a span's first or last entry lies inside it."""
    return event["ts"], event["ph"] == "E"


def _slices(spans: list[Span]) -> Iterator[_Event]:
    around: list[Span] = []
    for span in sorted(spans, key=attrgetter("start", "depth")):
        while around and (around[-1].depth >= span.depth or around[-1].end < span.start):
            yield _end(around.pop())
        around.append(span)
        args = _place(span.where) | {"frame": span.frame}
        marks = {"lost": span.lost, "partial": span.is_partial, "unfinished": span.is_open}
        args.update(filter(itemgetter(1), marks.items()))
        yield {"ph": "B", "name": _name(span), "cat": span.kind, "ts": span.start, "args": args}
    yield from map(_end, reversed(around))


def _end(span: Span) -> _Event:
    return {"ph": "E", "name": _name(span), "cat": span.kind, "ts": span.end}


def _name(span: Span) -> str:
    return f"wait for {span.name}" if span.kind == "wait" else span.name


def _instant(entry: Entry) -> _Event:
    args = _place(entry.where) | {"frame": entry.frame}
    args.update(filter(itemgetter(1), {"value": entry.value, "node_id": entry.node_id}.items()))
    name = f"write {entry.name}" if entry.kind == "write" else entry.describe()
    if entry.kind == "line" and (where := entry.where) and where.anchor is not None:
        name = spot(os.path.basename(where.path), where.line, where.anchor)
    return {"ph": "i", "s": "t", "name": name, "cat": entry.kind, "ts": entry.time, "args": args}


def _place(where: StackFrame | None) -> dict[str, Any]:
    if where is None:
        return {}
    node = {} if where.anchor is None else {"anchor": where.anchor}
    return {"path": where.path, "line": where.line, **node}
