"""Watchpoints and their log. Docstrings here go into the protocol reference."""

from __future__ import annotations

from typing import Literal

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.replies import Ok
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.structs import StackFrame


class Watchpoint(Struct):
    """A watchpoint as the target holds it. `state` is `pending` (its class is not loaded, or in a
    seeded run its object does not exist), `enabled`, `disabled` or `gone` (its object is), and
    `message` explains that, or says what the watch cannot see. One on `every_instance` can be set
    again in another run."""

    watchpoint_id: int
    target: str
    on: str
    state: str
    every_instance: bool = False
    condition: str | None = None
    hit_condition: str | None = None
    logs: bool = False
    enabled: bool = True
    hits: int = 0
    message: str | None = None


class Watchpoints(Reply, name="watchpoints"):
    """The one that was added or changed, or all of them."""

    watchpoints: tuple[Watchpoint, ...]


class AddWatchpoint(Request[Watchpoints], name="add_watchpoint"):
    """Watch a variable on every thread. With `frame`, during a stop, `target` is an expression
    there, such as `hp`, `enemy.hp` or `items[2]`, and means that one place. With `node_id` it is a
    member of that node. Otherwise it is `Class.member`, for a static or every instance. `on` is
    `write`, `change` (a write of another value), `read` or `access` (a read or a write).
    `condition` may use `old` and `new`. Each hit is logged, and stops with the reason `watch`
    unless the watchpoint only `logs`. With `dry_run`, nothing is added."""

    target: str
    tid: bytes | None = None
    frame: int | None = None
    node_id: int | None = None
    on: Literal["write", "change", "read", "access"] = "write"
    condition: str | None = None
    hit_condition: str | None = None
    logs: bool = False
    dry_run: bool = False


class ChangeWatchpoint(Request[Watchpoints], name="change_watchpoint"):
    """Change the options that are given. An empty string clears one."""

    watchpoint_id: int
    on: Literal["write", "change", "read", "access"] | None = None
    condition: str | None = None
    hit_condition: str | None = None
    logs: bool | None = None
    enabled: bool | None = None


class RemoveWatchpoint(Request[Ok], name="remove_watchpoint"):
    """Remove one watchpoint. What it logged stays."""

    watchpoint_id: int


class GetWatchpoints(Request[Watchpoints], name="get_watchpoints"):
    """List them, with their hits."""


class WatchpointChanged(Event, name="watchpoint_changed"):
    """A watchpoint was added or changed, or its state did. Hits are not announced."""

    watchpoint: Watchpoint


class WatchpointRemoved(Event, name="watchpoint_removed"):
    """A watchpoint is gone."""

    watchpoint_id: int


class WatchEntry(Struct):
    """One hit. `index` counts up from 0, `frame` is the game's, and `access` is `read` or `write`.
    `old` and `new` are previews, made at the time; a read has only `new`. `label` is the context
    that the code had set. `object` says which instance it was, for a watch on all of them."""

    index: int
    watchpoint_id: int
    target: str
    access: str
    frame: int
    tid: bytes
    thread: int
    thread_name: str
    where: StackFrame | None = None
    caller: StackFrame | None = None
    old: str | None = None
    new: str | None = None
    label: str | None = None
    object: str | None = None


class WatchLog(Reply, name="watch_log"):
    """The ring has the entries from index `first` up to, not at, `end`. Earlier ones are lost."""

    entries: tuple[WatchEntry, ...]
    first: int
    end: int


class GetWatchLog(Request[WatchLog], name="get_watch_log"):
    """Read at most `count` entries, oldest first: from index `start` on, or else the last ones.
    `frame` and `watchpoint_id` each keep only those that match. It needs no stop."""

    start: int | None = None
    count: int = 1000
    frame: int | None = None
    watchpoint_id: int | None = None


class WatchLogClosed(Event, name="watch_log_closed"):
    """The program is over, and this is what the ring held: the entries from index `first` up to
    `end`, in order, over as many of these events as they need. They come before `exited`."""

    entries: tuple[WatchEntry, ...]
    first: int
    end: int
