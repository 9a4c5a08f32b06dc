"""Whom a wait for futures depends on: the workers that run their tasks, or that are in the way."""

from __future__ import annotations

import functools
import gc
import weakref
from collections.abc import Iterable, Iterator
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from scriptdbg.analysis.locks import WaitKind
from scriptdbg.languages.python.feeds.locks import motion, names
from scriptdbg.languages.python.feeds.locks.sightings import Notification, Sighting
from scriptdbg.languages.python.values import static
from scriptdbg.languages.python.values.static import attribute

if TYPE_CHECKING:
    from scriptdbg.languages.python.feeds.locks.watcher import Still

MAX_FOLLOWED = 256
"""Futures of one wait, and tasks at the front of a pool's queue."""
WORKER = ("concurrent.futures.thread", "_worker")

_MAY_BE_CANCELLED = "another thread may cancel a task that has not begun"


class Task(NamedTuple):
    future_id: int
    name: str | None

    @classmethod
    def of(cls, work_item: object) -> Task:
        function = attribute(work_item, "fn", None)
        if type(task := attribute(work_item, "task", None)) is tuple and task:
            function = task[0]
        while type(function) in (functools.partial, MethodType):
            function = function.func if type(function) is functools.partial else function.__func__
        name = function.__name__ if type(function) is FunctionType else None
        return cls(id(attribute(work_item, "future", None)), name)


class Pool(NamedTuple):
    """As a worker's `Thread` has it, with no look at a frame."""

    executor: weakref.ref[Any]
    queue: weakref.ref[Any]


def workers() -> Iterator[tuple[int, Pool]]:
    for ident, handle in motion.handles().copy().items():
        target, arguments = attribute(handle, "_target", None), attribute(handle, "_args", ())
        if type(target) is FunctionType and (target.__module__, target.__name__) == WORKER:
            for each in arguments:
                if static.name(type(each)) == "SimpleQueue":
                    yield ident, Pool(arguments[0], weakref.ref(each))


def _queued(pool: Pool) -> list[object]:
    """A SimpleQueue shows its items only to the collector. Before 3.13 they are in a list."""
    found = gc.get_referents(pool.queue())
    items = next((each for each in found if type(each) is list), found)
    return [*filter(None, items)][:MAX_FOLLOWED]


class FutureWait(Sighting):
    def __init__(
        self,
        still: Still,
        is_timed: bool,
        notification: Notification,
        futures: list[object],
        wants_all: bool,
    ) -> None:
        super().__init__(still, WaitKind.JOIN, is_timed)
        self.token = notification.token
        self._notification = notification
        self._wants_all = wants_all
        unfinished = [each for each in futures if _state(each) in ("PENDING", "RUNNING")]
        self._count = len(unfinished)
        self._futures = [*map(weakref.ref, unfinished[:MAX_FOLLOWED])]
        self._runners: dict[int, int] = {}
        self._pools: dict[int, Pool] = {}
        self._task_names: dict[int, str | None] = {}
        """All three are by a future's id."""
        self._crews: dict[Pool, list[int]] = {}

    @property
    def needs_all(self) -> bool:  # type: ignore[override]
        return self._wants_all and bool(self._running())

    @property
    def doubt(self) -> str | None:  # type: ignore[override]
        return None if self.needs_all or not self._in_state("PENDING") else _MAY_BE_CANCELLED

    def has_come(self) -> bool:
        return self._notification.has_come()

    def refresh(self) -> None:
        for key in self._in_state("RUNNING"):
            if key not in self._runners and (found := self.still.watcher.running(key)):
                self._runners[key], self._task_names[key] = found
        if pending := set(self._in_state("PENDING")):
            crews: dict[Pool, list[int]] = {}
            for ident, pool in workers():
                crews.setdefault(pool, []).append(ident)
            for pool in crews.keys() - self._crews.keys():
                for task in map(Task.of, _queued(pool)):
                    if task.future_id in pending:
                        self._pools[task.future_id] = pool
                        self._task_names[task.future_id] = task.name
            self._crews = crews

    def idents(self) -> Iterable[int]:
        running, pending = self._running(), self._in_state("PENDING")
        if self._wants_all and running:
            return running
        crews = [self._in_the_way(self._pools.get(each)) for each in pending]
        if self._wants_all:
            return next(filter(None, crews), ())
        is_known = all(crews) and len(running) + len(crews) == self._count
        return sorted({*running, *(it for crew in crews for it in crew)}) if is_known else ()

    def describe(self) -> str:
        pending = [each for each in self._in_state("PENDING") if each in self._pools]
        running = [each for each in self._in_state("RUNNING") if each in self._runners]
        many = f"{'all' if self._wants_all else 'one'} of {self._count} futures"
        if not (keys := running or pending):
            return many if self._count > 1 else "a future"
        name = self._task_names.get(keys[0])
        words = f"the future of task {name}" if name else "a future"
        words = f"{many}, such as {words}" if self._count > 1 else words
        if running:
            number = self.still.watcher.roster.number_at(self._runners[keys[0]])
            return f"{words}, which thread {number} runs"
        return f"{words}, which {self._behind(self._pools[keys[0]])}"

    def _behind(self, pool: Pool) -> str:
        executor, crew = pool.executor(), self._in_the_way(pool)
        found = None if executor is None else names.of(executor, self.since)
        of = f" of {found.name}" if found else ""
        if not crew or not all(map(self.still.watcher.is_blocked, crew)):
            return f"is still in the queue{of or ' of its pool'}"
        who = f"the one worker{of} is" if len(crew) == 1 else f"all {len(crew)} workers{of} are"
        return f"is queued in a starved pool ({who} waiting)"

    def _in_the_way(self, pool: Pool | None) -> list[int]:
        """Its workers, unless it can start another."""
        if pool is None:
            return []
        crew = self._crews.get(pool, [])
        return crew if len(crew) >= attribute(pool.executor(), "_max_workers", 0) else []

    def _running(self) -> list[int]:
        return [self._runners[it] for it in self._in_state("RUNNING") if it in self._runners]

    def _in_state(self, state: str) -> list[int]:
        futures = (each() for each in self._futures)
        return [id(each) for each in futures if _state(each) == state]


def _state(future: object) -> object:
    return attribute(future, "_state", None)
