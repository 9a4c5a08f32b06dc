"""The VM's hooks, filled from the core."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import cast

from scriptdbg.analysis.locks import Actor, LockGraph
from scriptdbg.captures.registry import Captures
from scriptdbg.captures.viewport import Viewport
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.thread import DebugThread
from scriptdbg.instruments.kit import Instruments
from scriptdbg.languages.gdscript import feeds
from scriptdbg.languages.gdscript.captures import CapturingHooks
from scriptdbg.languages.gdscript.language import GDScript
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.scene import EngineScene
from scriptdbg.languages.gdscript.sources import source_of
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg.languages.gdscript.supply import dedicate, supply_instruments
from scriptdbg.languages.gdscript.travel.flight import FlightTimeline
from scriptdbg.languages.gdscript.travel.locks import RestoredLocks
from scriptdbg.languages.gdscript.viewport import EngineViewport
from scriptdbg.telemetry import Telemetry
from scriptdbg_vm import hooks
from scriptdbg_vm.engine.state import engine_of
from scriptdbg_vm.project.layout import Project
from scriptdbg_vm.runtime import context as vm
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.tapes.flight import FlightRecorder


class _Current(threading.local):
    context: ScriptContext | None = None
    """The outermost of this OS thread. Without threads, a Thread runs as a segment above it."""


class DebugHooks(CapturingHooks):
    """For a VM that is the program. `on_ready` is called once that has compiled: time to listen."""

    def __init__(
        self, debugger: Debugger, captures: Captures, entry: Path, on_ready: Callable[[], None]
    ) -> None:
        super().__init__(debugger, captures)
        self._debugger = debugger
        self._language = GDScript(Project(entry, ()).root)
        self._current = _Current()
        self._on_ready = on_ready
        debugger.languages.append(self._language)
        telemetry = debugger.feature(Telemetry)
        telemetry.current_thread = self._current_thread
        self.instruments: Instruments = telemetry.instruments
        supply_instruments()
        feeds.install(debugger)

    def _current_thread(self) -> DebugThread | None:
        context = self._current.context
        return None if context is None or self._debugger.lock.is_held() else context.thread

    def thread_started(self, context: vm.Context) -> hooks.ThreadHooks:
        segment, scheduler = ScriptContext(self._language, context), context.machine.scheduler
        if (outer := self._current.context) is not None:
            for each in cast(tuple[ScriptContext, ...], outer.thread.segments):
                if each.leash is not None:  # An evaluation started it, and it runs as part of that.
                    return each.leash_hooks(context, each.leash)
            segment.thread = outer.thread
            segment.thread.push(segment)
        else:
            runner = scheduler and scheduler.runner_of(context)
            number = runner.number if runner else None
            segment.thread = self._debugger.add_thread(context.name, segment, number)
            self._current.context = segment
        if context.is_main:
            self._main = segment
            dedicate(self.instruments, context.machine)
            self._captures.set_scene(EngineScene(segment))
            self._viewport = Viewport(self._debugger, EngineViewport(context.machine))
            self._captures.viewport = self._viewport
            self._debugger.timeline.on_landing = self._viewport.stay_frozen
            if isinstance(context.machine.chance, FlightRecorder):
                self._debugger.timeline = FlightTimeline(context.machine.chance)
        thread_hooks = ProgramHooks(self._debugger, segment)
        if outer is not None:
            thread_hooks.actor = Actor(
                self._debugger.feature(LockGraph), outer.thread, context.name
            )
        elif scheduler is not None:
            self._debugger.feature(RestoredLocks).give_to(thread_hooks, context)
        return thread_hooks

    def script_loaded(self, script: Script) -> None:
        self._debugger.add_source(source_of(self._language, script))

    def program_ready(self) -> None:
        self._on_ready()
        self._debugger.wait_for_start(self._main.thread)

    def frame_began(self) -> None:
        self.instruments.statistics.vitals.begin_work()

    def frame_ended(self) -> None:
        frames = engine_of(self._main.vm.machine).frame
        if self._debugger.machine.is_travelling:
            self.instruments.frame = frames
            self.instruments.statistics.vitals.skip_frame()
            return
        self.instruments.frame = frames - 1  # The run may have gone back.
        self.instruments.end_frame()
        self._captures.end_frame(self._debugger)
        self._viewport.frame_ended()

    def actions_held(self) -> int:
        return self._viewport.take_actions()

    def is_world_frozen(self) -> bool:
        return self._viewport.is_frozen() and not self._debugger.machine.is_travelling

    def frame_skipped(self, has_redrawn: bool) -> None:
        self.instruments.statistics.vitals.skip_frame()
        self._main.thread.serve_captures()
        self._viewport.frame_ended(has_changed=has_redrawn)

    def program_ending(self) -> None:
        self._debugger.feature(LockGraph).catch_up()
        self._viewport.refresh_now()
        self._main.thread.wait_for_stops()
