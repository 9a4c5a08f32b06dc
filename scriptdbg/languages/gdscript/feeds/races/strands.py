"""What orders GDScript's threads: the VM's `ordering` interface, filled from the analysis."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Hashable
from typing import cast

from scriptdbg.analysis.locks.model import Lock
from scriptdbg.analysis.races.order import Chains, Clock, Job, Strand, Who
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg_vm.embedding.contexts import ModThread
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.runtime.context import Context


class Strands(Chains):
    def __init__(self, on_fork: Callable[[], None]) -> None:
        super().__init__()
        self.on_fork = on_fork
        self._by_worker: weakref.WeakKeyDictionary[Context, Clock] = weakref.WeakKeyDictionary()

    def past_of(self, worker: Context) -> Clock | None:
        """That of the last task there which asked for its thread."""
        with self._lock:
            return self._by_worker.get(worker)

    def leave_past(self, worker: Context, past: Clock) -> None:
        with self._lock:
            self._by_worker[worker] = past


class ScriptStrand(Strand):
    """Its `locks` are pairs of the wait-for graph's lock and where that was taken."""

    __slots__ = ("knows_worker",)
    knows_worker: bool
    """Unset until it is so."""
    _chains: Strands
    locks: tuple[tuple[Lock, Hashable], ...]

    def locked(self, mutex: Mutex) -> None:
        if (lock := mutex.record) is not None and (hold := lock.hold) is not None:
            self.locks += ((lock, hold.place),)

    def unlocked(self, mutex: Mutex) -> None:
        locks = self.locks
        if locks and locks[-1][0] is mutex.record:
            self.locks = locks[:-1]
        else:
            self.locks = tuple(each for each in locks if each[0] is not mutex.record)

    def asked_for_thread(self, context: Context) -> None:
        """A task that knows its worker may choose that worker's own data, which no task on another
        could reach. So it comes after those before it that did the same."""
        if self.who.part is not None and not hasattr(self, "knows_worker"):
            self.knows_worker = True
            context.learn(self._chains.past_of(context))

    def fork(self) -> ScriptJob:
        self._chains.on_fork()
        return ScriptJob(self, self._chains)


class ScriptJob(Job):
    def __init__(self, starter: ScriptStrand, strands: Strands) -> None:
        super().__init__(starter)
        self._strands = strands

    def begin(self, context: Context, part: str | None) -> None:
        if isinstance(hooks := context.hooks, ProgramHooks):
            who = Who(hooks.thread.number, context.name, part)
            context.strand = ScriptStrand(self._strands, who, self.start)

    def end(self, context: Context) -> None:
        strand, context.strand = context.strand, None
        if strand is not None:
            if hasattr(strand, "knows_worker"):
                self._strands.leave_past(context, strand.publish())
            self.finished_by(cast(ScriptStrand, strand))

    def join(self, context: Context) -> None:
        if context.strand is not None:
            self.joined_by(cast(ScriptStrand, context.strand))


class Crossings:
    """We cannot see the host's locks and queues, so we take it that each thread that comes from the
    host has heard from all that went to it before. No race is then made up, and two of the host's
    threads race only if both are in the mod at once."""

    def __init__(self, strands: Strands) -> None:
        self._strands = strands
        self._lock = threading.RLock()  # Guards the two below. A signal handler may call a mod.
        self._past: Clock | None = None
        self._by_origin: weakref.WeakKeyDictionary[Context, ScriptStrand]
        self._by_origin = weakref.WeakKeyDictionary()

    def arrive(self, context: Context) -> None:
        if not isinstance(hooks := context.hooks, ProgramHooks):  # The debugger is behind it.
            return
        if isinstance(origin := context.origin, ModThread):
            context.strand = origin.strand
        elif context.strand is None:
            with self._lock:
                if (strand := self._by_origin.get(origin)) is None:
                    who = Who(hooks.thread.number, hooks.thread.name)
                    strand = self._by_origin[origin] = ScriptStrand(self._strands, who)
            context.strand = strand
        context.learn(self._past)

    def depart(self, context: Context) -> None:
        if (strand := cast(ScriptStrand | None, context.strand)) is not None:
            with self._lock:
                self._past = strand.publish(self._past)
            if not isinstance(context.origin, ModThread):
                strand.rest()  # The host's thread may never come back.
