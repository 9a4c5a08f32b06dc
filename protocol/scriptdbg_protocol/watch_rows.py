"""The watch log as JSON Lines. Users keep these files, so the format has a version: a key may be
added within one, but none goes or changes its meaning."""

from __future__ import annotations

import json
from typing import Any

from scriptdbg_protocol.structs import StackFrame
from scriptdbg_protocol.watching import WatchEntry

ROW_VERSION = 1


def watch_row(entry: WatchEntry) -> str:
    """One line of ASCII, with its newline. All keys but `anchor` are there, if only as null."""
    row = {
        "version": ROW_VERSION,
        "index": entry.index,
        "watchpoint": entry.watchpoint_id,
        "target": entry.target,
        "object": entry.object,
        "access": entry.access,
        "frame": entry.frame,
        "thread": entry.thread,
        "thread_name": entry.thread_name,
        "where": _place(entry.where),
        "caller": _place(entry.caller),
        "old": entry.old,
        "new": entry.new,
        "label": entry.label,
    }
    return json.dumps(row) + "\n"


def _place(frame: StackFrame | None) -> dict[str, Any] | None:
    if frame is None:
        return None
    place = {"function": frame.function, "path": frame.path, "line": frame.line}
    return place | {"anchor": frame.anchor} if frame.anchor else place
