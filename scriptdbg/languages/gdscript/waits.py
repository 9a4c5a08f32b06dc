"""The VM's mutexes and waits, for the wait-for graph and in words for the thread list."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import cast

from scriptdbg.analysis.findings import titled
from scriptdbg.analysis.locks import Lock, LockGraph, Waiting, WaitKind
from scriptdbg.analysis.locks.wording import listed
from scriptdbg.core.language import Location
from scriptdbg.core.state import MAIN
from scriptdbg.core.thread import DebugThread
from scriptdbg.core.wait import Wait as CoreWait
from scriptdbg.languages.gdscript.naming import name_of
from scriptdbg.languages.gdscript.places import location_at
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.engine.pool import WorkerThreadPool
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.runtime.context import Context, Frame
from scriptdbg_vm.runtime.machine import Machine
from scriptdbg_vm.runtime.objects import Object

Place = tuple[Code, int]
"""Where a mutex was taken: an instruction."""

UNKNOWN = 0
"""No thread has this number."""

_PLAIN_WAITS = {
    "delay": "delay",
    "frame": "next frame",
    "thaw": "the world to thaw",
    "idle": "a pool task to run",
}
_AFTER_WAITS_FOR = _PLAIN_WAITS | {"delay": "a delay to pass", "frame": "the next frame"}
_KINDS = {
    "mutex": WaitKind.LOCK,
    "semaphore": WaitKind.SIGNAL,
    "join": WaitKind.JOIN,
    "idle": WaitKind.IDLE,
}
_LOCK_CALL = re.compile(r"(?<![\w.\])])(\w+(?:\.\w+|\[[^\[\]]*\])*)\.(?:try_)?lock\(")
_MAX_LINE = 400
_MAX_STACKS = 4


def _stacks(thread: DebugThread | None) -> Iterator[Sequence[Frame]]:
    for segment in thread.segments if thread else ():
        if isinstance(context := getattr(segment, "vm", None), Context):
            yield context.frames


class ScriptLock(Lock):
    __slots__ = ("_graph", "mutex")
    kind = "mutex"

    def __init__(self, mutex: Mutex, graph: LockGraph) -> None:
        super().__init__()
        self.mutex = weakref.ref(mutex)
        self._graph = graph

    @classmethod
    def of(cls, mutex: Mutex, graph: LockGraph) -> ScriptLock:
        """Its first holder and its first waiter may ask at the same moment."""
        record: ScriptLock = mutex.record or vars(mutex).setdefault("record", cls(mutex, graph))
        return record

    def find_name(self) -> str | None:
        mutex, hold = self.mutex(), self.hold
        if mutex is None:
            return None
        actors = self._graph.actors.copy().values()
        waiters = [it.thread for it in actors if (wait := it.waiting) and wait.lock is self]
        main = self._graph.debugger.threads.get(MAIN)
        threads = dict.fromkeys([main, hold.actor.thread if hold else None, *waiters[:_MAX_STACKS]])
        return name_of(mutex, (stack for each in threads for stack in _stacks(each)))

    def name_at(self, place: Hashable) -> str | None:
        code, pc = cast(Place, place)
        if code.script.is_graph:
            return None
        lines, number = code.script.source.lines, code.lines[max(pc, 0)]
        found = _LOCK_CALL.findall("".join(lines[number - 1 : number])[:_MAX_LINE])
        return found[0] if len(found) == 1 else None

    def locate(self, place: Hashable) -> Location | None:
        if place is None:
            return None
        return location_at(*cast(Place, place))

    def is_gone(self) -> bool:
        return self.mutex() is None


class ScriptWaiting(Waiting):
    """It keeps nothing of the script's alive after its `with` block, since a reader may keep it."""

    def __init__(
        self,
        wait: Wait,
        graph: LockGraph,
        thread: DebugThread,
        machine: Machine,
        threads_of: Callable[[Iterable[Context]], list[tuple[int, bool]]],
    ) -> None:
        """`threads_of` gives each one's number, and whether it has ended."""
        lock = ScriptLock.of(wait.resource, graph) if isinstance(wait.resource, Mutex) else None
        super().__init__(_KINDS.get(wait.kind, WaitKind.SLEEP), lock, wait.deadline is not None)
        self.since = wait.since
        if wait.idle_at is not None:
            self.kind, self.is_timed, self.polled_at = WaitKind.IDLE, False, wait.idle_at
        self._kind = wait.kind
        self._resource = wait.resource
        self._graph = graph
        self._thread = thread
        self._machine = weakref.ref(machine)
        self._contexts = wait.holders
        self._threads_of = threads_of
        self._name: str | None = None
        self._wait: CoreWait | None = CoreWait(
            self._for_the_list, self._numbers, wait.deadline, is_join=wait.kind == "join"
        )

    def __enter__(self) -> CoreWait:
        assert self._wait is not None
        return self._wait

    def __exit__(self, *exception: object) -> None:
        self._resource, self._contexts, self._wait = None, tuple, None

    @property
    def needs_all(self) -> bool:  # type: ignore[override]
        return not self._is_queued()

    def threads(self) -> tuple[int, ...]:
        """Any worker could take up a task that none has yet."""
        if self._is_queued() and (pool := self._pool()):
            numbers = tuple([number for number, _ in self._threads_of(pool.workers())])
            return () if UNKNOWN in numbers else numbers
        return self._numbers()

    def remark(self) -> str | None:
        queued = pool.queued() if (pool := self._pool()) else ()
        if not queued:
            return None
        tasks = "a task" if len(queued) == 1 else f"{len(queued)} tasks"
        return f"The pool has {tasks} queued and no worker free: {listed(dict.fromkeys(queued))}."

    def describe(self) -> str:
        if self._kind in _AFTER_WAITS_FOR:
            return _AFTER_WAITS_FOR[self._kind]
        if self._kind != "join":
            return self._title() if self.lock or self._semaphore_name() else "a semaphore"
        who = ", ".join(f"thread {number}" for number in self._numbers())
        if isinstance(task := self._resource, int):
            return f"pool task {task}" + (f", on {who}" if who else ", which has no worker yet")
        return f"{who or 'a thread'} to end"

    def is_over(self) -> bool:
        if self.lock is not None:
            return self.lock.hold is None
        if holders := self._holders():  # Joiners are woken only after we hear of the end.
            return all(has_ended for _, has_ended in holders)
        state = self._graph.debugger.machine.threads.get(self._thread.number)
        return state is None or state.wait is not self._wait or not state.is_blocked()

    def _holders(self) -> list[tuple[int, bool]]:
        return [each for each in self._threads_of(self._contexts()) if each[0] != UNKNOWN]

    def _numbers(self) -> tuple[int, ...]:
        return tuple([number for number, _ in self._holders()])

    def _is_queued(self) -> bool:
        return isinstance(self._resource, int) and not self._contexts()

    def _pool(self) -> WorkerThreadPool | None:
        machine = self._machine()
        return None if machine is None else engine_of(machine).pool

    def _for_the_list(self) -> str:
        if self._kind in _PLAIN_WAITS:
            return _PLAIN_WAITS[self._kind]
        who = self._who()
        if self._kind == "join" and isinstance(self._resource, int):
            return f"join of pool task {self._resource}" + (f", on {who}" if who else "")
        if self._kind == "join":
            return f"join of {who or 'a thread'}"
        return f"{self._title()}, held by {who}" if who else self._title()

    def _who(self) -> str:
        return ", ".join(f"thread {n}{' (ended)' * has_ended}" for n, has_ended in self._holders())

    def _title(self) -> str:
        return (
            self.lock.title() if self.lock else titled("semaphore", self._semaphore_name()).rstrip()
        )

    def _semaphore_name(self) -> str:
        # The search is slow, and a list of threads asks again and again.
        if self._name is None and isinstance(semaphore := self._resource, Object):
            main = self._graph.debugger.threads.get(MAIN)
            self._name = name_of(semaphore, (*_stacks(main), *_stacks(self._thread))) or ""
        return self._name or ""
