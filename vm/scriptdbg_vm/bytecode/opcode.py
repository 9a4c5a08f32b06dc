"""How an instruction is described, once, for the compiler, the interpreter and the disassembler.

    @opcode
    def move(to: Out, source: In, following: Next) -> Op:
        "to = source"

        def run(r: Registers, context: Context) -> int:
            r[to] = r[source]
            return following

        return run

The parameters are the operands, and their annotations give their kinds. The docstring is the
meaning. The function links one instruction: it returns the closure that the interpreter calls,
which returns the next pc, or None to go on with whichever frame is then on top.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable as Function
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from scriptdbg_vm.values.errors import Value

if TYPE_CHECKING:
    from scriptdbg_vm.runtime.context import Context

Registers: TypeAlias = list[Value]
Op: TypeAlias = Function[[Registers, "Context"], int | None]

# The kinds of operand. One with any other annotation is a constant of the instruction itself, which
# the disassembler hides if its name starts with an underscore.
In: TypeAlias = int
"""A register that is read."""
Ins: TypeAlias = tuple[int, ...]
Out: TypeAlias = int
"""The register that takes the result. It is the first operand, and is written last."""
MaybeOut: TypeAlias = int | None
"""The same, or None to drop the result."""
Jump: TypeAlias = int
Next: TypeAlias = int
"""The instruction that follows. The linker supplies it, as the last operand."""


@dataclass(frozen=True, slots=True, eq=False)
class Opcode:
    name: str
    operands: dict[str, str]
    """The kind of each operand that the compiler supplies, by name."""
    meaning: str
    falls_through: bool
    link: Function[..., Op]


OPCODES: dict[str, Opcode] = {}


def opcode(link: Function[..., Op]) -> Opcode:
    kinds = inspect.get_annotations(link)
    operands = {name: kind for name, kind in kinds.items() if name != "return" and kind != "Next"}
    name = link.__name__.rstrip("_")
    OPCODES[name] = Opcode(name, operands, link.__doc__ or "", "Next" in kinds.values(), link)
    return OPCODES[name]


class Instruction(NamedTuple):
    opcode: Opcode
    operands: tuple[Any, ...]

    @property
    def destination(self) -> int | None:
        """The register that takes the result, if there is one."""
        first = next(iter(self.opcode.operands.values()), None)
        return self.operands[0] if first in ("Out", "MaybeOut") else None


class Linked(SimpleNamespace):
    """An instruction with the operands that it is linked with, by name. It has only its own."""

    opcode: Opcode
    following: Next
    yes: Jump
    no: Jump
    stored: Jump


ShortCut: TypeAlias = Function[..., Op | None]
"""Links a sequence of instructions as one: see `sequences.py`."""


def gatherer(registers: Ins) -> Function[[Registers], Sequence[Value]]:
    """Make the fastest function that reads these registers."""
    if len(registers) > 1:
        return itemgetter(*registers)
    return itemgetter(slice(registers[0], registers[0] + 1) if registers else slice(0))
