"""The connections that are no client's: they have not said hello yet, or have been refused.

Each holds one of the program's descriptors until its link closes, so they are few. They cannot keep
a client out, since a newcomer takes the place of the oldest.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from scriptdbg.core.timers import Timers
from scriptdbg_protocol import admission

if TYPE_CHECKING:
    from scriptdbg.server.session import Session

_DESCRIPTORS_FOR_EACH = 16
_LEAST_ROOM = 8
"""Clients that come together must not push each other out."""


class Strangers:
    """Guarded by the debugger's lock."""

    def __init__(self, timers: Timers) -> None:
        self._timers = timers
        self._sessions: list[Session] = []

    def __iter__(self) -> Iterator[Session]:
        return iter(self._sessions)

    def add(self, session: Session) -> None:
        room = _room()
        while len(self._sessions) >= room:
            self.remove(oldest := self._sessions[0])
            oldest.refuse(admission.pushed_out(room))
        self._sessions.append(session)
        self._timers.start(
            session, admission.HELLO_SECONDS, lambda: session.refuse(admission.too_late())
        )

    def remove(self, session: Session) -> None:
        if session in self._sessions:
            self._sessions.remove(session)
            self._timers.cancel(session)


def _room() -> int:
    """Less where the program may open few files."""
    if sys.platform == "win32" or (descriptors := os.sysconf("SC_OPEN_MAX")) < 0:
        return admission.MAX_STRANGERS
    return min(max(descriptors // _DESCRIPTORS_FOR_EACH, _LEAST_ROOM), admission.MAX_STRANGERS)
