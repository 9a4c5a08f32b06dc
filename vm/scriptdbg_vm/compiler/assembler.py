"""Lays out one function's instructions and registers.

A temporary lives until its statement ends, and a local until its block does. Either is then cleared
if it may hold an object, because a RefCounted must die with the last reference that a script has.
A clear costs as much as any instruction, so the assembler keeps track of where none is needed.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap
from typing import Any, Final, TypeGuard

from scriptdbg_vm.bytecode import access, data, flow
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.bytecode.opcode import Instruction, Opcode
from scriptdbg_vm.bytecode.sequences import SHORT_CUTS
from scriptdbg_vm.runtime.frames import VariableKind
from scriptdbg_vm.runtime.objects import Object
from scriptdbg_vm.runtime.symbols import Constant
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.types import VARIANT, Type, type_of


@dataclass(frozen=True, slots=True)
class Slot:
    """A value that is in a register at run time."""

    register: int
    type: Type
    is_scalar: bool = False
    """Whether it is known to be of no class that can hold an object, whatever its type says."""
    likely: Type = VARIANT
    """Godot's guess at an untyped variable. It is no promise, and only shapes literal arguments."""


Operand = Slot | Constant

NULL: Final = Constant(None, type_of(None))
UNKNOWN: Final = Slot(0, VARIANT)
"""Stands in for an expression that was refused, and causes no further complaint."""


def constant(value: Value) -> Constant:
    return Constant(value, value.cls.instance_type if isinstance(value, Object) else type_of(value))


def may_hold_objects(declared: Type) -> bool:
    if declared.cls is Array:
        return may_hold_objects(declared.element or VARIANT)
    if declared.cls is Dictionary:
        return any(may_hold_objects(each or VARIANT) for each in (declared.key, declared.element))
    return declared.cls in (None, objects.Object, objects.Callable)


def is_scalar(value: Operand) -> bool:
    known = isinstance(value, Slot) and value.is_scalar
    return known or value.type.cls not in (
        None,
        Array,
        Dictionary,
        objects.Object,
        objects.Callable,
    )


def likely_type(value: Operand) -> Type:
    return value.likely if isinstance(value, Slot) and value.type == VARIANT else value.type


class Label:
    pc: int


