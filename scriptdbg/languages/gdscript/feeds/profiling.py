"""Times GDScript's functions, in a program or in mods."""

from __future__ import annotations

import weakref
from collections.abc import Iterable

from scriptdbg.core.debugger import Debugger
from scriptdbg.core.language import Context
from scriptdbg.instruments.profiler import Profiler
from scriptdbg.instruments.profiler.tree import Subject, subject
from scriptdbg.languages.gdscript.places import location
from scriptdbg.languages.gdscript.probes import Probes
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg.telemetry.profiling import FunctionTimer, Profiling
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.bytecode.opcode import Op, Registers
from scriptdbg_vm.probes.calls import CallProbe, has_begun
from scriptdbg_vm.runtime import context as vm


def install(debugger: Debugger) -> None:
    profiling = debugger.feature(Profiling)
    with debugger.lock:
        profiling.add_timer(_Timer(debugger.feature(Probes), profiling.profiler))


class _Timer(FunctionTimer, CallProbe):
    """The debugger swaps a thread's recorder while it runs script there, so asides are not told."""

    def __init__(self, probes: Probes, profiler: Profiler) -> None:
        self._probes = probes
        self._local = profiler.local
        self._subjects: weakref.WeakKeyDictionary[Code, Subject] = weakref.WeakKeyDictionary()

    def switch(self, is_on: bool) -> None:
        (self._probes.attach if is_on else self._probes.detach)(self)

    def calls_in(self, segment: Context) -> Iterable[Subject]:
        frames = segment.vm.frames.copy() if isinstance(segment, ScriptContext) else ()
        return [self._subject(each.code) for each in frames if has_begun(each)]

    def _subject(self, code: Code) -> Subject:
        if (found := self._subjects.get(code)) is None:
            start = location(code, code.first_line)
            found = subject("function", start.function, start.path, start.line, start.anchor)
            self._subjects[code] = found
        return found

    def entering(self, code: Code, op: Op) -> Op:
        local, function = self._local, self._subject(code)

        def enter(r: Registers, context: vm.Context) -> int | None:
            local.recorder.enter(function)
            return op(r, context)

        return enter

    def returning(self, code: Code, op: Op) -> Op:
        local, function = self._local, self._subject(code)

        def leave(r: Registers, context: vm.Context) -> int | None:
            local.recorder.leave(function)
            return op(r, context)

        return leave

    def resumed(self, code: Code) -> None:
        self._local.recorder.enter(self._subject(code), 0)

    def left(self, code: Code) -> None:
        self._local.recorder.leave(self._subject(code))
