"""Watchpoints and their log."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Frame, Report
from scriptdbg_protocol.schema import Struct


class Watchpoint(Struct):
    """`on` is `write`, `change`, `read` or `access`. `state` is `enabled`, `disabled`, `pending`
    (its class is not loaded) or `gone` (its object is), and `message` explains that, or says what
    the watch cannot see. One that `logs` does not stop."""

    id: int
    target: str
    on: str
    state: str
    every_instance: bool
    condition: str | None
    hit_condition: str | None
    logs: bool
    hits: int
    message: str | None


class WatchHit(Struct):
    """`index` counts up from 0, `frame` is the game's, and `access` is `read` or `write`. `old` and
    `new` are previews; a read has only `new`. `object` says which instance it was, for a watch on
    all of them, and `label` is the context that the code had set."""

    index: int
    watchpoint: int
    target: str
    object: str | None
    access: str
    frame: int
    thread: int
    thread_name: str
    where: Frame | None
    caller: Frame | None
    old: str | None
    new: str | None
    label: str | None


class Watchpoints(Report, type="watchpoints"):
    """Every watchpoint, or the one that a command set."""

    watchpoints: tuple[Watchpoint, ...]


class WatchLog(Report, type="watch_log"):
    """Hits, oldest first. There have been `total` in all, and the log has `lost` the oldest
    ones."""

    hits: tuple[WatchHit, ...]
    total: int
    lost: int
