"""A script's context label is the innermost local that has what `EngineDebugger.label` gave.

So it ends with its block, however that ends, and follows its function through an `await`.
"""

from __future__ import annotations

from scriptdbg.core.language import Context
from scriptdbg.core.thread import DebugThread
from scriptdbg.languages.gdscript.stack import ScriptContext
from scriptdbg_vm.engine.debugger import ContextLabel
from scriptdbg_vm.runtime.frames import Frame


def read_label(thread: DebugThread, segment: Context) -> str | None:
    if isinstance(segment, ScriptContext):
        for running in reversed(segment.vm.frames):
            for frame in running, *running.awaiters():
                if (label := _label_in(frame)) is not None:
                    return label
    return None


def _label_in(frame: Frame) -> str | None:
    registers = frame.registers
    if ContextLabel in map(type, registers):
        for local in reversed(frame.code.locals_at(frame.pc)):
            if type(label := registers[local.register]) is ContextLabel:
                return label.text
    return None
