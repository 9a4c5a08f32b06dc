"""What can be told of a register before the code runs, so that fewer instructions need a probe."""

from __future__ import annotations

from scriptdbg_vm.bytecode.probe import Site
from scriptdbg_vm.probes.effects import CONTAINERS
from scriptdbg_vm.values.types import Type

_NO_CONTAINER = frozenset(
    {"subtract", "multiply", "divide", "remainder", "unary", "is", "get_component"}
    | {"call_abs", "call_extreme", "call_str"}
)
_NO_CONTAINER_ENDINGS = ("_ints", "_floats", "_strings", "_constant", "_constant_to_int")


def may_hold_container(site: Site, register: int) -> bool:
    """Tell whether it may hold an array or a dictionary as this instruction begins."""
    code = site.code
    if register in code.constants:
        return type(code.template[register]) in CONTAINERS
    for local in code.locals_at(site.pc):
        if local.register == register:
            return _admits_container(local.type)
    pc = site.pc
    while pc > 0 and pc not in code.safepoints:  # A temporary gets its value within the statement.
        pc -= 1
        opcode = code.instructions[pc].opcode
        if "Jump" in opcode.operands.values() or opcode.name == "move":
            break  # It may have got one in each branch.
        if code.instructions[pc].destination == register:
            return _may_give_container(Site(code, pc))
    return True


def _may_give_container(site: Site) -> bool:
    name, operands = site.opcode.name, site.operands
    if "field" in operands:
        return _admits_container(operands["field"].type)
    if "builtin" in operands:
        return _admits_container(operands["builtin"].returns)
    if "declared" in operands and name != "is":
        return name.startswith("new_") or _admits_container(operands["declared"])
    return name not in _NO_CONTAINER and not name.endswith(_NO_CONTAINER_ENDINGS)


def _admits_container(declared: Type) -> bool:
    return declared.cls is None or declared.cls in CONTAINERS
