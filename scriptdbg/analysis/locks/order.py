"""Lock orders that could deadlock, though they did not this time.

An edge from one lock to another says that a thread waited for the second while it held the first.
A cycle of edges can hang only if each is another thread's, and no two of those held a lock in
common. So an edge keeps a few witnesses, each with its thread and all that this held.
"""

from __future__ import annotations

import _thread
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from scriptdbg.analysis.locks.model import Actor, Hold, Lock

MAX_EDGES = 10_000
FIRST_SWEEP = 32
"""Edges of locks that are gone go at this many, and then whenever the number has doubled."""
MAX_WITNESSES = 8
ENOUGH_THREADS = 3
"""Witnesses of an edge that held no more than a new one does, which make that needless."""
MAX_OUTER = 8
"""How many of a thread's newest holds get an edge. Older ones have a path through those."""
SEARCH_STEPS = 20_000
STEPS_EARNED = 30
"""By each new witness. So a dense graph costs a bounded time for each, and a sparse one, as most
are, is searched to the end."""


class Nesting(NamedTuple):
    """A witness. It keeps nothing of the thread alive."""

    outer: Lock
    outer_place: Hashable
    inner: Lock
    inner_place: Hashable
    held: frozenset[int]
    actor_id: int
    number: int
    name: str
    who: str


class LockOrder:
    def __init__(self, warn: Callable[[Actor, Sequence[Nesting]], None]) -> None:
        """`warn` is called on the thread given, with a cycle: each inner lock is the next outer."""
        self._warn = warn
        self._after: dict[Lock, dict[Lock, tuple[Nesting, ...]]] = {}  # Read with no lock.
        self._news: deque[Nesting] = deque(maxlen=MAX_EDGES)
        # Never waited for: a finalizer may take a lock in the middle of a search.
        self._busy = _thread.allocate_lock()  # Guards changes to `_after`, and all below.
        self._edges: dict[tuple[Lock, Lock], None] = {}  # Oldest first.
        self._sweep_at = FIRST_SWEEP
        self._steps = SEARCH_STEPS

    def __len__(self) -> int:
        return len(self._edges)

    def nested(self, held: Sequence[Hold], hold: Hold) -> None:
        actor, inner = hold.actor, hold.lock
        if len(held) == 1 and (edges := self._after.get(held[0].lock)):  # Most are the same again.
            for each in edges.get(inner, ()):
                if each.actor_id == actor.id and len(each.held) == 1:
                    return
        ids = frozenset([each.lock.id for each in held])
        for outer in held[-MAX_OUTER:]:
            edges = self._after.get(outer.lock)
            if edges is None or _is_news(edges.get(inner, ()), actor.id, ids):
                thread = actor.id, actor.number, actor.name, actor.who()
                self._news.append(Nesting(outer.lock, outer.place, inner, hold.place, ids, *thread))
        while self._news and self._busy.acquire(False):
            try:
                cycle = self._add(self._news.popleft()) if self._news else None
            finally:
                self._busy.release()
            if cycle:
                self._warn(actor, cycle)

    def _add(self, new: Nesting) -> tuple[Nesting, ...] | None:
        if len(self._edges) >= min(self._sweep_at, MAX_EDGES):
            self._make_room()
        edges = self._after.setdefault(new.outer, {})
        witnesses = sorted((*edges.get(new.inner, ()), new), key=lambda each: len(each.held))
        edges[new.inner] = tuple(witnesses[:MAX_WITNESSES])
        self._edges[new.outer, new.inner] = None
        self._steps = min(self._steps + STEPS_EARNED, SEARCH_STEPS)
        return self._cycle_through(new)

    def _cycle_through(self, new: Nesting) -> tuple[Nesting, ...] | None:
        """The shortest, by a search that is breadth first."""
        paths: deque[tuple[tuple[Nesting, ...], frozenset[int], frozenset[int]]]
        paths = deque([((new,), new.held, frozenset({new.actor_id}))])
        while paths:
            path, held, actors = paths.popleft()
            edges = self._after.get(path[-1].inner, {})
            for last in edges.get(new.outer, ()):
                if last.actor_id not in actors and held.isdisjoint(last.held):
                    return (*path, last)
            for witnesses in edges.values():
                if self._steps <= 0:
                    break
                self._steps -= len(witnesses)
                longer = [
                    ((*path, each), held | each.held, actors | {each.actor_id})
                    for each in witnesses
                    if each.actor_id not in actors
                    and each.inner.id not in held
                    and held.isdisjoint(each.held)
                ]
                # Trying every witness of every edge is exponential, so only short paths do.
                paths += longer if len(path) < ENOUGH_THREADS else longer[:1]
        return None

    def _make_room(self) -> None:
        """Edges of locks that are gone go first, and then the oldest."""
        live = [edge for edge in self._edges if not (edge[0].is_gone() or edge[1].is_gone())]
        is_full = len(self._edges) >= MAX_EDGES
        self._edges = dict.fromkeys(live[-(MAX_EDGES * 3 // 4) :] if is_full else live)
        self._sweep_at = max(2 * len(self._edges), FIRST_SWEEP)
        after: dict[Lock, dict[Lock, tuple[Nesting, ...]]] = {}
        for outer, inner in self._edges:
            after.setdefault(outer, {})[inner] = self._after[outer][inner]
        self._after = after


def _is_news(witnesses: Sequence[Nesting], actor_id: int, held: frozenset[int]) -> bool:
    others = 0
    for each in witnesses:
        if each.held <= held:
            if each.actor_id == actor_id:
                return False
            others += 1
    has_room = len(witnesses) < MAX_WITNESSES or len(held) < len(witnesses[-1].held)
    return has_room and others < ENOUGH_THREADS
