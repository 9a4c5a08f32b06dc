"""What the source calls the things that an instruction writes, as far as its bytecode tells."""

from __future__ import annotations

from scriptdbg.languages.gdscript.places import is_pin
from scriptdbg_vm.bytecode import access, flow
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.bytecode.probe import Site


def local_in(code: Code, pc: int, register: int) -> Local | None:
    """A pin is no variable: it only carries a value to its node."""
    found = (each for each in code.locals_at(pc) if each.register == register)
    return next((each for each in found if not is_pin(code, each)), None)


def local_written(site: Site) -> Local | None:
    """The one that takes the instruction's result. A new one's scope begins only after that."""
    code, pc = site.code, site.pc
    if (register := code.instructions[pc].destination) is None:
        return None
    if site.opcode is flow.next_:
        return local_in(code, site.operands["body"], register)
    if (local := local_in(code, pc, register)) or code.script.is_graph:
        return local
    for later in range(pc + 1, len(code.instructions)):
        for each in code.locals:
            if each.start == later and each.register == register:
                return each
        if later in code.safepoints or code.instructions[later].destination == register:
            break
    return None


def expression_in(code: Code, pc: int, register: int) -> str | None:
    """What the register holds as this instruction begins, such as `grid[y]` or `player.items`."""
    if register == 0:
        return "self"
    if register in code.constants:
        value = code.template[register]
        return repr(value).replace("'", '"') if type(value) in (int, str) else None
    if local := local_in(code, pc, register):
        return local.name
    while pc > 0 and pc not in code.safepoints:  # A temporary gets its value within the statement.
        pc -= 1
        if code.instructions[pc].destination == register:
            return _result_of(Site(code, pc))
    return None


def _result_of(site: Site) -> str | None:
    operands = site.operands
    if site.opcode in (access.get_member, access.get_static):
        return str(operands["field"].name)
    if site.opcode not in (access.get_attribute, access.get_index):
        return None
    base = expression_in(site.code, site.pc, operands["base"])
    if site.opcode is access.get_attribute:
        return f"{base}.{operands['name']}" if base not in (None, "self") else str(operands["name"])
    return base and f"{base}[{expression_in(site.code, site.pc, operands['index']) or '…'}]"
