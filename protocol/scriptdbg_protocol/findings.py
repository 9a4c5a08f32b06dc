"""Deadlocks, races and locks. Docstrings here go into the protocol reference."""

from __future__ import annotations

from scriptdbg_protocol.message import Event, Reply, Request
from scriptdbg_protocol.schema import Struct
from scriptdbg_protocol.structs import StackFrame


class Holding(Struct):
    """A lock that a thread holds, and `where` it took it. `lock` is the name of a variable that
    has it, and `lock_id` tells apart locks of one name."""

    lock: str
    lock_id: int
    where: StackFrame | None = None


class Party(Struct):
    """A thread's part in a finding. `does` is a phrase such as `writes score` or `waits for mutex
    b`. `waits_for` is the thread that it waits on, and `resource` what it waits for there. One that
    has `ended` is still named by its TID."""

    tid: bytes
    number: int
    name: str
    does: str
    frames: tuple[StackFrame, ...] = ()
    holds: tuple[Holding, ...] = ()
    waits_for: bytes | None = None
    resource: str | None = None
    ended: bool = False


class Finding(Struct):
    """`kind` is `deadlock` (a cycle of waits), `abandoned_lock` (its holder has ended), `stall`
    (every thread waits), `lock_order` (opposite orders that did not hang), `long_wait`, `race`,
    `clash` (of two claims) or `stray_release` (of a claim that the thread does not have). `text`
    explains it in a few lines, of which the first stands alone. `subject` names the variable or
    the locks. One that is not `certain` stops nothing."""

    finding_id: int
    kind: str
    certain: bool
    subject: str
    text: str
    parties: tuple[Party, ...]


class Found(Event, name="found"):
    """A check has found something. It comes ahead of any stop for it, and a client that joins late
    is told of all so far."""

    finding: Finding


class Stuck(Event, name="stuck"):
    """Nothing is stopped, and no thread can ever go on, for the reasons already `found`. It comes
    once after each time that such a program is resumed or joined. Pausing still works."""


class ThreadLocks(Struct):
    """What a thread `holds`, and what it has been `waiting_on` for `seconds`. `waiting_for` lists
    the threads that can end the wait, where they are known."""

    tid: bytes
    holds: tuple[Holding, ...] = ()
    waiting_on: str | None = None
    waiting_for: tuple[bytes, ...] = ()
    seconds: float | None = None
    where: StackFrame | None = None


class Locks(Reply, name="locks"):
    """The threads that hold a lock or wait. `note` says which locks cannot be seen, if any."""

    threads: tuple[ThreadLocks, ...]
    note: str | None = None


class GetLocks(Request[Locks], name="get_locks"):
    """Read the wait-for graph. It needs no stop."""
