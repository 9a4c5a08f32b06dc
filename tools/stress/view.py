"""What a client knows from its events, which must make sense in the order that they come."""

from __future__ import annotations

from collections import deque

from tools.stress.failure import Failure
from tools.stress.subjects import Fields

_ABOUT_A_THREAD = {
    *("debug_enter_thread", "debug_exit_thread", "thread_exited"),
    *("thread_paused", "thread_alert", "thread_continued"),
}


class View:
    def __init__(self) -> None:
        self.threads: dict[bytes, None] = {}
        """Every live TID. Like the other dictionaries, it is a set with an order."""
        self.stop: Fields | None = None
        self.last_stop = 0
        self.newest_thread = 0
        """Its number. They count up, so this is how many there have been."""
        self.settings: Fields = {}
        self.breakpoints: dict[int, None] = {}
        self.watchpoints: dict[int, None] = {}
        self.refs: deque[int] = deque(maxlen=8)
        self.nodes: list[int] = []

    def hear(self, name: str, fields: Fields) -> None:
        if name in _ABOUT_A_THREAD and fields["tid"] not in self.threads:
            raise Failure(f"bad event: {name} {fields} is about no live thread")
        match name:
            case "thread_info":
                self.threads[fields["tid"]] = None
                self.newest_thread = max(self.newest_thread, fields["thread_tag"])
            case "thread_exited":
                del self.threads[fields["tid"]]
            case "debug_enter_thread":
                if self.stop or self.last_stop not in (0, fields["stop"] - 1):
                    raise Failure(f"bad event: {fields} follows stop {self.stop or self.last_stop}")
                self.stop, self.last_stop = fields, fields["stop"]
            case "debug_exit_thread":
                if not self.stop or self.stop["tid"] != fields["tid"]:
                    raise Failure(f"bad event: {fields} gives up the focus of {self.stop}")
                self.stop = None
                self.refs.clear()
            case "settings":
                self.settings = fields
            case "breakpoint_changed":
                self.breakpoints[fields["breakpoint"]["breakpoint_id"]] = None
            case "breakpoint_removed":
                self.breakpoints.pop(fields["breakpoint_id"], None)
            case "watchpoint_changed":
                self.watchpoints[fields["watchpoint"]["watchpoint_id"]] = None
            case "watchpoint_removed":
                self.watchpoints.pop(fields["watchpoint_id"], None)
            case "stack_frame_var" | "evaluation" if fields.get("ref"):
                self.refs.append(fields["ref"])
            case "scene:outline":
                self.nodes = fields["node_ids"] or self.nodes
            case "found" | "stuck":
                raise Failure(f"false alarm: {fields.get('finding', {}).get('text', name)}")
            case "notice" if "fault in" in fields["text"]:
                raise Failure(f"internal error: {fields['text']}")
