"""The thread that finds the waits inside the standard library, so that those cost nothing.

It reads each thread's CPU clock now and then. Only when one has stood still from one look to the
next does it read that thread's frames, and then once.
"""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from types import FrameType
from typing import TypeVar

from scriptdbg.analysis.locks import Actor, LockGraph, Waiting, WaitKind
from scriptdbg.core import own_threads
from scriptdbg.core.parking import Parker
from scriptdbg.languages.python import glance, snapshots
from scriptdbg.languages.python.feeds.locks import motion, pools, recognising, stand_ins
from scriptdbg.languages.python.feeds.locks.lockers import Locker
from scriptdbg.languages.python.feeds.locks.sightings import Sighting
from scriptdbg.languages.python.shelter import Shelter
from scriptdbg.languages.python.threads import Roster

LOOK_SECONDS = 0.1
MAX_LOOK_SECONDS = 2.0
REST_RATIO = 100
"""It rests this many times as long as it worked, so a crowd of threads only makes it slower."""

T = TypeVar("T")

_TORN = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)
"""What comes of reading a thread that has woken meanwhile, or a class that has been patched."""


class Still:
    """A thread, for as long as it does not run."""

    def __init__(self, watcher: Watcher, ident: int) -> None:
        self.watcher = watcher
        self.ident = ident
        self.since = time.monotonic()
        self.is_examined = False
        self.published: tuple[Actor, Waiting] | None = None
        self._task = motion.task_of(ident)
        self._mark = motion.mark(ident, self._task)

    @property
    def has_no_frames(self) -> bool:
        return self._mark is None

    def has_moved(self) -> bool:
        return self._mark is None or motion.mark(self.ident, self._task) != self._mark

    def read(self, question: Callable[[Sequence[FrameType]], T]) -> T | None:
        """Ask about its frames, which nothing may keep."""
        with suppress(*_TORN):
            if not self.has_moved() and (top := self.watcher.top_frame(self.ident)):
                answer = question(snapshots.stack_from(top))
                return None if self.has_moved() else answer
        return None

    @functools.cached_property
    def pool_task(self) -> pools.Task | None:
        return self.read(recognising.task_in)

    @functools.cached_property
    def locks_entered(self) -> frozenset[int]:
        return self.read(recognising.locks_entered_in) or frozenset()


class Watcher:
    def __init__(self, graph: LockGraph, roster: Roster, lockers: dict[int, Locker]) -> None:
        """`lockers` is by thread number."""
        self.roster = roster
        self._graph = graph
        self._lockers = lockers
        self._stills: dict[int, Still] = {}
        self._interrupted: dict[int, tuple[Hashable, float]] = {}
        """The token and the start of each thread's last wait."""
        self._tops: dict[int, FrameType | None] = {}
        self._parker = Parker()
        self._is_stopped = False

    def start(self) -> None:
        own_threads.start(self._run)

    def stop(self) -> None:
        self._is_stopped = True
        self._parker.post()

    def top_frame(self, ident: int) -> FrameType | None:
        return self._tops.get(ident) or snapshots.top_frame(ident)

    def running(self, future_id: int) -> tuple[int, str | None] | None:
        """The ident of the worker that has this future's task, and the task's name."""
        for ident, _ in pools.workers():
            still = self._stills.get(ident)
            task = still.pool_task if still and still.is_examined else None
            if task and task.future_id == future_id:
                return ident, task.name
        return None

    def inside_with(self, lock_id: int) -> Still | None:
        examined = (each for each in self._stills.values() if each.is_examined)
        return next((each for each in examined if lock_id in each.locks_entered), None)

    def is_blocked(self, ident: int) -> bool:
        actor = self._graph.actors.get(self.roster.number_at(ident) or 0)
        waiting = actor and actor.waiting
        return bool(waiting and not waiting.is_timed and waiting.kind is not WaitKind.IDLE)

    def _run(self) -> None:
        seconds = LOOK_SECONDS
        while True:
            self._parker.sleep(seconds)
            if self._is_stopped or not self.roster.is_open:
                return
            began = time.thread_time()
            with glance.surveying():
                self._look()
            rest = (time.thread_time() - began) * REST_RATIO
            seconds = min(max(rest, LOOK_SECONDS), MAX_LOOK_SECONDS, 2 * seconds)

    def _look(self) -> None:
        before, stills, main = self._stills, {}, self.roster.main.ident
        for ident in motion.handles().copy().keys() | self.roster.idents():
            still = before.pop(ident, None)
            if still is not None and still.has_moved():
                self._withdraw(still)
                still = None
            stills[ident] = still or Still(self, ident)
            if still is not None and not still.is_examined:
                still.is_examined, self._tops[ident] = True, None
        for gone in before.values():
            self._withdraw(gone)
            self._interrupted.pop(gone.ident, None)
        self._stills = stills
        waits = self._examine([stills[ident] for ident in self._tops])
        has_ended = any(still.has_no_frames for still in stills.values() if still.ident != main)
        if has_ended or (waits and None in map(self.roster.number_at, stills)):
            with self.roster.debugger.lock:
                self.roster.scan()
        earlier = [still.published[1] for still in stills.values() if still.published]
        for wait in (*earlier, *(wait for _, wait in waits)):
            if isinstance(wait, Sighting):
                with suppress(*_TORN):
                    wait.refresh()
        for still, wait in waits:
            self._publish(still, wait)

    def _examine(self, stills: list[Still]) -> list[tuple[Still, Waiting]]:
        found: list[tuple[Still, Waiting | None]] = []
        unread = []
        for still in stills:
            stack = glance.stack_of(still.ident)
            if stack and any(stack[0].f_code is each for each in stand_ins.BLOCKING):
                # A signal handler that has run in the middle of its wait has taken that down.
                locker = self._lockers.get(self.roster.number_at(still.ident) or 0)
                found.append((still, locker.wait if locker else None))
            elif glance.once(recognising.may_be_waiting, stack):
                unread.append(still)
        idents = [still.ident for still in unread]
        tops = snapshots.top_frames_of(idents) if idents else []
        self._tops = dict(zip(idents, tops, strict=True))
        del tops
        for still in unread:
            found.append((still, still.read(functools.partial(recognising.recognise, still))))
            del self._tops[still.ident]
        return [(still, wait) for still, wait in found if wait is not None]

    def _publish(self, still: Still, wait: Waiting) -> None:
        thread = self.roster.debugger.threads.get(self.roster.number_at(still.ident) or 0)
        if thread is None:
            still.is_examined = False
            return
        actor = self._graph.actor(thread)
        is_evaluating = isinstance(thread.shelter, Shelter) and thread.shelter.depth
        if is_evaluating or actor.waiting is not None or wait.is_over():
            return
        if isinstance(wait, Sighting) and wait.token is not None and not wait.is_timed:
            token, since = self._interrupted.get(still.ident, (None, 0.0))
            wait.since = since if token == wait.token else wait.since
            self._interrupted[still.ident] = wait.token, wait.since
        still.published = actor, wait
        actor.begin_wait(wait)
        if wait.is_over():
            self._withdraw(still)

    def _withdraw(self, still: Still) -> None:
        published, still.published = still.published, None
        if published is not None and published[0].waiting is published[1]:
            published[0].end_wait()
