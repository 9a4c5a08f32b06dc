"""Script that runs in a mod: a segment above its host's frames, and its hooks."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import cast

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.host import Host
from scriptdbg.languages.gdscript.language import GDScript
from scriptdbg.languages.gdscript.program_hooks import ProgramHooks
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm import hooks
from scriptdbg_vm.engine.locks import Mutex
from scriptdbg_vm.runtime import context as vm

_NAP_SECONDS = 0.05


class GuestContext(ScriptContext):
    host: Host

    def __init__(
        self, language: GDScript, context: vm.Context, debugger: Debugger, host: Host
    ) -> None:
        super().__init__(language, context)
        self.host = host
        self._machine = debugger.machine

    def trap(self) -> None:
        """Every crossing asks for this, and with no client there is nothing to check in for."""
        if self._machine.attached:
            self.vm.trap = True


class GuestHooks(ProgramHooks):
    _context: GuestContext

    def call_host(self, function: Callable[[], object]) -> object:
        with self._context.host.calling_back():
            return function()

    def timed_wait(self, wait: hooks.Wait) -> float:
        """A wait that a stop falls into is free: the debugger may be holding what it waits for."""
        machine = self._debugger.machine
        stop, was_stopping = machine.stop, machine.is_stopping()
        seconds = super().timed_wait(wait)
        return 0.0 if was_stopping or machine.stop != stop else seconds

    def thread_ended(self) -> None:
        self.has_ended = self._context.vm.origin is self._context.vm
        if self.has_ended:
            self._excuse_holds()
        self._context.host.leave(self._context)


class ErrandHooks(hooks.ThreadHooks):
    """The debugger runs the host's code, and that has called a mod. Nothing stops in it."""

    is_errand = True

    def mutex_releasing(self, mutex: object) -> None:
        if record := cast(Mutex, mutex).record:
            record.releasing()

    def wait(self, wait: hooks.Wait) -> None:
        """The host can interrupt its code only while that is awake."""
        soon = time.monotonic() + _NAP_SECONDS
        super().wait(replace(wait, deadline=min(wait.deadline or soon, soon)))
