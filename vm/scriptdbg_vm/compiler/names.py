"""The first layer of the function compiler: what a name means, and fitting values to types.

The layers are names, folding, operators, attributes, expressions, calls, assignments, statements
and functions. Each extends the one before, and declares as abstract what it needs of a later one.

An expression compiles to an operand: a constant, or a register with a type. That type is a promise
which typed instructions rely on, so whatever is not certain is a Variant.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scriptdbg_vm.bytecode import access, data
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.bytecode.opcode import Opcode
from scriptdbg_vm.compiler.assembler import (
    UNKNOWN,
    Assembler,
    Operand,
    Slot,
    constant,
    may_hold_objects,
)
from scriptdbg_vm.compiler.problems import unknown
from scriptdbg_vm.compiler.scope import BROKEN, ClassScope
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.builtins import FUNCTIONS
from scriptdbg_vm.runtime.callables import BuiltinCallable
from scriptdbg_vm.runtime.classes import ScriptClass, class_behind
from scriptdbg_vm.runtime.frames import VariableKind
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, SignalName, Symbol, is_static
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.conversion import convert
from scriptdbg_vm.values.errors import ScriptError
from scriptdbg_vm.values.types import (
    BUILTIN_TYPES,
    CALLABLE,
    NIL,
    SIGNAL,
    UNSUPPORTED_TYPES,
    VARIANT,
    Type,
    is_shared,
)


class Names(ABC):
    def __init__(self, scope: ClassScope, code: Code, enclosing: Names | None = None) -> None:
        self.scope = scope
        self.code = code
        self.home = code.name
        """The function that the text counts as being in."""
        self.out = Assembler(code)
        self.enclosing = enclosing
        """For a lambda, the compiler of the function that it is written in."""
        self.blocks: list[dict[str, Local]] = [{}]
        self.captures: dict[int, int] = {}
        """For a lambda: the register of the enclosing function that each of its own copies."""
        self.lambdas: list[Code] = []
        """Those written in this function, at any depth."""
        self.must_be_constant = False
        self.wants_only_types = False
        self.problem = scope.problem

    @abstractmethod
    def expression(self, node: ast.Expression, expected: Type = VARIANT) -> Operand:
        """`expected` is only a hint, from which container literals take their element types."""

    @property
    def function_name(self) -> str:
        """The name of the outermost function."""
        return self.enclosing.function_name if self.enclosing else self.home

    # Locals

    @contextmanager
    def block(self) -> Iterator[None]:
        self.blocks.append({})
        yield
        self.out.fill_safepoint()
        leftovers = self.to_clear(len(self.blocks) - 1)
        for local in self.blocks[-1].values():
            local.end = self.out.pc
            if local.constant is None:
                self.out.release(local.register)
        self.out.clear(leftovers)
        self.blocks.pop()

    def to_clear(self, depth: int) -> list[int]:
        """List the registers that may hold objects, in the blocks from this depth inward."""
        return [
            local.register
            for block in self.blocks[depth:]
            for local in block.values()
            if local.constant is None
            and may_hold_objects(local.type)
            and local.register not in self.out.scalar_locals
        ]

    def declare(
        self, node: ast.Node, name: str, declared: Type, register: int, kind: VariableKind = "local"
    ) -> Local:
        self.check_is_new(node, name)
        local = self.blocks[-1][name] = self.out.name(name, declared, kind, register)
        local.line = node.line
        return local

    def check_is_new(self, node: ast.Node, name: str) -> None:
        if any(name in block and block[name].kind != "capture" for block in self.blocks):
            self.problem(node, f'There is already a variable named "{name}" in this scope.')

    def declare_hidden(self, slot: Slot) -> None:
        """Tie a register to the current block, under a name that no script or debugger sees."""
        name = f"@{slot.register}"
        self.blocks[-1][name] = Local(name, slot.type, "local", slot.register, 0, 0)

    def declare_constant(self, name: str, value: Constant) -> None:
        local = self.out.name(name, value.type, "constant", self.out.register_of(value))
        local.constant = value
        self.blocks[-1][name] = local

    def find_local(self, name: str) -> Local | None:
        for block in reversed(self.blocks):
            if name in block:
                return block[name]
        outer = self.enclosing.find_local(name) if self.enclosing else None
        if outer is None or outer.constant is not None:
            return outer
        local = self.out.name(name, outer.type, "capture", self.out.fresh_register())
        local.start, local.likely = 0, outer.likely
        self.captures[local.register] = outer.register
        self.blocks[0][name] = local
        return local

    def this(self, node: ast.Node, what: str) -> Operand:
        """Return `self`, which is needed for `what`."""
        if self.code.static:
            return self.problem(node, f"Cannot use {what} here, where there is no instance.")
        if self.enclosing is not None:
            self.enclosing.this(node, what)
            self.captures[0] = 0
        return Slot(0, self.scope.cls.instance_type)

    # Names

    def name(self, node: ast.Name) -> Operand:
        if (local := self.find_local(node.name)) is not None:
            return _usable(local.constant or Slot(local.register, local.type, likely=local.likely))
        if (found := self.scope.find(node.name)) is not None:
            return self.member(node, *found)
        return self._global(node)

    def holder(self, node: ast.Name, cls: ScriptClass, symbol: Symbol) -> Operand:
        """Return the object on which a bare name is a member."""
        if is_static(symbol):
            return constant(cls)
        if cls is not self.scope.cls:
            return self.problem(node, f'"{node.name}" belongs to instances of an outer class.')
        return self.this(node, f'the non-static member "{node.name}"')

    def member(self, node: ast.Name, cls: ScriptClass, symbol: Symbol) -> Operand:
        if isinstance(symbol, Constant):
            return _usable(symbol)
        holder = self.holder(node, cls, symbol)
        if isinstance(symbol, Field) and self.is_raw(symbol.getter):
            opcode = access.get_static if symbol.static else access.get_member
            return replace(self.out.compute(symbol.type, opcode, symbol), likely=symbol.likely)
        return self.read(holder, node.name, symbol)

    def is_raw(self, accessor: str | None) -> bool:
        """Reading in a property's getter, or writing in its setter, means its storage."""
        return accessor in (None, self.home)

    def read(self, base: Operand, name: str, symbol: Symbol) -> Operand:
        """Read a member that is known to be there."""
        if isinstance(symbol, Constant):
            return _usable(symbol)
        if isinstance(symbol, Field) and symbol.getter and not symbol.getter.startswith("@"):
            # A getter that is an ordinary function may return anything.
            value = self.out.compute(VARIANT, access.get_attribute, base, name)
            return self.converted(value, symbol.type)
        if isinstance(symbol, (Field, Property)):
            value = self.out.compute(symbol.type, access.get_attribute, base, name)
            return replace(value, likely=symbol.likely) if isinstance(symbol, Field) else value
        if isinstance(base, Constant) and isinstance(base.value, ScriptClass) and is_static(symbol):
            return constant(base.value.method(name))
        result = SIGNAL if isinstance(symbol, SignalName) else CALLABLE
        return self.out.compute(result, access.get_attribute, base, name)

    def _global(self, node: ast.Name) -> Operand:
        name = node.name
        if name in catalog.CONSTANTS:
            return constant(catalog.CONSTANTS[name])
        if name in FUNCTIONS:
            return constant(BuiltinCallable(FUNCTIONS[name]))
        if name in self.scope.machine.host_names:
            return self._from_host(name)
        if name in BUILTIN_TYPES:
            return self.problem(node, f'The built-in type "{name}" is not a value.')
        if name in UNSUPPORTED_TYPES:
            return self.problem(node, f'The type "{name}" is not supported.')
        if (autoload := self.scope.autoload_class(node, name)) is not None:
            cls = class_behind(autoload.value)
            return self.out.compute(cls.instance_type if cls else VARIANT, data.get_autoload, name)
        native = self.scope.compilation.native_class(name)
        if native is not None and native.singleton:
            return self.out.compute(native.instance_type, data.get_singleton, native)
        found = self.scope.global_class(node, name)
        return self.problem(node, unknown("name", name)) if found is None else _usable(found)

    def _from_host(self, name: str) -> Operand:
        value = self.scope.machine.host_names[name]
        if isinstance(value, Builtin):
            return constant(BuiltinCallable(value))
        if name in self.scope.machine.autoloads:  # An object, whose attributes are no constants.
            return self.out.compute(constant(value).type, data.get_autoload, name)
        return constant(value)

    def is_global(self, node: ast.Expression) -> bool:
        """Tell whether this is a name that neither a local nor a member hides."""
        return isinstance(node, ast.Name) and not (
            self.find_local(node.name) or self.scope.find(node.name)
        )

    # Types

    def type_named(self, node: ast.TypeName | None) -> Type:
        local = self.find_local_constant(node.names[0]) if node else None
        declared = self.scope.resolve_type(node, local)
        if node is None or not node.arguments:
            return declared
        return self.scope.with_arguments(node, declared, list(map(self.type_named, node.arguments)))

    def find_local_constant(self, name: str) -> Constant | None:
        found = next((block[name] for block in reversed(self.blocks) if name in block), None)
        if found is None and self.enclosing is not None:
            return self.enclosing.find_local_constant(name)
        return found.constant if found else None

    def inferred_type(self, node: ast.Variable | ast.Parameter, value: Operand) -> Type:
        if value.type == NIL:
            self.problem(node, f'Cannot infer the type of "{node.name}" from null.')
            return VARIANT
        return value.type

    def fitted(
        self, node: ast.Node, value: Operand, declared: Type, opcode: Opcode = data.convert
    ) -> Operand:
        """Convert a value for a variable of the declared type, or refuse if that cannot work."""
        if not self.scope.may_fit(value.type, declared):
            return self.problem(node, f'Cannot use a value of type "{value.type}" as "{declared}".')
        return self.converted(value, declared, opcode)

    def converted(self, value: Operand, declared: Type, opcode: Opcode = data.convert) -> Operand:
        if value is UNKNOWN or self.scope.is_subtype(value.type, declared):
            return value
        if isinstance(value, Constant) and self.scope.class_of(declared) is None:
            try:
                result = convert(value.value, declared)
            except ScriptError:
                pass  # Left to fail if it ever runs.
            else:
                if self.must_be_constant or not is_shared(result):
                    return Constant(result, declared)
        result = self.out.compute(declared, opcode, value, declared)
        if not may_hold_objects(declared):
            self.out.holds_no_object(value)
        return result


def _usable(operand: Operand) -> Operand:
    return UNKNOWN if operand is BROKEN else operand
