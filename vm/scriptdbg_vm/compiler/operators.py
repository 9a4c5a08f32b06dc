"""Operators and conditions. Known types pick instructions that need not test them."""

from __future__ import annotations

from collections.abc import Callable as Function
from dataclasses import replace

from scriptdbg_vm.bytecode import arithmetic, data, flow
from scriptdbg_vm.compiler.assembler import Label, Operand, Slot, constant, is_scalar
from scriptdbg_vm.compiler.folding import Folding
from scriptdbg_vm.runtime.symbols import Constant
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values import conversion, objects, operators
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.equality import truth
from scriptdbg_vm.values.types import (
    ARRAY,
    BOOL,
    DICTIONARY,
    NIL,
    VARIANT,
    Type,
    is_shared,
)

# For each operator: the instruction for any operands, for two ints, and for other numbers.
_ARITHMETIC = {
    "+": (arithmetic.add, arithmetic.add_ints, arithmetic.add_floats),
    "-": (arithmetic.subtract, arithmetic.subtract_ints, arithmetic.subtract_floats),
    "*": (arithmetic.multiply, arithmetic.multiply_ints, arithmetic.multiply_floats),
    "/": (arithmetic.divide, arithmetic.divide_ints, arithmetic.divide_floats),
    "%": (arithmetic.remainder, arithmetic.remainder_ints, arithmetic.remainder),
}
_BY_POSITIVE = {
    "/": arithmetic.divide_constant,
    "%": arithmetic.remainder_constant,
    ">>": arithmetic.shift_constant,
    "&": arithmetic.mask_constant,
}
# For each ordering: the instruction for any operands, and the typed one with whether to swap them.
_ORDERINGS = {
    "<": (flow.if_less, flow.if_less_typed, False),
    "<=": (flow.if_less_equal, flow.if_less_equal_typed, False),
    ">": (flow.if_greater, flow.if_less_typed, True),
    ">=": (flow.if_greater_equal, flow.if_less_equal_typed, True),
}


