"""A profile in speedscope's own file format, with one of its profiles for each thread.

Ours is a tree of sums, so each node is laid out once, after its elder siblings. Events do that in
two items a node, where a sample would repeat the whole stack.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from scriptdbg_protocol.call_trees import Node, roots_of, walk
from scriptdbg_protocol.profiling import Profile, Profiled

WAITING = "(waiting)"
"""The frame, below whatever waited, that holds the time spent on locks, semaphores and joins."""

_Json = dict[str, Any]


def speedscope_file(profile: Profile, program: str = "scriptdbg") -> bytes:
    frames = [*map(_frame, profile.profiled), {"name": WAITING}]
    threads = [
        _thread(each.name, roots, waiting_frame=len(frames) - 1)
        for each in profile.threads
        if (roots := roots_of(each, profile))
    ]
    document = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": "scriptdbg",
        "name": program,
        "notes": profile.notes,
        "shared": {"frames": frames},
        # speedscope takes a file with no profiles for a damaged one.
        "profiles": threads or [_thread("nothing was timed", [], waiting_frame=0)],
    }
    return f"{json.dumps(document, separators=(',', ':'))}\n".encode()


def _frame(profiled: Profiled) -> _Json:
    fields = {"name": profiled.name, "file": profiled.path, "line": profiled.line}
    return {key: value for key, value in fields.items() if value is not None}


def _thread(name: str, roots: list[Node], waiting_frame: int) -> _Json:
    return {
        "type": "evented",
        "name": name,
        "unit": "nanoseconds",
        "startValue": 0,
        "endValue": sum(root.total for root in roots),
        "events": list(_events(roots, waiting_frame)),
    }


def _events(roots: list[Node], waiting_frame: int) -> Iterator[_Json]:
    now = 0
    for is_entering, node in walk(roots):
        if is_entering:
            yield {"type": "O", "frame": node.what, "at": now}
            continue
        if node.waiting:
            yield {"type": "O", "frame": waiting_frame, "at": now}
            now += node.waiting
            yield {"type": "C", "frame": waiting_frame, "at": now}
        now += node.own
        yield {"type": "C", "frame": node.what, "at": now}
