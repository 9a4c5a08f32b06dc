"""Loading scripts, from any thread.

Loading has two steps. Compiling happens under one lock, and runs no script and no hook. Preparing
runs static initialisers with no lock held: a thread claims a script while it announces or
initialises it, and another that needs the script waits for that as it would for a mutex.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scriptdbg_vm.compiler.compilation import Compilation
from scriptdbg_vm.compiler.problems import CompileFailed
from scriptdbg_vm.hooks import Wait
from scriptdbg_vm.project.layout import Autoload, Project
from scriptdbg_vm.runtime.ordering import Past
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.runtime.waiting import Waiters
from scriptdbg_vm.syntax.source import CompileError
from scriptdbg_vm.values.calls import Steps
from scriptdbg_vm.values.errors import LoggedError, ScriptError

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context
    from scriptdbg_vm.runtime.machine import Machine


class _Claim(NamedTuple):
    thread: int
    context: Context | None


class Loader:
    def __init__(self, machine: Machine, entry: Path, stubs: Sequence[Path]) -> None:
        self._machine = machine
        self.project = Project(entry, stubs, confined=machine.is_confined)
        self.root = self.project.root
        self.autoloads = self.project.autoloads
        self._compiler_lock = threading.Lock()
        self._lock = threading.Lock()  # Guards the three below, and is never held for long.
        self._scripts: dict[Path, Script] = {}
        self._claims: dict[Script, _Claim] = {}
        self._ready: dict[Script, Past] = {}
        self._waiters = Waiters()

    def scripts(self) -> list[Script]:
        """Takes no lock, since a fork's child may ask."""
        return list(self._scripts.copy().values())

    def resolve(self, path: str) -> Path:
        return self.project.resolve(path)

    def compile(self, path: Path) -> Script:
        """Compile a script and all that it needs, and run none of it.

        Raises CompileFailed, or ScriptError if the file cannot be read.
        """
        with self.compiling() as compilation:
            script = compilation.open(Path(os.path.realpath(path)))
        assert script is not None
        return script

    def compile_autoload(self, autoload: Autoload) -> Script:
        """Raises CompileFailed."""
        with self.compiling() as compilation:
            script = self.open_autoload(compilation, autoload)
        assert script is not None
        return script

    def open_autoload(self, compilation: Compilation, autoload: Autoload) -> Script | None:
        """Add an autoload to a compilation, or else a problem at its line of project.godot."""
        try:
            return compilation.open(self.resolve(autoload.path))
        except ScriptError as error:
            message = (
                f'Cannot load the autoload "{autoload.name}". {error.text} '
                f'A stub with "class_name {autoload.name}" can take its place.'
            )
            source = self.project.settings
            compilation.errors.append(CompileError(message, source, autoload.line, 1))
            return None

    @contextmanager
    def compiling(self) -> Iterator[Compilation]:
        """Lend a compilation. On leaving, it is finished and its scripts count as loaded."""
        with self._compiler_lock, self._machine.apart():
            compilation = Compilation(self._machine, self.project, self._scripts)
            yield compilation
            scripts = compilation.finish()
            if (scheduler := self._machine.scheduler) is not None:
                scheduler.admit(scripts)
            with self._lock:
                self._scripts.update({script.path: script for script in scripts})
                claim = _Claim(threading.get_ident(), self._machine.current())
                self._claims.update(dict.fromkeys(scripts, claim))
        try:
            for script in scripts:
                self._machine.hooks.script_loaded(script)
        finally:
            self._release(scripts)

    def load(self, context: Context, path: str) -> Steps:
        """GDScript's `load`."""
        beside = context.frames[-1].code.script.path if context.frames else None
        found = self.project.resolve(path, beside if path.startswith(".") else None)
        try:
            script = self.compile(found)
        except ScriptError as error:
            raise LoggedError(error.text) from None
        except CompileFailed as error:
            raise ScriptError(f'The script "{path}" does not compile.\n{error}') from None
        yield from self.prepare(context, script)
        return script.main_class

    def initialize(self, context: Context, scripts: Sequence[Script] | None = None) -> Steps:
        """Prepare these scripts, or else every one that has been compiled."""
        for script in self.scripts() if scripts is None else scripts:
            yield from self.prepare(context, script)

    def prepare(self, context: Context, script: Script) -> Steps:
        """Run the static initialisers of a script and of those it needs, unless they have run."""
        for each in _needs_first(script):
            if self._claim(context, each):
                try:
                    for cls in each.classes:
                        yield from cls.initialize()
                except BaseException:  # An aside was unwound, so the next to need it starts over.
                    for cls in each.classes:
                        cls.reset_statics()
                    raise
                else:
                    with self._lock:
                        self._ready[each] = context.publish()
                finally:
                    self._release([each])
            else:
                context.learn(self._ready.get(each))

    def _claim(self, context: Context, script: Script) -> bool:
        """Return false if the script is ready, or if this very thread is busy with it."""
        claim = _Claim(threading.get_ident(), context)

        def attempt() -> bool:
            with self._lock:
                if script in self._ready:
                    return True
                return self._claims.setdefault(script, claim).thread == claim.thread

        def holders() -> tuple[Context, ...]:
            holder = self._claims.get(script)
            return (holder.context,) if holder and holder.context else ()

        context.wait(Wait("mutex", script.main_class, holders=holders), attempt, self._waiters)
        with self._lock:
            return self._claims.get(script) is claim

    def _release(self, scripts: Sequence[Script]) -> None:
        with self._lock:
            for script in scripts:
                del self._claims[script]
        self._waiters.wake()


def _needs_first(script: Script) -> list[Script]:
    """Order a script after all that it needs, as far as cycles allow."""
    order, seen, path = [], {script}, [(script, iter(script.needs))]
    while path:
        needed = next((each for each in path[-1][1] if each not in seen), None)
        if needed is None:
            order.append(path.pop()[0])
        else:
            seen.add(needed)
            path.append((needed, iter(needed.needs)))
    return order
