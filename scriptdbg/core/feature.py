"""How something is built on the core without the core knowing of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from scriptdbg.core.actions import Announcement
from scriptdbg.core.language import Source
from scriptdbg.core.reasons import Reason

if TYPE_CHECKING:
    from scriptdbg.core.debugger import Debugger


class Feature:
    """A debugger has one of each kind, which `Debugger.feature` makes on first use. All but
    `finish` and `let_go` are called with the debugger's lock held. None may block or run script.
    """

    def __init__(self, debugger: Debugger) -> None:
        self.debugger = debugger

    def source_added(self, source: Source) -> None:
        """It is loaded, and none of it has run since."""

    def thread_ended(self, number: int) -> None:
        """It is still in `Debugger.threads`."""

    def story(self) -> Iterable[Announcement]:
        """What a client that joins now must be told."""
        return ()

    def still_stops(self, reason: Reason) -> Reason | None:
        """None if it gave this reason for a stop, and the cause has gone."""
        return reason

    def rewound(self, copies: Sequence[object]) -> None:
        """The run is back at a checkpoint, and main is its only thread. Every object of the
        program's is a new one, and `copies` has them all."""

    def landed(self) -> None:
        """A journey is over, and `Machine.is_travelling` is false again."""

    def detached(self) -> None:
        """The last client has gone."""

    def finish(self) -> None:
        """The program is over."""

    def let_go(self) -> None:
        """The process goes on without this debugger: it is exiting, or is the child of a fork. Take
        back all that was put in what outlasts the debugger. Any lock may be held for ever."""
