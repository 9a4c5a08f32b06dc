"""The claims and labels that a Python program makes through `scriptdbg.game`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import FrameType

from scriptdbg.analysis.claims import Access, Claims
from scriptdbg.analysis.labels import Labels
from scriptdbg.analysis.locks import Actor, LockGraph
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.language import Context
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.python.events import Events
from scriptdbg.languages.python.stack import PythonContext, Visit
from scriptdbg.languages.python.threads import PythonThread, Roster


class PythonClaims(Feature):
    """Code that the debugger runs, as in an evaluation, claims nothing."""

    roster: Roster

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.table = debugger.feature(Claims)
        self.labels = debugger.feature(Labels)
        self._graph = debugger.feature(LockGraph)

    def claim(self, resource: str, writes: bool, frame: FrameType) -> Callable[[], None] | None:
        """Give what ends this claim, on any thread."""
        if (member := self._caller()) is None:
            return None
        access = Access.WRITE if writes else Access.READ
        actor = self._graph.actor(member.thread)

        def claim(thread: DebugThread, *_: object) -> None:
            reason = self.table.claim(actor, resource, access)
            if reason is not None and self.roster.is_traced:
                thread.stop_for(reason)

        try:
            Events(self.roster).visit(member, Visit(frame), claim)
        except BaseException:  # From a signal handler. The program will not release it.
            self._withdraw(actor, resource, access)
            raise
        return partial(self._withdraw, actor, resource, access)

    def release(self, resource: str, frame: FrameType) -> None:
        if (member := self._caller()) is not None:
            actor = self._graph.actor(member.thread)
            Events(self.roster).visit(
                member, Visit(frame), lambda *_: self.table.release(actor, resource)
            )

    def segment(self) -> Context | None:
        """That of the calling code."""
        member = self.roster.current()
        return None if member is None else member.thread.segments[-1]

    def _caller(self) -> PythonThread | None:
        member = self.roster.available()
        return member if member and isinstance(member.thread.segments[-1], PythonContext) else None

    def _withdraw(self, actor: Actor, resource: str, access: Access) -> None:
        if self.roster.is_open and (member := self.roster.current()) is not None:
            with member.shelter:
                self.table.withdraw(actor, resource, access)


def install(debugger: Debugger, roster: Roster) -> None:
    debugger.feature(PythonClaims).roster = roster
