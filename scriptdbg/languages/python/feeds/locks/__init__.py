"""Python's locks and waits, for the wait-for graph.

The locks that the program's own code makes are `stand_ins`, and tell the graph themselves. All
else is left as it is, at its full speed, and the `watcher` finds the threads that wait in it.
"""

from __future__ import annotations

import _thread

from scriptdbg.analysis.locks import Hold, LockGraph
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.wait import Wait
from scriptdbg.languages.python.feeds.locks import outlook, stand_ins
from scriptdbg.languages.python.feeds.locks.lockers import BOOKS, Locker
from scriptdbg.languages.python.feeds.locks.nodes import LockWait
from scriptdbg.languages.python.feeds.locks.pools import FutureWait
from scriptdbg.languages.python.feeds.locks.sightings import Sighting, UntrackedLockWait
from scriptdbg.languages.python.feeds.locks.watcher import Watcher
from scriptdbg.languages.python.threads import Roster

_LEFT_IN_PARENT = "That was before the fork, which the thread did not come through."

_inherited: list[Hold] = []
"""What the thread that forked holds, for the debugger of the child."""


class LockTracking(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._graph = debugger.feature(LockGraph)
        self._lockers: dict[int, Locker] = {}
        self._watcher: Watcher | None = None

    def begin(self, roster: Roster) -> None:
        """It is harmless twice."""
        if self._watcher is not None:
            return
        graph = self._graph
        if not roster.is_traced:  # Its steps would enter our locks.
            graph.note = "Python's locks are not tracked beside debugpy."
            return
        graph.note, graph.outlook = None, lambda: outlook.of(graph, roster)
        roster.refine_wait = self._refine
        self._watcher = Watcher(graph, roster, self._lockers)
        BOOKS.open(lambda: self._new_locker(roster))
        stand_ins.put_in_place()
        actor = graph.actor(roster.main.thread)
        while _inherited:
            hold = _inherited.pop(0)
            actor.took(hold.lock, hold.place, may_wait=False, doubt=hold.doubt)
        self._watcher.start()
        graph.call_patrol()  # A program that counts threads must not see that one appear later.

    def abandon(self) -> None:
        """In the child of a fork. The locks live on, and other threads' holds never end."""
        if self._watcher is None:
            return
        BOOKS.close()  # The makers stay, or pickle would not find those that were imported.
        number = self._watcher.roster.number_at(_thread.get_ident())
        for actor in self._graph.actors.values():
            if actor.number == number:
                _inherited[:] = actor.held()
                continue
            actor.has_ended, actor.alias = True, f"{actor.name}, of the parent process"
            for hold in actor.held():
                hold.mishap = _LEFT_IN_PARENT

    def thread_ended(self, number: int) -> None:
        self._lockers.pop(number, None)

    def finish(self) -> None:
        if self._watcher is not None:
            BOOKS.close()
            stand_ins.take_away()
            self._watcher.stop()

    def _new_locker(self, roster: Roster) -> Locker | None:
        if (member := roster.available()) is None:
            return None
        locker = Locker(self._graph, self._graph.actor(member.thread), member.shelter)
        self._lockers[member.thread.number] = locker
        return locker

    def _refine(self, number: int, plain: Wait | None) -> Wait | None:
        """For the list of threads, which keeps its short words for all but locks and futures."""
        actor = self._graph.actors.get(number)
        waiting = actor and actor.waiting
        if isinstance(waiting, LockWait) and not waiting.has_ended:
            hold = waiting.node.hold if waiting.lock else None
            holders = () if hold is None or hold.actor.has_ended else (hold.actor.number,)
            held = "".join(f", held by thread {each}" for each in holders)
            return Wait(lambda: waiting.node.title() + held, lambda: holders)
        if not isinstance(waiting, Sighting) or waiting.is_over() or (plain and plain.is_join):
            return plain
        is_worded = plain is not None and not isinstance(waiting, UntrackedLockWait | FutureWait)
        return plain if is_worded else Wait(waiting.describe, lambda: tuple(waiting.threads()))


def install(debugger: Debugger, roster: Roster) -> None:
    tracking = debugger.feature(LockTracking)
    if debugger.checks.track_locks:
        tracking.begin(roster)
