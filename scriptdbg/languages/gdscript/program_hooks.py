"""The hooks of the program's own threads."""

from __future__ import annotations

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg.languages.gdscript.thread_hooks import ReportingHooks
from scriptdbg_vm import hooks
from scriptdbg_vm.runtime.context import Frame

_BREAKPOINT_STATEMENT = Reason("breakpoint", "breakpoint statement", Severity.BREAKPOINT_STATEMENT)
_STOPPING_DIAGNOSTICS = {
    "script_error": ("error", Severity.ERROR),
    "assert": ("error", Severity.ERROR),
    "deadlock": ("deadlock", Severity.FATAL),
}


class ProgramHooks(ReportingHooks):
    _context: ScriptContext

    def __init__(self, debugger: Debugger, context: ScriptContext) -> None:
        super().__init__(context.thread, context, context.vm.frames)
        self._debugger = debugger

    def safepoint(self, at_breakpoint: bool) -> bool:
        if not at_breakpoint:
            return self.thread.safepoint()
        top = self._frames[-1]
        return self.thread.safepoint((top.code, top.pc))

    def breakpoint_statement(self) -> None:
        self.thread.stop_for(_BREAKPOINT_STATEMENT)

    def wait(self, wait: hooks.Wait) -> None:
        context = self._context.vm
        if wait.kind == "turn" and (turns := context.turns):
            self.thread.make_way(lambda: turns.is_offered(context))
        else:
            self.thread.wait(self._for_the_core(wait))

    def wake(self) -> None:
        self.thread.wake()

    def diagnosed(self, diagnostic: hooks.Diagnostic) -> None:
        super().diagnosed(diagnostic)
        if diagnostic.kind in _STOPPING_DIAGNOSTICS:
            name, severity = _STOPPING_DIAGNOSTICS[diagnostic.kind]
            self.thread.stop_for(Reason(name, diagnostic.text, severity))

    def frame_left(self, frame: Frame, successor: Frame | None) -> None:
        heir = None if successor is None else ScriptFrame(self._context, successor)
        self.thread.frame_returned(ScriptFrame(self._context, frame), heir)

    def frame_suspended(self, frame: Frame) -> None:
        self.thread.frame_suspended(ScriptFrame(self._context, frame))

    def frame_resumed(self, frame: Frame) -> None:
        self.thread.frame_resumed(ScriptFrame(self._context, frame))

    def thread_ended(self) -> None:
        if len(self.thread.segments) > 1:
            self.thread.pop(self._context)
            return
        if self._context.vm.is_main:
            self.thread.wait_for_stops()
        self.has_ended = True
        self._debugger.remove_thread(self.thread)
