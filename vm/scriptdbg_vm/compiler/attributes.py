"""Reading `a.b` and `a[b]`, and refusing members that the engine lacks."""

from __future__ import annotations

from scriptdbg_vm.bytecode import access
from scriptdbg_vm.compiler.assembler import Operand, constant
from scriptdbg_vm.compiler.operators import Operators
from scriptdbg_vm.compiler.problems import unknown_member
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.builtins import method_of
from scriptdbg_vm.runtime.callables import BuiltinCallable
from scriptdbg_vm.runtime.classes import class_behind
from scriptdbg_vm.runtime.core_classes import UNSUPPORTED_METHODS
from scriptdbg_vm.runtime.native import NativeClass, enum_constant
from scriptdbg_vm.runtime.symbols import Constant, Symbol, is_static
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values import access as value_access
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.types import (
    BUILTIN_TYPES,
    CALLABLE,
    VARIANT,
    Type,
)


class Attributes(Operators):
    def builtin_type(self, node: ast.Expression) -> Type | None:
        """Return the built-in type that an expression names, if it names one."""
        named = isinstance(node, ast.Name) and BUILTIN_TYPES.get(node.name)
        return named if named and not self.find_local(named.name) else None

    def global_attribute(self, node: ast.Attribute) -> Operand | None:
        """Resolve `Vector2.ZERO`, `Error.OK`, `OS.SOME_CONSTANT` and the like."""
        match node.base:
            case ast.Name(base) if self.is_global(node.base):
                pass
            case ast.Attribute(ast.Name("Variant"), enum):
                base = f"Variant.{enum}"
            case ast.Attribute(ast.Name(base), "Axis") if base in BUILTIN_TYPES:
                pass
            case _:
                return None
        if base in catalog.ENUMS:
            return self.attribute(node, enum_constant(base, catalog.ENUMS[base]))
        symbol = self.scope.compilation.find(self.scope.compilation.native_class(base), node.name)
        if isinstance(symbol, Constant):
            return symbol
        cls = BUILTIN_TYPES.get(base, VARIANT).cls
        if cls is None:
            return None
        if node.name in catalog.TYPE_CONSTANTS.get(cls, ()):
            return constant(catalog.TYPE_CONSTANTS[cls][node.name])
        if (method := method_of(cls, node.name)) is not None and method.static:
            return constant(BuiltinCallable(method))
        return self.problem(node, unknown_member("constant", node.name, base))

    def find_member(
        self, node: ast.Attribute, base: Operand, what: str = "property"
    ) -> Symbol | None:
        """Look a name up on an object or a class. Refuse it if no object could have it."""
        compilation = self.scope.compilation
        represented = class_behind(base.value) if isinstance(base, Constant) else None
        symbol = compilation.find(represented, node.name)
        if symbol is not None and is_static(symbol):
            return symbol
        cls = self.scope.class_of(base.type)
        found = compilation.find(cls, node.name) if represented is None else None
        if represented is not None:
            assert isinstance(base, Constant)
            found = base.value.cls.visible.get(node.name)
            if found is None and symbol is not None:
                self.problem(node, f'"{node.name}" is not static, so it needs an instance.')
            elif found is None:
                self.problem(node, unknown_member(what, node.name, represented))
        elif found is None and cls is not None and self._is_missing_from_engine(base, node.name):
            self.problem(node, unknown_member(what, node.name, cls))
        return found

    def _is_missing_from_engine(self, base: Operand, name: str) -> bool:
        """An object may be of a subclass, so a name is surely ours to lack only if none has it."""
        cls = self.scope.class_of(base.type)
        assert cls is not None
        compilation = self.scope.compilation
        native = next(c for c in compilation.ancestry(cls) if isinstance(c, NativeClass))
        if native.singleton:
            return True
        if native.name in ("Object", "RefCounted"):  # Here we know all that we lack.
            return name in UNSUPPORTED_METHODS
        classes = self.scope.machine.classes.values()
        return not (
            any(name in each.visible for each in classes if each.inherits(native))
            or compilation.project.names.has_member(name)
        )

    def attribute(self, node: ast.Attribute, base: Operand) -> Operand:
        name, cls = node.name, base.type.cls
        if cls is objects.Object or cls is None:
            symbol = self.find_member(node, base)
            if symbol is not None:
                return self.read(base, name, symbol)
            return self.out.compute(VARIANT, access.get_attribute, base, name)
        if isinstance(base, Constant) and base.enum is not None:
            if name not in base.value.entries:
                return self.problem(node, f'The enum "{base.enum}" has no member "{name}".')
            return Constant(base.value.entries[name], base.enum)
        result = value_access.attribute_type(base.type, name)
        if result is None and method_of(cls, name) is None:
            return self.problem(node, unknown_member("property", name, base.type))
        if result and (
            folded := self.fold(node, value_access.get_attribute, [base, constant(name)])
        ):
            return folded
        if name in (fields := getattr(cls, "_fields", ())):
            return self.out.compute(
                result or VARIANT, access.get_component, base, fields.index(name)
            )
        return self.out.compute(result or CALLABLE, access.get_attribute, base, name)

    def index(
        self, node: ast.Index, base: Operand, index: Operand, *, last_use: bool = False
    ) -> Operand:
        result = value_access.index_type(base.type)
        if result is None:
            return self.problem(node, f'Cannot index a value of type "{base.type}".')
        folded = self.fold(node, value_access.get_index, [base, index])
        compute = self.out.compute_over if last_use else self.out.compute
        return folded or compute(result, access.get_index, base, index)
