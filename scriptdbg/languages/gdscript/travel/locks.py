"""Tells the wait-for graph who holds the mutexes that a checkpoint has put back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from scriptdbg.analysis.locks import Actor, Hold, LockGraph
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.feature import Feature
from scriptdbg.core.state import MAIN
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg.languages.gdscript.waits import UNKNOWN, ScriptLock
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.runtime.context import Context


class RestoredLocks(Feature):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._graph = debugger.feature(LockGraph)
        self._held: dict[Context, list[Mutex]] = {}  # Until the holder's thread is started again.
        self._abandoned: dict[int, Hold] = {}  # By the mutex's serial.

    def thread_ended(self, number: int) -> None:
        context = cast(ScriptContext, self.debugger.threads[number].segments[0]).vm
        for hold in context.hooks.actor.held() if isinstance(context.hooks, ProgramHooks) else ():
            if isinstance(hold.lock, ScriptLock) and (mutex := hold.lock.mutex()) is not None:
                self._abandoned[mutex.serial] = hold

    def rewound(self, copies: Sequence[object]) -> None:
        for actor in self._graph.actors.values():
            for hold in actor.held():
                hold.lock.releasing()
        main = cast(ScriptContext, self.debugger.threads[MAIN].segments[0])
        live = {main.vm, *engine_of(main.vm.machine).threads.contexts()}
        self._held = {}
        for mutex in (each for each in copies if isinstance(each, Mutex)):
            for holder in mutex.holders():
                if holder in live:
                    self._held.setdefault(holder, []).append(mutex)
                else:
                    self._abandon(mutex, ScriptContext(main.language, holder))
        self.give_to(cast(ProgramHooks, main.vm.hooks), main.vm)

    def give_to(self, hooks: ProgramHooks, context: Context) -> None:
        for mutex in self._held.pop(context, ()):
            hooks.actor.took(ScriptLock.of(mutex, self._graph), mutex.taken_at, may_wait=False)

    def _abandon(self, mutex: Mutex, holder: ScriptContext) -> None:
        """A seek may have leapt over its holder's end, and then only its name is known."""
        lock, name = ScriptLock.of(mutex, self._graph), holder.vm.name
        if earlier := self._abandoned.get(mutex.serial):
            actor = earlier.actor
        else:
            actor = Actor(self._graph, DebugThread(self.debugger, UNKNOWN, name, holder), name)
            actor.ended_at, actor.has_ended = 0.0, True
        lock.hold = Hold(lock, actor, mutex.taken_at, None)
        lock.hold.mishap = earlier.mishap if earlier else None
