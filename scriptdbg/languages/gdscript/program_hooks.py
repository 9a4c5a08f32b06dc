"""The hooks of the program's own threads."""

from __future__ import annotations

import weakref
from typing import cast

from scriptdbg.analysis.findings import place
from scriptdbg.analysis.locks import Hold
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg.languages.gdscript.thread_hooks import EndedHooks, ReportingHooks
from scriptdbg.languages.gdscript.waits import Place, ScriptLock
from scriptdbg_vm import hooks
from scriptdbg_vm.runtime.context import Frame

_BREAKPOINT_STATEMENT = Reason("breakpoint", "breakpoint statement", Severity.BREAKPOINT_STATEMENT)
_MAX_ERROR_TEXT = 200


class ProgramHooks(ReportingHooks):
    _context: ScriptContext

    def __init__(self, debugger: Debugger, context: ScriptContext) -> None:
        super().__init__(context.thread, context, context.vm.frames)
        self._debugger = debugger
        self.is_at_safepoint = False

    def safepoint(self, at_breakpoint: bool) -> bool:
        self.is_at_safepoint = True
        try:
            if not at_breakpoint:
                return self.thread.safepoint()
            top = self._frames[-1]
            return self.thread.safepoint((top.code, top.pc))
        finally:
            self.is_at_safepoint = False

    def breakpoint_statement(self) -> None:
        self.thread.stop_for(_BREAKPOINT_STATEMENT)

    def wait(self, wait: hooks.Wait) -> None:
        context = self._context.vm
        if wait.kind == "turn" and (turns := context.turns):
            self.thread.make_way(lambda: turns.is_offered(context))
            return
        if wait.kind == "turn" and (scheduler := context.machine.scheduler):
            self.thread.make_way(lambda: scheduler.has_turn(context))
            return
        waiting = self._waiting(wait)
        with waiting as for_the_core:
            try:
                self.actor.begin_wait(waiting)
                self.thread.wait(for_the_core)
            finally:
                self.actor.end_wait()

    def deadlocked(self, wait: hooks.Wait) -> bool:
        waiting = self._waiting(wait)
        with waiting:
            self._graph.stuck_in_place(self.actor, waiting)
        return True

    def mutex_taken(self, mutex: object, may_wait: bool) -> None:
        lock = mutex.record or ScriptLock.of(mutex, self._graph)  # type: ignore[attr-defined,arg-type]
        if frames := self._frames:
            top = frames[-1]
            self.actor.took(lock, (top.code, top.pc), may_wait)
        else:  # `lock` itself was a thread's function, or was connected to a signal.
            self.actor.took(lock, None, may_wait)

    def wake(self) -> None:
        self.thread.wake()

    def diagnosed(self, diagnostic: hooks.Diagnostic) -> None:
        super().diagnosed(diagnostic)
        if diagnostic.ends_function:
            self._blame_for_holds(diagnostic.text)
            self.thread.stop_for(Reason("error", diagnostic.text, Severity.ERROR))

    def frame_left(self, frame: Frame, successor: Frame | None) -> None:
        heir = None if successor is None else ScriptFrame(self._context, successor)
        self.thread.frame_returned(ScriptFrame(self._context, frame), heir)

    def frame_suspended(self, frame: Frame) -> None:
        self.thread.frame_suspended(ScriptFrame(self._context, frame))

    def frame_resumed(self, frame: Frame) -> None:
        self.thread.frame_resumed(ScriptFrame(self._context, frame))

    def thread_ended(self) -> None:
        self._excuse_holds()
        if len(self.thread.segments) > 1:
            self._graph.actor_ended(self.actor)
            self.thread.pop(self._context)
            return
        if self._context.vm.is_main:
            self.thread.wait_for_stops()
        self.has_ended = True
        self._debugger.remove_thread(self.thread)
        if not self._context.vm.is_main and self._context.vm.machine.scheduler is None:
            self._break_cycles()

    def _break_cycles(self) -> None:
        """Python with no GIL seldom collects them. A seeded run may yet go back to this thread."""
        self._context.vm.hooks = EndedHooks(self.number)
        self._context.thread = weakref.proxy(self.thread)

    def _script_holds(self) -> list[Hold]:
        return [each for each in self.actor.held() if isinstance(each.lock, ScriptLock)]

    def _blame_for_holds(self, error: str) -> None:
        """An error ends the function at once, past any `unlock` further down."""
        if not self._frames:
            return
        top = self._frames[-1]
        where = ScriptFrame(self._context, top).location()
        first_line = error.partition("\n")[0][:_MAX_ERROR_TEXT]
        for hold in self._script_holds():
            if not hold.is_stranded:
                hold.is_stranded = bool(hold.place) and cast(Place, hold.place)[0] is top.code
                hold.mishap = (
                    f"A script error ended {where.function} at {place(where)} "
                    f"while it held the lock: {first_line}"
                )

    def _excuse_holds(self) -> None:
        """A thread that was cut short with its program or its mod has abandoned nothing."""
        if self._context.vm.was_stopped:
            for hold in self._script_holds():
                hold.lock.releasing()
