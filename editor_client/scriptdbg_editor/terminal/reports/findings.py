"""Deadlocks, races and locks."""

from __future__ import annotations

from scriptdbg_editor.terminal.reports.base import Frame, Report
from scriptdbg_protocol.schema import Struct


class Holding(Struct):
    """A lock that a thread holds, and `where` it took it. `lock_id` tells apart locks of one
    name."""

    lock: str
    lock_id: int
    where: Frame | None


class Party(Struct):
    """A thread's part in a finding, as it was then. `does` is a phrase such as `writes score`.
    `waits_for` is the thread that it waits on, and `resource` what it waits for there."""

    thread: int
    thread_name: str
    does: str
    frames: tuple[Frame, ...]
    holds: tuple[Holding, ...]
    waits_for: int | None
    resource: str | None
    ended: bool


class Finding(Struct):
    """`kind` is `deadlock`, `abandoned_lock`, `stall`, `lock_order`, `long_wait`, `race` or
    `clash`. `text` explains it in a few lines, of which the first stands alone, and `subject` names
    the variable or the locks. One that is not `certain` stops nothing."""

    id: int
    kind: str
    certain: bool
    subject: str
    text: str
    parties: tuple[Party, ...]


class Locker(Struct):
    """What a thread `holds`, and what it has been `waiting_on` for `seconds`, at `where`.
    `waiting_for` lists the threads that can end the wait."""

    thread: int | None
    thread_name: str | None
    holds: tuple[Holding, ...]
    waiting_on: str | None
    waiting_for: tuple[int, ...]
    seconds: float | None
    where: Frame | None


class Found(Report, type="finding"):
    """A check has found something. It comes once, ahead of any stop for it."""

    finding: Finding


class Findings(Report, type="findings"):
    """Every finding so far, or the one that was asked for. `in_full` concerns only the text
    form."""

    findings: tuple[Finding, ...]
    in_full: bool


class Locks(Report, type="locks"):
    """The threads that hold a lock or wait. `note` says which locks cannot be seen, if any."""

    threads: tuple[Locker, ...]
    note: str | None