class Operators(Folding):
    def unary(self, node: ast.Unary) -> Operand:
        symbol, value = node.operator, self.expression(node.operand)
        result = operators.unary_type(symbol, value.type)
        if result is None:
            return self.problem(node, f'Invalid operand "{value.type}" for "{symbol}".')
        if symbol != "not":
            self.out.holds_no_object(value)
        folded = self.fold(node, lambda x: operators.unary(symbol, x), [value])
        return folded or self.out.compute(result, arithmetic.unary, symbol, value)

    def _result_type(self, node: ast.Node, symbol: str, a: Operand, b: Operand) -> Type:
        if symbol == "in" and b.type.cls is objects.Object:
            return BOOL
        result = operators.binary_type(symbol, a.type, b.type)
        if result is None:
            self.problem(node, f'Invalid operands "{a.type}" and "{b.type}" for "{symbol}".')
        return result or VARIANT

    def binary(self, node: ast.Node, symbol: str, a: Operand, b: Operand) -> Operand:
        result = self._result_type(node, symbol, a, b)
        if folded := self.fold(node, lambda x, y: operators.binary(symbol, x, y), [a, b]):
            return folded
        value = self._emit_binary(symbol, a, b, result)
        classes = {a.type.cls, b.type.cls}
        # Arrays can be added too, but clearing after every untyped sum costs too much.
        if symbol not in ("==", "!=", "in", "%") and Array not in classes:
            self.out.holds_no_object(a, b, value)
        elif symbol == "%":
            self.out.holds_no_object(a, value)
        return replace(value, is_scalar=symbol != "+" or is_scalar(a) or is_scalar(b))

    def _emit_binary(self, symbol: str, a: Operand, b: Operand, result: Type) -> Slot:
        classes = {a.type.cls, b.type.cls}
        if a.type.cls in (int, None) and (n := _int_constant(b)) is not None:
            if symbol in ("+", "-"):
                opcode = arithmetic.add_constant_to_int if a.type.cls else arithmetic.add_constant
                return self.out.compute(result, opcode, a, symbol, n)
            if symbol in _BY_POSITIVE and n > 0:
                return self.out.compute(result, _BY_POSITIVE[symbol], a, n)
        if symbol == "+" and classes == {str}:
            return self.out.compute(result, arithmetic.add_strings, a, b)
        if symbol in _ARITHMETIC and classes <= arithmetic.NUMBERS:
            return self.out.compute(result, _ARITHMETIC[symbol][1 + (float in classes)], a, b)
        if a.type.cls and b.type.cls and objects.Object not in classes:
            operation = operators.BINARY[symbol].get((a.type.cls, b.type.cls))
            if operation is not None and not operation.calls_back:
                function = operation.function
                return self.out.compute(result, arithmetic.binary_typed, a, symbol, b, function)
        if symbol in _ARITHMETIC:
            return self.out.compute(result, _ARITHMETIC[symbol][0], a, b)
        return self.out.compute(result, arithmetic.binary, a, symbol, b)

    # Conditions

    def branch(self, node: ast.Expression, yes: Label, no: Label) -> None:
        """Jump to one of two labels, by the truth of an expression."""
        match node:
            case ast.Unary("not", operand):
                self.branch(operand, no, yes)
            case ast.Logical(symbol, left, right):
                undecided = Label()
                self.branch(left, *((undecided, no) if symbol == "and" else (yes, undecided)))
                self.out.bind(undecided)
                self.branch(right, yes, no)
            case ast.Binary("==" | "!=" | "<" | "<=" | ">" | ">=" as symbol, left, right):
                a, b = self.operands([left, right])
                self._result_type(node, symbol, a, b)
                compare = (
                    self._branch_on_order if symbol in _ORDERINGS else self._branch_on_equality
                )
                compare(symbol, a, b, yes, no)
            case ast.Binary("in", left, right):
                a, b = self.operands([left, right])
                self._result_type(node, "in", a, b)
                self.out.emit(flow.if_in, a, b, yes, no)
            case _:
                self.branch_on(self.expression(node), yes, no)

    def branch_on(self, value: Operand, yes: Label, no: Label) -> None:
        if isinstance(value, Constant) and not is_shared(value.value):
            self.out.emit(flow.jump, yes if truth(value.value) else no)
        else:
            self.out.emit(flow.if_true, value, yes, no)

    def _branch_on_order(self, symbol: str, a: Operand, b: Operand, yes: Label, no: Label) -> None:
        general, typed, swapped = _ORDERINGS[symbol]
        if _python_can_compare(a, b):
            self.out.emit(typed, *((b, a) if swapped else (a, b)), yes, no)
        elif (n := _int_constant(b)) is not None:
            self.out.emit(flow.if_order_constant, a, symbol, n, yes, no)
        else:
            self.out.emit(general, a, b, yes, no)
        self.out.holds_no_object(a, b)

    def _branch_on_equality(
        self, symbol: str, a: Operand, b: Operand, yes: Label, no: Label
    ) -> None:
        equal, unequal = (yes, no) if symbol == "==" else (no, yes)
        if _python_can_compare(a, b):
            self.out.emit(flow.if_equal_typed, a, b, equal, unequal)
        elif NIL in (a.type, b.type):
            self.out.emit(flow.if_null, b if a.type == NIL else a, equal, unequal)
        elif isinstance(b, Constant) and type(b.value) in (int, str):
            self.out.emit(flow.if_equal_constant, a, symbol, b.value, b, yes, no)
        else:
            self.out.emit(flow.if_equal, a, symbol, b, yes, no)
        if {a.type.cls, b.type.cls} & {int, float, str, bool}:
            self.out.holds_no_object(a, b)

    def logical(self, node: ast.Logical) -> Operand:
        if self.must_be_constant:
            combine = all if node.operator == "and" else any
            values = self.operands([node.left, node.right])
            return self.fold(node, lambda *xs: combine(map(truth, xs)), values) or Slot(0, BOOL)
        return self._choose(node, lambda: constant(True), lambda: constant(False))

    def ternary(self, node: ast.Ternary, expected: Type) -> Operand:
        if self.must_be_constant:
            nodes = node.condition, node.if_true, node.if_false
            values = self.operands(nodes, (VARIANT, expected, expected))
            return self.fold(node, lambda c, a, b: a if truth(c) else b, values) or Slot(0, BOOL)
        return self._choose(
            node.condition,
            lambda: self.expression(node.if_true, expected),
            lambda: self.expression(node.if_false, expected),
        )

    def _choose(
        self, condition: ast.Expression, first: Function[[], Operand], second: Function[[], Operand]
    ) -> Operand:
        yes, no, end = Label(), Label(), Label()
        result = self.out.temporary(VARIANT)
        self.branch(condition, yes, no)
        types = []
        for label, compile_value in (yes, first), (no, second):
            self.out.bind(label)
            value = compile_value()
            self.out.store(result.register, value)
            self.out.emit(flow.jump, end)
            types.append(value.type)
        self.out.bind(end)
        common = (t for t in types if all(self.scope.is_subtype(other, t) for other in types))
        return self.out.retype(result, next(common, VARIANT))

    def type_test(self, node: ast.TypeTest) -> Operand:
        value, declared = self.expression(node.value), self.type_named(node.type)
        folded = self.fold(node, lambda x: conversion.is_instance(x, declared), [value])
        return folded or self.out.compute(BOOL, data.is_, value, declared)

    def cast(self, node: ast.Cast) -> Operand:
        declared = self.type_named(node.type)
        value = self.expression(node.value, declared)
        if not conversion.can_cast(value.type, declared):
            return self.problem(node, f'Cannot cast a "{value.type}" to "{declared}".')
        if declared.cls is not objects.Object:
            folded = self.fold(node, lambda x: conversion.cast(x, declared), [value])
            if folded is not None:
                return folded
        if self.scope.is_subtype(value.type, declared) and (declared.element or declared.key):
            return value
        # A cast leaves a container as it is, so it promises nothing about the contents.
        result = {Array: ARRAY, Dictionary: DICTIONARY}.get(declared.cls or object, declared)
        return self.out.compute(result, data.cast, value, declared)


def _int_constant(value: Operand) -> int | None:
    return value.value if isinstance(value, Constant) and type(value.value) is int else None


def _python_can_compare(a: Operand, b: Operand) -> bool:
    classes = {a.type.cls, b.type.cls}
    return classes <= arithmetic.NUMBERS or classes == {str}
