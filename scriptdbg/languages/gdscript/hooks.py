"""The VM's hooks, filled from the core."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.errors import BadRequest
from scriptdbg.languages.gdscript.captures import ScriptProfiler, call_capture
from scriptdbg.languages.gdscript.language import GDScript, ScriptSource
from scriptdbg.languages.gdscript.plain import to_plain
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.scene import EngineScene
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm import hooks
from scriptdbg_vm.engine.debugger import EngineProfiler
from scriptdbg_vm.project.layout import Project
from scriptdbg_vm.runtime import context as vm
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.values.errors import LoggedError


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
            for each in cast(tuple[ScriptContext, ...], outer.thread.segments):
                if each.leash is not None:  # An evaluation started it, and it runs as part of that.
                    return each.leash_hooks(context, each.leash)
            segment.thread = outer.thread
            segment.thread.push(segment)
        else:
            segment.thread = self._debugger.add_thread(context.name, segment)
            self._current.context = segment
        if context.is_main:
            self._main = segment
            self._captures.scene = EngineScene(segment)
        return ProgramHooks(self._debugger, segment)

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
