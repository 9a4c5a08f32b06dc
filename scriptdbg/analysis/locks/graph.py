"""The wait-for graph of one debugger."""

from __future__ import annotations

from collections.abc import Callable

from scriptdbg.analysis.locks.model import Actor, Hold, Outlook, Waiting
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.thread import DebugThread

WaitListener = Callable[[Actor, Waiting, bool], None]
"""Called on a thread as its wait begins (true) and ends (false), perhaps outside its shelter."""


class LockGraph(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.wait_listeners: tuple[WaitListener, ...] = ()
        """Replace it whole, with the debugger's lock held."""
        self.outlook: Callable[[], Outlook] = lambda: Outlook(debugger.host is not None)
        """A host that tracks its locks replaces this. It is called with the debugger's lock."""
        self.note: str | None = None
        """Which locks cannot be seen."""
        self.actors: dict[int, Actor] = {}

    def actor(self, thread: DebugThread) -> Actor:
        """The same for all the thread's languages. It takes no lock."""
        number = thread.number
        return self.actors.get(number) or self.actors.setdefault(number, Actor(self, thread))

    def held_by(self, thread: DebugThread) -> tuple[Hold, ...]:
        """Oldest first. Any thread may ask, and it takes no lock."""
        actor = self.actors.get(thread.number)
        return () if actor is None else actor.held()

    def nested(self, held: tuple[Hold, ...], hold: Hold) -> None:
        pass

    def wait_begun(self, actor: Actor, waiting: Waiting) -> None:
        for listener in self.wait_listeners:
            listener(actor, waiting, True)

    def thread_ended(self, number: int) -> None:
        if actor := self.actors.pop(number, None):
            actor.has_ended = True
