"""The VM's hooks, filled from the core."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.core.reasons import Reason, Severity
from scriptdbg.core.thread import Wait
from scriptdbg.languages.gdscript.captures import ScriptProfiler, call_capture
from scriptdbg.languages.gdscript.language import GDScript, ScriptSource
from scriptdbg.languages.gdscript.plain import to_plain
from scriptdbg.languages.gdscript.scene import EngineScene
from scriptdbg.languages.gdscript.stack import ScriptContext, ScriptFrame
from scriptdbg.languages.gdscript.waits import describe_wait
from scriptdbg_vm import hooks
from scriptdbg_vm.engine.debugger import EngineProfiler
from scriptdbg_vm.project.layout import Project
from scriptdbg_vm.runtime import context as vm
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.values.errors import LoggedError

_BREAKPOINT_STATEMENT = Reason("breakpoint", "breakpoint statement", Severity.BREAKPOINT_STATEMENT)
_STOPPING_DIAGNOSTICS = {
    "script_error": ("error", Severity.ERROR),
    "assert": ("error", Severity.ERROR),
    "deadlock": ("deadlock", Severity.FATAL),
}


class _Current(threading.local):
    context: ScriptContext | None = None
    """The outermost of this OS thread. Without threads, a Thread runs as a segment above it."""


class DebugHooks(hooks.Hooks):
    """For one VM. `on_ready` is called when the program has compiled: the time to listen."""

    is_debugging = True

    def __init__(
        self, debugger: Debugger, captures: Captures, entry: Path, on_ready: Callable[[], None]
    ) -> None:
        self._debugger = debugger
        self._captures = captures
        self._language = GDScript(Project(entry, ()).root)
        self._current = _Current()
        self._main: ScriptContext
        self._on_ready = on_ready
        debugger.languages.append(self._language)

    def thread_started(self, context: vm.Context) -> hooks.ThreadHooks:
        segment = ScriptContext(self._language, context)
        if (outer := self._current.context) is not None:
            segment.thread = outer.thread
            segment.thread.push(segment)
        else:
            segment.thread = self._debugger.add_thread(context.name, segment)
            self._current.context = segment
        if context.is_main:
            self._main = segment
            self._captures.scene = EngineScene(segment)
        return _ThreadHooks(self._debugger, segment)

    def script_loaded(self, script: Script) -> None:
        self._debugger.add_source(ScriptSource(self._language, script))

    def program_ready(self) -> None:
        self._on_ready()
        self._debugger.wait_for_start(self._main.thread)

    def frame_ended(self) -> None:
        self._debugger.frame_number += 1
        self._captures.end_frame(self._main.thread)

    def program_ending(self) -> None:
        self._main.thread.wait_for_stops()

    def capture_changed(self, prefix: str, callable: object) -> None:
        capture = (
            None if callable is None else functools.partial(call_capture, self._main, callable)
        )
        with _refusals_logged():
            self._captures.set_capture(prefix, capture)

    def profiler_changed(self, name: str, profiler: EngineProfiler | None) -> None:
        self._captures.set_profiler(
            name, ScriptProfiler(self._main, profiler) if profiler else None
        )

    def message_sent(self, name: str, data: object) -> None:
        with _refusals_logged():
            self._captures.send(name, to_plain(data))


@contextmanager
def _refusals_logged() -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        raise LoggedError(f"EngineDebugger: {error}.") from None


class _ThreadHooks(hooks.ThreadHooks):
    def __init__(self, debugger: Debugger, context: ScriptContext) -> None:
        self.thread = context.thread
        self._debugger = debugger
        self._context = context
        self._frames = context.vm.frames

    def safepoint(self, at_breakpoint: bool) -> bool:
        top = self._frames[-1]
        return self.thread.safepoint((top.code, top.pc) if at_breakpoint else None)

    def breakpoint_statement(self) -> None:
        self.thread.stop_for(_BREAKPOINT_STATEMENT)

    def wait(self, wait: hooks.Wait) -> None:
        def holders() -> tuple[int, ...]:
            found = (holder.origin.hooks for holder in wait.holders())
            return tuple(each.thread.number for each in found if isinstance(each, _ThreadHooks))

        def describe() -> str:
            names = [
                f"thread {number}{'' if number in self._debugger.threads else ' (ended)'}"
                for number in holders()
            ]
            return describe_wait(wait, self._frames, names)

        self.thread.wait(Wait(describe, holders, wait.deadline, is_join=wait.kind == "join"))

    def wake(self) -> None:
        self.thread.wake()

    def printed(self, text: str) -> None:
        self.thread.report("print", text)

    def diagnosed(self, diagnostic: hooks.Diagnostic) -> None:
        kind = "warning" if diagnostic.kind == "warning" else "error"
        self.thread.report(kind, diagnostic.text, self._context)
        if diagnostic.kind in _STOPPING_DIAGNOSTICS:
            name, severity = _STOPPING_DIAGNOSTICS[diagnostic.kind]
            self.thread.stop_for(Reason(name, diagnostic.text, severity))

    def frame_left(self, frame: vm.Frame, successor: vm.Frame | None) -> None:
        heir = None if successor is None else ScriptFrame(self._context, successor)
        self.thread.frame_returned(ScriptFrame(self._context, frame), heir)

    def frame_suspended(self, frame: vm.Frame) -> None:
        self.thread.frame_suspended(ScriptFrame(self._context, frame))

    def frame_resumed(self, frame: vm.Frame) -> None:
        self.thread.frame_resumed(ScriptFrame(self._context, frame))

    def thread_ended(self) -> None:
        if len(self.thread.segments) > 1:
            self.thread.pop()
            return
        if self._context.vm.is_main:
            self.thread.wait_for_stops()
        self._debugger.remove_thread(self.thread)
