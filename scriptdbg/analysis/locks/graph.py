"""The wait-for graph of one debugger."""

from __future__ import annotations

import _thread
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic

from scriptdbg.analysis.findings import Findings
from scriptdbg.analysis.locks import hangs
from scriptdbg.analysis.locks.dump import may_be_long
from scriptdbg.analysis.locks.judge import FAREWELL, LOOK_SECONDS, Judge
from scriptdbg.analysis.locks.model import Actor, Hold, Outlook, Waiting, WaitKind
from scriptdbg.analysis.locks.order import LockOrder, Nesting
from scriptdbg.analysis.locks.patrol import Patrol
from scriptdbg.analysis.locks.wording import Explainer
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.reasons import Severity
from scriptdbg.core.state import MAIN
from scriptdbg.core.stderr import say
from scriptdbg.core.thread import DebugThread

WaitListener = Callable[[Actor, Waiting, bool], None]
"""Called on a thread as its wait begins (true) and ends (false), perhaps outside its shelter."""

MAX_LEFT_BEHIND = 1000
_PATIENCE_SECONDS = 2.0
"""For a look that is under way. It may be writing to a stderr that nobody reads."""
_HAS_EDGES = WaitKind.LOCK, WaitKind.JOIN


class LockGraph(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.wait_listeners: tuple[WaitListener, ...] = ()
        """Replace it whole, with the debugger's lock held."""
        self.outlook: Callable[[], Outlook] = lambda: Outlook(debugger.host is not None)
        """A host that tracks its locks replaces this. It is called with the debugger's lock."""
        self.note = None if debugger.host is None else "Python's locks are not tracked."
        """Which locks cannot be seen."""
        self.actors: dict[int, Actor] = {}
        self._order = LockOrder(self._warn_of_order)
        self._findings = debugger.feature(Findings)
        self._judge = Judge(self)
        self._judging = _thread.RLock()
        self._patrol = Patrol(self.look, self._needs_patrol)
        self._is_finished = self._has_faulted = False

    def actor(self, thread: DebugThread) -> Actor:
        """The same for all the thread's languages. It takes no lock."""
        number = thread.number
        if (actor := self.actors.get(number)) is None:
            actor = self.actors.setdefault(number, Actor(self, thread))
            if number not in self.debugger.machine.threads:  # A finalizer, after its thread's end.
                self.actors.pop(number, None)
        return actor

    def everyone(self) -> list[Actor]:
        """With those that have never touched a lock, which the graph does not keep."""
        with self.debugger.lock:
            self.outlook()  # It has a host find its threads.
            threads = self.debugger.threads
            return [self.actors.get(n) or Actor(self, thread) for n, thread in threads.items()]

    def nested(self, held: Sequence[Hold], hold: Hold) -> None:
        """A thread takes a lock, for which it would wait, while it holds others."""
        self._order.nested(held, hold)

    def wait_begun(self, actor: Actor, waiting: Waiting) -> None:
        for listener in self.wait_listeners:
            listener(actor, waiting, True)
        if waiting.kind in _HAS_EDGES and hangs.may_be_hung(actor, self.actors):
            self.call_patrol(is_urgent=True)
        elif not self._patrol.is_awake and self._is_worth_watching(actor, waiting):
            self.call_patrol()

    def actor_ended(self, actor: Actor) -> None:
        actor.ended_at, actor.has_ended = monotonic(), True
        left_behind = self._judge.left_behind
        actor.holds = held = actor.held()  # Each refers back to it, and need not be collected.
        if held:
            if len(left_behind) < MAX_LEFT_BEHIND:
                left_behind.extend((monotonic(), each) for each in held if each.doubt is None)
            self.call_patrol(is_urgent=any(each.doubt is None for each in held))

    def stuck_in_place(self, actor: Actor, waiting: Waiting) -> None:
        """A program without threads is about to end, because nothing could end this wait."""
        actor.waiting = waiting
        finding = self._judge.in_place(hangs.Blocked.of(actor, waiting))
        actor.thread.stop_for(replace(finding.reason("deadlock"), severity=Severity.FATAL))
        actor.waiting = None
        if self.debugger.machine.is_travelling:  # It does not end, but goes back.
            return
        self._is_finished = True  # The threads that are now unwound have abandoned nothing.
        self._findings.say_once(finding)
        say(FAREWELL)

    def look(self, is_last: bool = False) -> float:
        """Report what there is to, and give the seconds until the next look."""
        with self._judging:
            # On a journey, threads and their holds are taken down and put back one by one.
            is_idle = self._is_finished or self.debugger.machine.is_travelling
            try:
                return LOOK_SECONDS if is_idle else self._judge.look(is_last)
            except Exception as fault:  # It must reach no thread of the program's, nor end ours.
                if not self._has_faulted:
                    self._has_faulted = True
                    say(f"a fault in the debugger, which may miss a deadlock: {fault!r}")
                return LOOK_SECONDS

    def catch_up(self) -> None:
        """The program is about to end, and must not outrun the report of a cycle."""
        if self._needs_patrol() and self._judging.acquire(timeout=_PATIENCE_SECONDS):
            try:
                self.look(is_last=True)
            finally:
                self._judging.release()

    def thread_ended(self, number: int) -> None:
        if actor := self.actors.pop(number, None):
            self.actor_ended(actor)

    def landed(self) -> None:
        self._judge.landed_at = monotonic()

    def detached(self) -> None:
        self._judge.stuck_told_after = None

    def finish(self) -> None:
        self.catch_up()
        self._is_finished = True

    def _is_worth_watching(self, actor: Actor, waiting: Waiting) -> bool:
        """No stall is complete without main."""
        if self.debugger.checks.dump_after is not None and may_be_long(waiting):
            return True
        return not waiting.is_timed and (waiting.kind in _HAS_EDGES or actor.number == MAIN)

    def _needs_patrol(self) -> bool:
        if self._is_finished:
            return False
        return bool(self._judge.left_behind) or any(
            (waiting := actor.waiting) is not None and self._is_worth_watching(actor, waiting)
            for actor in self.actors.copy().values()
        )

    def call_patrol(self, is_urgent: bool = False) -> None:
        if self.debugger.may_start_threads and not self._is_finished:
            self._patrol.call(is_urgent)

    def _warn_of_order(self, caller: Actor, cycle: Sequence[Nesting]) -> None:
        """Once for the places in the code, however many locks pass through them."""
        key = "lock_order", frozenset((each.outer_place, each.inner_place) for each in cycle)
        if not self._findings.is_known(key):
            with caller.thread.shelter:
                self._findings.report(key, Explainer({}).lock_order(cycle, self.debugger.threads))
