"""Works out a plain expression with no frame and no context, for a condition in a hot loop.

Plain code only reads: it calls no script, changes nothing, has no loop and tells no probe. So it
needs no leash, and whatever it cannot settle may be evaluated again in the full way.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from typing import Any, TypeAlias

from scriptdbg_vm.bytecode import access, arithmetic, calling, data, flow, frequent
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.bytecode.opcode import OPCODES, Op, Registers
from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import Value

Glance: TypeAlias = Function[[Registers], Value]
"""It raises if the code fails, or turns out to need more than reading."""

_NO_CONTEXT: Any = None
_PLAIN = {
    *(each for each in OPCODES.values() if each.link.__module__ == arithmetic.__name__),
    *(each for name, each in OPCODES.items() if name.startswith("if_")),
    *(flow.nop, flow.jump, flow.return_, data.move, data.clear, data.is_),
    *(access.get_member, access.get_static, access.get_component),
    *(frequent.call_abs, frequent.call_extreme),
} - {arithmetic.remainder}


class _NotPlain(Exception):
    pass


def glance_at(code: Code) -> Glance | None:
    """None if the code can never be plain."""
    ops: list[Op] = []
    results: dict[int | None, int] = {}
    for pc, (opcode, operands) in enumerate(code.instructions):
        if (op := _plain_op(Site(code, pc))) is None:
            return None
        ops.append(op)
        if opcode is flow.return_:
            (results[pc],) = operands
    start = code.before_body + 1

    def glance(r: Registers) -> Value:
        pc: Any = start
        while pc not in results:
            pc = ops[pc](r, _NO_CONTEXT)
        return r[results[pc]]

    return glance


def _plain_op(site: Site) -> Op | None:
    opcode, operands, op = site.opcode, site.operands, site.code.link_alone(site.pc)
    if opcode in _PLAIN or (opcode is calling.call_plain and operands["builtin"].constant):
        return op
    if opcode is arithmetic.remainder:  # Formatting may call `_to_string`.
        return _guarded(op, operands["a"], lambda x: not isinstance(x, str))
    if opcode is access.get_index:
        return _guarded(op, operands["base"], lambda x: not isinstance(x, Object))
    if opcode is access.get_attribute:
        name = operands["name"]
        return _guarded(
            op, operands["base"], lambda x: not isinstance(x, Object) or name in x.cls.readable
        )
    if opcode in (frequent.call_size, frequent.call_has):
        return _guarded(op, operands["receiver"], lambda x: type(x) in (Array, Dictionary))
    if opcode is calling.call_likely:
        pure = {cls for cls, it in calling.plain_methods(operands["name"]).items() if it.constant}
        return _guarded(op, operands["receiver"], lambda x: type(x) in pure)
    return None


def _guarded(op: Op, register: int, is_plain: Function[[Value], bool]) -> Op:
    def run(r: Registers, context: Any) -> int | None:
        if not is_plain(r[register]):
            raise _NotPlain
        return op(r, context)

    return run