class Assembler:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.line = code.first_line
        """The line that new instructions belong to."""
        code.template.append(None)  # self
        self._constants: dict[object, int] = {}
        self._free: list[int] = []
        self._temporaries: dict[int, bool] = {}
        """Those of the current statement, and whether each needs clearing."""
        self._borrowed: set[int] = set()
        """The temporaries that were read out of a member or an element, which still holds them."""
        self._overwritten: set[int] = set()
        """The borrowed temporaries that took a second value."""
        self.scalar_locals: set[int] = set()
        """The registers of the locals in scope that have so far been given only scalars."""
        self._last_label = -1
        self._hasty: list[tuple[int, str, Label | int]] = []

    @property
    def pc(self) -> int:
        return len(self.code.instructions)

    # Instructions

    def emit(self, opcode: Opcode, *operands: Any) -> None:
        kinds = opcode.operands.values()
        encoded = tuple(starmap(self._encode, zip(kinds, operands, strict=True)))
        self.code.instructions.append(Instruction(opcode, encoded))
        self.code.lines.append(self.line)

    def _encode(self, kind: str, operand: Any) -> Any:
        if kind == "Ins":
            return tuple(map(self.register_of, operand))
        if kind in ("In", "Out", "MaybeOut") and operand is not None:
            return self.register_of(operand)
        return operand

    def compute(self, result: Type, opcode: Opcode, *operands: Any) -> Slot:
        """Emit an instruction whose result goes to a new temporary."""
        temporary = self.temporary(result)
        self.emit(opcode, temporary, *operands)
        if opcode is access.get_member or opcode is access.get_index:
            self._borrowed.add(temporary.register)
        return temporary

    def compute_over(self, result: Type, opcode: Opcode, base: Operand, *operands: Any) -> Slot:
        """Like `compute`, for the last use of a base, whose register is taken to save a clear."""
        if not (isinstance(base, Slot) and base.register in self._borrowed):
            return self.compute(result, opcode, base, *operands)
        self.emit(opcode, base, base, *operands)
        self._overwritten.add(base.register)
        return self.retype(base, result)

    def assign(self, register: int, value: Operand) -> None:
        """Store into a local."""
        self.store(register, value)
        if not is_scalar(value):
            self.scalar_locals.discard(register)

    def store(self, register: int, value: Operand) -> None:
        """Put a value in a register, if possible by having it computed there in the first place."""
        last = self._last_in_block()
        if self.is_temporary(value) and last is not None and last.destination == value.register:
            self.code.instructions[-1] = last._replace(operands=(register, *last.operands[1:]))
            self._temporaries[value.register] = value.register in self._overwritten
        else:
            self.emit(data.move, register, value)

    def clear(self, registers: Iterable[int]) -> None:
        registers = tuple(registers)
        last = self._last_in_block()
        if last is not None and last.opcode is data.clear:
            merged = tuple(dict.fromkeys((*last.operands[0], *registers)))
            self.code.instructions[-1] = last._replace(operands=(merged,))
        elif registers:
            self.emit(data.clear, registers)

    def clear_in_branch(self, registers: list[int]) -> list[int]:
        """Have the branch just emitted clear what it tests, if it can. Return what is left."""
        last = self.code.instructions[-1]
        if last.opcode is not flow.if_true or last.operands[0] not in registers:
            return registers
        self.code.instructions[-1] = last._replace(opcode=flow.if_true_once)
        return [register for register in registers if register != last.operands[0]]

    def _last_in_block(self) -> Instruction | None:
        """Return the last instruction, unless the next can be reached without it."""
        starts_block = self.pc in (0, self._last_label) or self.pc in self.code.safepoints
        return None if starts_block else self.code.instructions[-1]

    def bind(self, label: Label) -> None:
        self.fill_safepoint()
        label.pc = self._last_label = self.pc

    def entry(self) -> None:
        """Let calls start here."""
        self.bind(Label())
        self.code.entries.append(self.pc)

    def safepoint(self) -> None:
        self.fill_safepoint()
        self.code.safepoints[self.pc] = self.line

    def fill_safepoint(self) -> None:
        """Give the last safepoint an instruction, if its statement needed none."""
        if self.pc in self.code.safepoints:
            self.emit(flow.nop)

    def hasten(self, pc: int, operand: str, value: Label | int) -> None:
        """Give an instruction another operand for when nobody watches: see `Code.hasty`."""
        self._hasty.append((pc, operand, value))

    def finish(self) -> None:
        for pc, operand, value in self._hasty:
            changes = self.code.hasty.setdefault(pc, {})
            changes[operand] = value.pc if isinstance(value, Label) else value
        instructions = self.code.instructions
        for pc, (opcode, operands) in enumerate(instructions):
            resolved = tuple(x.pc if isinstance(x, Label) else x for x in operands)
            instructions[pc] = Instruction(opcode, resolved)
        self._find_short_cuts()

    def _find_short_cuts(self) -> None:
        opcodes = tuple(instruction.opcode for instruction in self.code.instructions)
        for length in sorted(set(map(len, SHORT_CUTS))):
            for pc in range(len(opcodes) - length + 1):
                short_cut = SHORT_CUTS.get(opcodes[pc : pc + length])
                if short_cut and self.code.safepoints.keys().isdisjoint(range(pc + 1, pc + length)):
                    self.code.short_cuts[pc] = short_cut, length

    # Registers

    def fresh_register(self) -> int:
        """Return a register that nothing has used."""
        self.code.template.append(None)
        return len(self.code.template) - 1

    def allocate(self) -> int:
        return self._free.pop() if self._free else self.fresh_register()

    def release(self, register: int) -> None:
        self._free.append(register)
        self.scalar_locals.discard(register)

    def register_of(self, operand: Operand | int) -> int:
        if isinstance(operand, int):
            return operand
        if isinstance(operand, Slot):
            return operand.register
        value = operand.value
        key: object = (type(value), repr(value)) if type(value) in (int, float, str) else id(value)
        if key not in self._constants:
            register = self._constants[key] = self.fresh_register()
            self.code.template[register] = value
            self.code.constants.add(register)
        return self._constants[key]

    def temporary(self, declared: Type) -> Slot:
        register = self.allocate()
        self._temporaries[register] = may_hold_objects(declared)
        return Slot(register, declared)

    def is_temporary(self, value: Operand) -> TypeGuard[Slot]:
        return isinstance(value, Slot) and value.register in self._temporaries

    def retype(self, value: Slot, declared: Type) -> Slot:
        """Correct what a temporary is taken to hold."""
        self._temporaries[value.register] = may_hold_objects(declared)
        return Slot(value.register, declared)

    def holds_no_object(self, *operands: Operand) -> None:
        """Spare temporaries their clearing, because what uses them fails on an object."""
        for operand in operands:
            if self.is_temporary(operand):
                self._temporaries[operand.register] = False

    def end_temporaries(self) -> list[int]:
        """Release the statement's temporaries, and return those that the caller must clear."""
        temporaries, self._temporaries = self._temporaries, {}
        self._free += reversed(temporaries)
        self._borrowed.clear()
        self._overwritten.clear()
        return [register for register, dirty in temporaries.items() if dirty]

    def name(self, name: str, declared: Type, kind: VariableKind, register: int) -> Local:
        """Bring a register into scope under a name, from the next instruction on."""
        local = Local(name, declared, kind, register, self.pc, sys.maxsize)
        self.code.locals.append(local)
        return local
