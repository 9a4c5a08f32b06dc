"""Which of the published targets came through one waiting side. Records do not say."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from scriptdbg_editor.tasks import Changes
from scriptdbg_protocol.targets import TargetRecord


class Roster:
    def __init__(self) -> None:
        self.present: list[TargetRecord] = []
        """Oldest first."""
        self.changes = Changes()

    @contextmanager
    def enrolling(self) -> Iterator[None]:
        """It lists whatever the tasks that start in the block go on to publish."""
        before = _current.set(self)
        try:
            yield
        finally:
            _current.reset(before)


_current: ContextVar[Roster] = ContextVar("roster")


@contextmanager
def enrolled(record: TargetRecord) -> Iterator[None]:
    roster = _current.get(Roster())
    roster.present.append(record)
    roster.changes.announce()
    try:
        yield
    finally:
        roster.present.remove(record)
        roster.changes.announce()
