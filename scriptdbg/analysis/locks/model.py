"""The nodes and edges of the wait-for graph, which the program's own threads keep up to date.

Nothing here takes a lock or walks a stack. Each field has one writer at a time and is replaced
whole. A hold is recorded after the lock is taken and cleared before it is released, and a thread
changes nothing between `begin_wait` and `end_wait`. So a reader that finds the same `Waiting` on a
thread before and after a look knows that what it saw of that thread was true all along.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Iterable
from enum import Enum, auto
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg.analysis.findings import Holding, titled
from scriptdbg.core.language import Location
from scriptdbg.core.thread import DebugThread

if TYPE_CHECKING:
    from scriptdbg.analysis.locks.graph import LockGraph

MAX_HELD = 256
"""A thread remembers only its newest holds. Each lock still knows its holder."""

_ids = itertools.count(1)


class Lock:
    """Stands for one of the program's locks, and must not keep that alive. A language subclasses
    it. Any thread may call its methods, which run none of the program's code."""

    __slots__ = ("_name", "has_namesake", "hold", "id")
    kind = "lock"
    """The word that comes before its name."""

    def __init__(self) -> None:
        self.id = next(_ids)
        self.hold: Hold | None = None
        self.has_namesake = False
        """It has been shown beside another of its name, and has its id added ever since."""
        self._name: str | None = None

    def releasing(self) -> None:
        """Any thread is about to make it free."""
        self.hold = None

    def name(self, place: Hashable = None) -> str:
        """`place` is somewhere that it was taken."""
        if self._name is None:
            self._name = self.find_name()
        if place is None and (hold := self.hold) is not None:
            place = hold.place
        name = self._name or (place is not None and self.name_at(place)) or ""
        return name if name and not self.has_namesake else f"{name}#{self.id}"

    def title(self) -> str:
        return titled(self.kind, self.name())

    def find_name(self) -> str | None:
        """Search for a variable that holds it. The first answer is kept."""
        return None

    def name_at(self, place: Hashable) -> str | None:
        """What the code at a place calls it, for when no variable is found."""
        return None

    def locate(self, place: Hashable) -> Location | None:
        """Turn what `Actor.took` was given into a location."""
        return place if isinstance(place, Location) else None

    def is_gone(self) -> bool:
        """Whether the program has dropped it."""
        return False


class Hold:
    """One thread's having one lock."""

    __slots__ = ("actor", "doubt", "is_stranded", "lock", "mishap", "place")

    def __init__(self, lock: Lock, actor: Actor, place: Hashable, doubt: str | None) -> None:
        self.lock = lock
        self.actor = actor
        self.place = place
        self.doubt = doubt
        """Why it might end without its thread, as in "another thread may release a Lock"."""
        self.mishap: str | None = None
        """A sentence on an error that came while it lasted."""
        self.is_stranded = False
        """That error ended the very function that took it."""

    def where(self) -> Location | None:
        return self.lock.locate(self.place)

    def holding(self) -> Holding:
        """For a finding. This looks for the name, and works after the release too."""
        return Holding(self.lock.name(self.place), self.lock.id, self.where())


class WaitKind(Enum):
    LOCK = auto()
    JOIN = auto()  # For threads, tasks or futures to finish.
    SIGNAL = auto()  # For whoever comes: a semaphore, a condition, an event or a queue.
    IDLE = auto()  # For work: a pool worker with no task, or a main with empty frames.
    SLEEP = auto()  # For time alone.


class Waiting:
    """One wait. Make a new one each time. Any thread may call its methods, as for a `Lock`."""

    __slots__ = ("is_timed", "kind", "lock", "since")
    doubt: str | None = None
    """Why it might end though its `threads` never move, as in "a future may be cancelled"."""
    polled_at: float | None = None
    """If nothing wakes its thread, which looks for work now and then: when it last found none."""
    needs_all = True
    """Whether each of its `threads` must move for it to end. Else any one of them will do."""
    is_sighted = False
    """Another thread found it, so its own does not say when it ends."""

    def __init__(self, kind: WaitKind, lock: Lock | None = None, is_timed: bool = False) -> None:
        self.kind = kind
        self.lock = lock
        self.is_timed = is_timed
        self.since = monotonic()
        """Keep the first one's, if a thread wakes in vain and waits again."""

    def describe(self) -> str:
        """What follows "waits for", as in "an item from queue jobs" or "thread 2 to end"."""
        return self.lock.title() if self.lock else "another thread"

    def threads(self) -> Iterable[int]:
        """For a join, the numbers of the threads that can end it, where they are known."""
        return ()

    def remark(self) -> str | None:
        """A sentence on its circumstances. A finding has it once, however many waits give it."""
        return None

    def is_over(self) -> bool:
        """Whether what it waits for has come, though the thread has yet to notice. A finding is
        only as sure as this. It is called with the debugger's lock held."""
        return False


class Outlook(NamedTuple):
    """What a host says when all the threads that the graph knows of wait."""

    can_go_on: bool
    """Something else is at work, such as a thread that has never touched a lock."""
    doubt: str | None = None
    """Why they might yet be woken, as in "the program handles signals"."""


class Actor:
    """A thread in the graph. Only that thread calls `took`, `begin_wait` and `end_wait`."""

    __slots__ = ("_graph", "alias", "ended_at", "has_ended", "holds", "id", "thread", "waiting")

    def __init__(self, graph: LockGraph, thread: DebugThread, alias: str | None = None) -> None:
        self.id = next(_ids)
        self.thread = thread
        self.alias = alias
        """Its own name, if it only runs in place on `thread`."""
        self.has_ended = False
        self.ended_at = math.inf
        self.waiting: Waiting | None = None
        self._graph = graph
        self.holds: tuple[Hold, ...] = ()  # With some that have ended, until the next `took`.

    @property
    def number(self) -> int:
        return self.thread.number

    @property
    def name(self) -> str:
        return self.alias or self.thread.name

    def held(self) -> tuple[Hold, ...]:
        """Oldest first."""
        return tuple([hold for hold in self.holds if hold.lock.hold is hold])

    def who(self) -> str:
        return f'thread "{self.alias}"' if self.alias else f"thread {self.number} ({self.name})"

    def took(
        self, lock: Lock, place: Hashable, may_wait: bool = True, doubt: str | None = None
    ) -> None:
        """It has the lock, and did not before. `place` is anything cheap that `Lock.locate` takes.
        `may_wait` is false for an attempt that would have given up."""
        held = self.holds
        lock.hold = hold = Hold(lock, self, place, doubt)
        if not held or (len(held) == 1 and held[0].lock.hold is not held[0]):
            self.holds = (hold,)
            return
        held = self.held()[-MAX_HELD:]
        self.holds = (*held, hold)
        if held and may_wait:
            self._graph.nested(held, hold)

    def begin_wait(self, waiting: Waiting) -> None:
        """It is about to block. The graph does any reporting and stopping from its own thread."""
        self.waiting = waiting
        self._graph.wait_begun(self, waiting)

    def end_wait(self) -> None:
        """Call it before `took`, and before any of the program's code. It is harmless twice."""
        waiting, self.waiting = self.waiting, None
        if waiting is not None:
            for listener in self._graph.wait_listeners:
                listener(self, waiting, False)
