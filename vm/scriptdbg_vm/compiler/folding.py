"""Operands, and computing at compile time what can be."""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Sequence
from types import GeneratorType

from scriptdbg_vm.compiler.allowance import MAX_CONSTANT_SIZE
from scriptdbg_vm.compiler.assembler import UNKNOWN, Operand, constant
from scriptdbg_vm.compiler.names import Names
from scriptdbg_vm.compiler.scope import BROKEN
from scriptdbg_vm.runtime.symbols import Constant, Field
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.containers import make_read_only
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.types import (
    VARIANT,
    Type,
    is_shared,
)


class Folding(Names):
    def operands(
        self, nodes: Sequence[ast.Expression], expected: Sequence[Type] = ()
    ) -> list[Operand]:
        """Compile operands left to right. Godot reads plain members in place, and so last."""
        hints = dict(enumerate(expected))
        if len(nodes) == 1:
            return [self.expression(nodes[0], hints.get(0, VARIANT))]
        order = sorted(range(len(nodes)), key=lambda i: self._is_plain_member(nodes[i]))
        compiled = {i: self.expression(nodes[i], hints.get(i, VARIANT)) for i in order}
        return [compiled[i] for i in range(len(nodes))]

    def _is_plain_member(self, node: ast.Expression) -> bool:
        if not isinstance(node, ast.Name) or self.find_local(node.name):
            return False
        _, symbol = self.scope.find(node.name) or (None, None)
        return isinstance(symbol, Field) and not symbol.static and symbol.getter is None

    def evaluate(self, node: ast.Expression, declared: Type = VARIANT) -> Constant:
        """Compute what must be a constant expression."""
        errors = self.scope.compilation.errors
        known, before, self.must_be_constant = len(errors), self.must_be_constant, True
        value = self.fitted(node, self.expression(node, declared), declared)
        self.must_be_constant = before
        if isinstance(value, Constant):
            make_read_only(value.value, deep=True)
            return value
        if len(errors) == known and value is not UNKNOWN:
            self.problem(node, "This is not a constant expression.")
        return BROKEN

    def constant_of(self, node: ast.Constant) -> Constant:
        declared = self.type_named(node.type)
        value = self.evaluate(node.value, declared)
        return value if declared == VARIANT or value is BROKEN else Constant(value.value, declared)

    def fold(
        self, node: ast.Node, function: Function[..., Value], operands: Sequence[Operand]
    ) -> Operand | None:
        """Apply a pure function now, if its operands are constants and its result may be one."""
        values = [each.value for each in operands if isinstance(each, Constant)]
        if len(values) < len(operands):
            return None
        if not self.must_be_constant and any(map(is_shared, values)):
            return None  # A packed array can change, even in a constant.
        allowance = self.scope.compilation.allowances[self.scope.script, self.must_be_constant]
        if allowance.is_spent and any(isinstance(it, str) or is_shared(it) for it in values):
            return self._too_large(node)
        try:
            result = function(*values)
        except MemoryError:
            allowance.spend_all()
            return self._too_large(node)
        except (ScriptError, LoggedError) as error:
            return self.problem(node, error.text) if self.must_be_constant else None
        if type(result) is GeneratorType or (is_shared(result) and not self.must_be_constant):
            return None
        return constant(result) if allowance.spend(result) else self._too_large(node)

    def _too_large(self, node: ast.Node) -> Operand | None:
        """What need not be a constant is left until it runs."""
        message = (
            f"This script's constants come to more than {MAX_CONSTANT_SIZE:,} characters and "
            'items. Use a "static var" for a large one.'
        )
        return self.problem(node, message) if self.must_be_constant else None
