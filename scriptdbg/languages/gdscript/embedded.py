"""Joins the mods of a Python program to its debugger."""

from __future__ import annotations

import os
import threading
from pathlib import Path

import scriptdbg_vm.graphs.drawing  # noqa: F401  # Now, since nothing may be imported later.
from scriptdbg.captures.registry import Captures
from scriptdbg.core.debugger import Debugger
from scriptdbg.core.host import Host
from scriptdbg.core.state import MAIN
from scriptdbg.languages.gdscript import feeds
from scriptdbg.languages.gdscript.captures import CapturingHooks
from scriptdbg.languages.gdscript.guests import ErrandHooks, GuestContext, GuestHooks
from scriptdbg.languages.gdscript.language import GDScript
from scriptdbg.languages.gdscript.mods_scene import ModsScene
from scriptdbg.languages.gdscript.sources import source_of
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg.languages.gdscript.supply import supply_instruments
from scriptdbg_vm import hooks
from scriptdbg_vm.embedding import watching
from scriptdbg_vm.embedding.machine import ModMachine
from scriptdbg_vm.runtime import context as vm
from scriptdbg_vm.runtime.script import Script


def install(debugger: Debugger, captures: Captures) -> None:
    """For the mods that are loaded, and those to come. Any earlier debugger loses them."""
    supply_instruments()
    watching.watch(_Watcher(debugger, captures))


class _ModLanguage(GDScript):
    def locate(self, spelling: str) -> Path | None:
        """A plain `main.gd` is left to match the end of any path, and so that of every mod."""
        return super().locate(spelling) if spelling.startswith("res://") else None


class _Watcher(watching.Watcher):
    def __init__(self, debugger: Debugger, captures: Captures) -> None:
        assert debugger.host is not None
        self.debugger = debugger
        self.captures = captures
        self.host: Host = debugger.host
        self.language = _ModLanguage()
        self.pid = os.getpid()
        self._scripts: dict[Path, list[Script]] = {}  # Oldest first. Under the debugger's lock.
        with self.host.inside(), debugger.lock:
            debugger.languages.append(self.language)
            feeds.install(debugger)
        captures.set_scene(ModsScene(self.language, self.main_of), owner=self)

    def hooks_for(self, machine: ModMachine) -> hooks.Hooks:
        self.language.roots = tuple(each.loader.root for each in watching.machines())
        return _ModHooks(self, machine)

    def frame_ended(self) -> None:
        if threading.get_ident() == threading.main_thread().ident:
            self.captures.end_frame(self.debugger)

    def main_of(self, machine: ModMachine) -> ScriptContext:
        """What main runs a mod's captures beside."""
        segment = GuestContext(self.language, machine.main, self.debugger, self.host)
        segment.thread = self.debugger.threads[MAIN]
        return segment

    def add_script(self, script: Script) -> None:
        with self.host.inside(), self.debugger.lock:
            scripts = self._scripts.setdefault(script.path, [])
            if script not in scripts:
                scripts.append(script)
                self._publish(scripts)

    def remove_scripts(self, gone: list[Script]) -> None:
        """After a reload that failed, this gives the breakpoints back to the old code."""
        with self.host.inside(), self.debugger.lock:
            for script in gone:
                scripts = self._scripts.get(script.path, [])
                scripts[:] = [each for each in scripts if each is not script]
                if scripts:
                    self._publish(scripts)

    def _publish(self, scripts: list[Script]) -> None:
        """Several mods may load one file. Its breakpoints go in all that have the newest text."""
        twins = (each for each in scripts if each.source.text == scripts[-1].source.text)
        self.debugger.add_source(source_of(self.language, *twins))


class _ModHooks(CapturingHooks):
    def __init__(self, watcher: _Watcher, machine: ModMachine) -> None:
        with watcher.host.inside():
            super().__init__(watcher.debugger, watcher.captures)
        self._watcher = watcher
        self._machine = machine
        self._main = watcher.main_of(machine)

    def thread_started(self, context: vm.Context) -> hooks.ThreadHooks:
        watcher = self._watcher
        segment = GuestContext(watcher.language, context, watcher.debugger, watcher.host)
        try:
            if (thread := watcher.host.enter(segment)) is None:
                return ErrandHooks()
            segment.thread = thread
            return GuestHooks(watcher.debugger, segment)
        except BaseException:  # From a signal handler.
            watcher.host.leave(segment)
            raise

    def script_loaded(self, script: Script) -> None:
        self._watcher.add_script(script)

    def mod_closed(self) -> None:
        self._captures.drop(self)
        self._watcher.remove_scripts(self._machine.loader.scripts())


def _leave_the_parents_debugger() -> None:
    """Its lock may be held for ever. A child that is followed may have its own by now."""
    if isinstance(watching.watcher, _Watcher) and watching.watcher.pid != os.getpid():
        watching.watch(watching.Watcher())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_the_parents_debugger)
