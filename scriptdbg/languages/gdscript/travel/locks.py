"""Tells the wait-for graph who holds the mutexes that a checkpoint has put back."""

from __future__ import annotations

from collections.abc import Sequence

from scriptdbg.analysis.locks import LockGraph
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.waits import ScriptLock
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.runtime.context import Context


class RestoredLocks(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._graph = debugger.feature(LockGraph)
        self._held: dict[Context, list[Mutex]] = {}  # Until the holder's thread is started again.

    def rewound(self, copies: Sequence[object]) -> None:
        self._held = {}
        for each in copies:
            for holder in each.holders() if isinstance(each, Mutex) else ():
                assert isinstance(each, Mutex)
                self._held.setdefault(holder, []).append(each)
        for actor in self._graph.actors.values():
            for hold in actor.held():
                hold.lock.releasing()
        for context in [each for each in self._held if isinstance(each.hooks, ProgramHooks)]:
            assert isinstance(context.hooks, ProgramHooks)
            self.give_to(context.hooks, context)

    def landed(self) -> None:
        self._held = {}  # What is left belongs to threads that had ended.

    def give_to(self, hooks: ProgramHooks, context: Context) -> None:
        for mutex in self._held.pop(context, ()):
            hooks.actor.took(ScriptLock.of(mutex, self._graph), mutex.taken_at, may_wait=False)
