"""Which threads are still stuck where a finding left them. An interrupt can end a hang."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg_editor.features.stacks import own_frames
from scriptdbg_editor.model import Model
from scriptdbg_protocol.findings import Finding, Party
from scriptdbg_protocol.structs import StackFrame, ThreadRow

RowOf = Callable[[int], ThreadRow | None]
"""A thread as it was last seen, by its number."""


def standing_hangs(model: Model, row_of: RowOf) -> list[Finding]:
    def is_standing(hang: Finding) -> bool:
        waiters = _waiters(hang)
        return bool(waiters) and all(
            each.number in model.threads and _still_waits(each, row_of(each.number))
            for each in waiters
        )

    return [each for each in model.hangs.values() if is_standing(each)]


def stuck_threads(model: Model, row_of: RowOf) -> dict[int, Finding]:
    """By number. Of two hangs that a thread is in, it gets the certain one."""
    hangs = sorted(standing_hangs(model, row_of), key=lambda each: each.certain)
    return {party.number: hang for hang in hangs for party in _waiters(hang)}


def _waiters(hang: Finding) -> list[Party]:
    return [each for each in hang.parties if not each.ended]


def _still_waits(party: Party, row: ThreadRow | None) -> bool:
    if row is None or row.reason == "deadlock":
        return True
    here, then = _own_place(row.where), _own_place(next(iter(own_frames(party.frames)), None))
    return row.waiting_on is not None and (here == then or not (here and then))


def _own_place(frame: StackFrame | None) -> object:
    return None if frame is None or frame.library else (frame.path, frame.line, frame.anchor)
