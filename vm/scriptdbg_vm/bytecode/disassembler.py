"""Bytecode as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.runtime.native import Class
from scriptdbg_vm.runtime.script import Script
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.inspection import preview

_CONSTANT_WIDTH = 40


def disassemble(script: Script) -> str:
    """List each function's instructions under their source lines. A star marks a safepoint."""
    return "\n".join("\n".join(_listing(code)) + "\n" for code in script.codes)


def _listing(code: Code) -> Iterator[str]:
    source = code.script.source
    line, node = source.locate(code.first_line)
    parameters = ", ".join(parameter.name for parameter in code.signature.parameters)
    yield (
        f"func {code.qualified_name}({parameters})  "
        f"# {source.name}{f'#{node}' if node else f':{line}'}, {code.memo} registers"
    )
    shown = None
    for pc, (opcode, operands) in enumerate(code.instructions):
        if code.lines[pc] != shown:
            shown = code.lines[pc]
            line, node = source.locate(shown)
            text = f"#{node}" if node else source.lines[line - 1].strip().expandtabs(1)
            yield f"{line:>5} | " + "".join(c if c.isprintable() else "\ufffd" for c in text)
        described = zip(opcode.operands.items(), operands, strict=True)
        texts = [_operand(code, pc, kind, x) for (name, kind), x in described if name[0] != "_"]
        mark = "*" if pc in code.safepoints else " "
        yield f"{pc:>11}{mark} {opcode.name:<20} {', '.join(texts)}".rstrip()


def _operand(code: Code, pc: int, kind: str, operand: Any) -> str:
    match kind:
        case "In":
            return _register(code, pc, operand)
        case "Out" | "MaybeOut":
            return "_" if operand is None else _register(code, pc + 1, operand)
        case "Ins":
            return f"({', '.join(_register(code, pc, each) for each in operand)})"
        case "Jump":
            return f"-> {operand}"
    if isinstance(operand, (Builtin, Class)):
        return operand.name
    return operand.__name__ if isinstance(operand, type) else str(operand)


def _register(code: Code, pc: int, register: int) -> str:
    if register in code.constants:
        value = code.template[register]
        return value.name if isinstance(value, Class) else preview(value, _CONSTANT_WIDTH)
    names = (local.name for local in code.locals_at(pc) if local.register == register)
    return next(names, f"r{register}" if register else "self")
