"""Assignment.

A target compiles to a place, whose base has been evaluated once and which can then be loaded and
stored. A store into part of a value type changes a copy, so that copy is in turn stored into the
place that it came from: `a.pos.x = 1` runs the getter and the setter of `pos`.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from dataclasses import dataclass
from functools import cache
from typing import TypeGuard

from scriptdbg_vm.bytecode import access, flow
from scriptdbg_vm.bytecode.code import Local
from scriptdbg_vm.bytecode.opcode import Opcode
from scriptdbg_vm.compiler.assembler import UNKNOWN, Label, Operand, Slot
from scriptdbg_vm.compiler.calls import Calls
from scriptdbg_vm.compiler.problems import unknown_member
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, Symbol
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.access import attribute_type, index_type
from scriptdbg_vm.values.types import VARIANT, Type, is_shared


@dataclass(frozen=True)
class _Place:
    type: Type
    load: Function[[], Operand]
    store: Function[[Operand], None] | None
    """None if it cannot be assigned to."""
    is_local: bool = False
    storage: Field | None = None
    """The member of self that it is, if no getter or setter comes between."""


class Assignments(Calls):
    def assignment(self, node: ast.Assignment) -> None:
        place = self._place(node.target)
        value = self.expression(node.value, place.type)
        # In a seeded run, another thread must be able to come between the read and the write.
        may_fuse = self.scope.machine.scheduler is None and node.operator in ("+", "-")
        if may_fuse and place.storage and _may_be_numbers(place, value):
            self.out.emit(access.add_to_member, place.storage, node.operator, value)
            self.out.holds_no_object(value)
            return
        if node.operator is not None:
            value = self.binary(node, node.operator, place.load(), value)
        if place.store is not None:
            place.store(self.fitted(node.value, value, place.type))
        elif place.load() is not UNKNOWN:
            self.problem(node.target, "Cannot assign to a constant, or to anything read-only.")

    def _place(self, node: ast.Expression) -> _Place:
        match node:
            case ast.Name(name):
                if (local := self.find_local(name)) is not None and local.constant is None:
                    return self._local_place(local)
                if local is None and (found := self.scope.find(name)) is not None:
                    return self._member_place(node, *found)
            case ast.Attribute() if not self.builtin_type(node.base):
                return self._attribute_place(node)
            case ast.Index():
                return self._index_place(node)
        return self._read_only(self.expression(node))

    def _read_only(self, value: Operand) -> _Place:
        return _Place(value.type, lambda: value, None)

    def _local_place(self, local: Local) -> _Place:
        slot = Slot(local.register, local.type)

        def store(value: Operand) -> None:
            self.out.assign(slot.register, value)
            if value.type != VARIANT and not self.scope.is_subtype(value.type, local.likely):
                local.likely = VARIANT

        return _Place(local.type, lambda: slot, store, True)

    def _member_place(self, node: ast.Name, cls: ScriptClass, symbol: Symbol) -> _Place:
        if not _is_writable(symbol):
            return self._read_only(self.member(node, cls, symbol))
        holder = self.holder(node, cls, symbol)

        def store(value: Operand) -> None:
            if isinstance(symbol, Field) and self.is_raw(symbol.setter):
                self.store_field(symbol, value)
            else:
                self._store_into(None, access.set_attribute, holder, node.name, value)

        storage = None
        if isinstance(symbol, Field) and not symbol.static:
            storage = symbol if self.is_raw(symbol.getter) and self.is_raw(symbol.setter) else None
        return _Place(symbol.type, lambda: self.member(node, cls, symbol), store, storage=storage)

    def store_field(self, field: Field, value: Operand) -> None:
        self.out.emit(access.set_static if field.static else access.set_member, field, value)

    def _attribute_place(self, node: ast.Attribute) -> _Place:
        parent = self._place(node.base)
        base = parent.load()
        declared: Type | None = VARIANT
        if base.type.cls is objects.Object:
            symbol = self.find_member(node, base)
            if symbol is not None and not _is_writable(symbol):
                return self._read_only(self.attribute(node, base))
            declared = VARIANT if symbol is None else symbol.type
        elif isinstance(base, Constant):
            return self._read_only(self.attribute(node, base))
        elif (declared := attribute_type(base.type, node.name)) is None:
            return self._read_only(
                self.problem(node, unknown_member("property", node.name, base.type))
            )

        def store(value: Operand) -> None:
            self._store_into(parent, access.set_attribute, base, node.name, value)

        return _Place(declared, lambda: self.attribute(node, base), store)

    def _index_place(self, node: ast.Index) -> _Place:
        parent = self._place(node.base)
        base = parent.load()
        index = cache(lambda: self.expression(node.index))  # Evaluated after the assigned value.
        declared = index_type(base.type)
        if declared is None or (isinstance(base, Constant) and base.type.cls is not objects.Object):
            return self._read_only(self.index(node, base, index()))

        def store(value: Operand) -> None:
            self._store_into(parent, access.set_index, base, index(), value)

        return _Place(declared, lambda: self.index(node, base, index()), store)

    def _store_into(
        self, parent: _Place | None, opcode: Opcode, base: Operand, key: object, value: Operand
    ) -> None:
        """Store into part of a base, and then store a copied base back into its own place."""
        cls, stored = base.type.cls, Label()
        self.out.emit(opcode, base, key, value, stored)
        if parent is not None and parent.store is not None and not parent.is_local:
            if cls is None:
                copied = Label()
                self.out.emit(flow.if_shared, base, stored, copied)
                self.out.bind(copied)
                parent.store(base)
            elif cls is not objects.Object and not is_shared(base.type.default()):
                parent.store(base)
        self.out.bind(stored)


def _may_be_numbers(place: _Place, value: Operand) -> bool:
    return {place.type.cls, value.type.cls} <= {int, float, None}


def _is_writable(symbol: Symbol) -> TypeGuard[Field | Property]:
    return isinstance(symbol, Field) or (isinstance(symbol, Property) and symbol.set is not None)
