"""Expressions other than calls and lambdas. What can be computed now becomes a constant."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable as Function
from collections.abc import Sequence
from types import GeneratorType

from scriptdbg_vm.bytecode import access, arithmetic, calling, data, flow
from scriptdbg_vm.compiler.assembler import UNKNOWN, Label, Operand, Slot, constant
from scriptdbg_vm.compiler.names import Names
from scriptdbg_vm.compiler.problems import unknown_member
from scriptdbg_vm.compiler.scope import BROKEN
from scriptdbg_vm.library import catalog
from scriptdbg_vm.runtime.builtins import method_of
from scriptdbg_vm.runtime.callables import BuiltinCallable
from scriptdbg_vm.runtime.classes import class_behind
from scriptdbg_vm.runtime.native import NativeClass, enum_constant
from scriptdbg_vm.runtime.symbols import Constant, Field, Symbol, is_static
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values import access as value_access
from scriptdbg_vm.values import conversion, objects, operators
from scriptdbg_vm.values.containers import Array, Dictionary, make_read_only
from scriptdbg_vm.values.equality import truth
from scriptdbg_vm.values.errors import LoggedError, ScriptError, Value
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.types import (
    ARRAY,
    BOOL,
    BUILTIN_TYPES,
    CALLABLE,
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
# For each ordering: the instruction for any operands, and the typed one with whether to swap them.
_ORDERINGS = {
    "<": (flow.if_less, flow.if_less_typed, False),
    "<=": (flow.if_less_equal, flow.if_less_equal_typed, False),
    ">": (flow.if_greater, flow.if_less_typed, True),
    ">=": (flow.if_greater_equal, flow.if_less_equal_typed, True),
}
_NUMBERS = {int, float}


class Expressions(Names):
    @abstractmethod
    def call(self, node: ast.Call | ast.SuperCall, *, awaited: bool = False) -> Operand: ...

    @abstractmethod
    def lambda_(self, node: ast.Function) -> Operand: ...

    def expression(self, node: ast.Expression, expected: Type = VARIANT) -> Operand:
        match node:
            case ast.Literal(value):
                return constant(value)
            case ast.StringNameLiteral(text):
                return constant(StringName(text))
            case ast.NodePathLiteral(text):
                return constant(NodePath(text))
            case ast.GetNode():
                return self._get_node(node)
            case ast.Name():
                return self.name(node)
            case ast.Self():
                return self._self(node)
            case ast.ArrayLiteral():
                return self._array(node, expected if expected.cls is Array else ARRAY)
            case ast.DictionaryLiteral():
                return self._dictionary(
                    node, expected if expected.cls is Dictionary else DICTIONARY
                )
            case ast.Unary():
                return self._unary(node)
            case ast.Binary(symbol, left, right):
                return self.binary(node, symbol, *self.operands([left, right]))
            case ast.Logical():
                return self._logical(node)
            case ast.Ternary():
                return self._ternary(node, expected)
            case ast.Cast():
                return self._cast(node)
            case ast.TypeTest(value, declared):
                return self.out.compute(
                    BOOL, data.is_, self.expression(value), self.type_named(declared)
                )
            case ast.Await():
                return self._await(node)
            case ast.Attribute():
                return self._global_attribute(node) or self.attribute(
                    node, self.expression(node.base)
                )
            case ast.Index(base, index):
                return self.index(node, *self.operands([base, index]))
            case ast.Call() | ast.SuperCall():
                return self.call(node)
            case ast.Preload():
                return self._preload(node)
            case ast.Lambda(function):
                return self.lambda_(function)

    def operands(
        self, nodes: Sequence[ast.Expression], expected: Sequence[Type] = ()
    ) -> list[Operand]:
        """Compile operands left to right. Godot reads plain members in place, and so last."""
        hints = dict(enumerate(expected))
        order = sorted(range(len(nodes)), key=lambda i: self._is_plain_member(nodes[i]))
        compiled = {i: self.expression(nodes[i], hints.get(i, VARIANT)) for i in order}
        return [compiled[i] for i in range(len(nodes))]

    def _is_plain_member(self, node: ast.Expression) -> bool:
        if not isinstance(node, ast.Name) or self.find_local(node.name):
            return False
        _, symbol = self.scope.find(node.name) or (None, None)
        return isinstance(symbol, Field) and not symbol.static and symbol.getter is None

    # Constants

    def evaluate(self, node: ast.Expression, declared: Type = VARIANT) -> Constant:
        """Compute what must be a constant expression."""
        errors = self.scope.compilation.errors
        known, before, self.must_be_constant = len(errors), self.must_be_constant, True
        value = self.fitted(node, self.expression(node, declared), declared)
        self.must_be_constant = before
        if isinstance(value, Constant):
            make_read_only(value.value, deep=True)
            return value
        if len(errors) == known and not (errors and value.type == VARIANT):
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
        try:
            result = function(*values)
        except (ScriptError, LoggedError) as error:
            return self.problem(node, error.text) if self.must_be_constant else None
        if type(result) is GeneratorType or (is_shared(result) and not self.must_be_constant):
            return None
        return constant(result)

    def _preload(self, node: ast.Preload) -> Operand:
        path = self.evaluate(node.path)
        if isinstance(path.value, str):
            script = self.scope.script_at(node, path.value)
            return UNKNOWN if script is BROKEN else script
        return UNKNOWN if path is BROKEN else self.problem(node, "The path must be a string.")

    # Containers

    def _check_contents(
        self, nodes: Sequence[ast.Expression], values: Sequence[Operand], declared: Type | None
    ) -> None:
        for node, value in zip(nodes, values, strict=True):
            if declared is not None and not self.scope.may_fit(value.type, declared):
                self.problem(node, f'Cannot put a "{value.type}" in a container of "{declared}".')

    def _array(self, node: ast.ArrayLiteral, declared: Type) -> Operand:
        items = self.operands(node.items)
        self._check_contents(node.items, items, declared.element)

        def build(*values: Value) -> Array:
            return conversion.new_array(list(values), declared.element)

        folded = self.fold(node, build, items) if self.must_be_constant else None
        return folded or self.out.compute(declared, data.new_array, items, declared)

    def _dictionary(self, node: ast.DictionaryLiteral, declared: Type) -> Operand:
        nodes = [part for entry in node.entries for part in entry]
        parts = self.operands(nodes)
        keys, values = parts[::2], parts[1::2]
        self._check_contents(nodes[::2], keys, declared.key)
        self._check_contents(nodes[1::2], values, declared.element)

        def build(*flat: Value) -> Dictionary:
            pairs = zip(flat[::2], flat[1::2], strict=True)
            return conversion.new_dictionary(pairs, declared.key, declared.element)

        folded = self.fold(node, build, parts) if self.must_be_constant else None
        return folded or self.out.compute(declared, data.new_dictionary, keys, values, declared)

    # Operators

    def _unary(self, node: ast.Unary) -> Operand:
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
        return value

    def _emit_binary(self, symbol: str, a: Operand, b: Operand, result: Type) -> Slot:
        classes = {a.type.cls, b.type.cls}
        if symbol in _ARITHMETIC and classes <= _NUMBERS:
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
        else:
            self.out.emit(flow.if_equal, a, symbol, b, yes, no)
        if {a.type.cls, b.type.cls} & {int, float, str, bool}:
            self.out.holds_no_object(a, b)

    def _logical(self, node: ast.Logical) -> Operand:
        if self.must_be_constant:
            combine = all if node.operator == "and" else any
            values = self.operands([node.left, node.right])
            return self.fold(node, lambda *xs: combine(map(truth, xs)), values) or Slot(0, BOOL)
        return self._choose(node, lambda: constant(True), lambda: constant(False))

    def _ternary(self, node: ast.Ternary, expected: Type) -> Operand:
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

    def _cast(self, node: ast.Cast) -> Operand:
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

    def _await(self, node: ast.Await) -> Operand:
        self.code.is_coroutine = True
        if isinstance(node.value, (ast.Call, ast.SuperCall)):
            value = self.call(node.value, awaited=True)
        else:
            value = self.expression(node.value)
        changes = value.type.cls is objects.Signal or value.type.object_class in (
            "Object",
            "RefCounted",
        )
        result = self.out.compute(VARIANT if changes else value.type, flow.await_, value)
        if isinstance(value, Slot):
            self.out.retype(value, VARIANT)  # It may hold a coroutine.
        return result

    # Attributes and elements

    def _self(self, node: ast.Self) -> Operand:
        this = self.this(node, '"self"')
        if self.code.name == "_notification":
            return self.out.compute(this.type, data.get_self)
        return this

    def _get_node(self, node: ast.GetNode) -> Operand:
        if self.scope.compilation.find(self.scope.cls, "get_node") is None:
            return self.problem(node, 'Only a class that inherits "Node" can use "$" or "%".')
        this, path = self.this(node, '"$"'), constant(NodePath(node.path))
        result = self.scope.machine.classes["Node"].instance_type
        return self.out.compute(result, calling.call_method, this, "get_node", [path])

    def builtin_type(self, node: ast.Expression) -> Type | None:
        """Return the built-in type that an expression names, if it names one."""
        named = isinstance(node, ast.Name) and BUILTIN_TYPES.get(node.name)
        return named if named and not self.find_local(named.name) else None

    def _global_attribute(self, node: ast.Attribute) -> Operand | None:
        """Resolve `Vector2.ZERO`, `Error.OK`, `OS.SOME_CONSTANT` and the like."""
        match node.base:
            case ast.Name(base) | ast.Attribute(ast.Name("Variant"), base):
                pass
            case _:
                return None
        if isinstance(node.base, ast.Attribute):
            base = f"Variant.{base}"
        elif not self.is_global(node.base):
            return None
        if base in catalog.ENUMS:
            return self.attribute(node, enum_constant(base, catalog.ENUMS[base]))
        symbol = self.scope.compilation.find(self.scope.machine.classes.get(base), node.name)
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
        if native.name in ("Object", "RefCounted"):
            return False
        classes = self.scope.machine.classes.values()
        return not (
            any(name in each.visible for each in classes if each.inherits(native))
            or compilation.project.names.is_mentioned(name, self.scope.script.source)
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

    def index(self, node: ast.Index, base: Operand, index: Operand) -> Operand:
        result = value_access.index_type(base.type)
        if result is None:
            return self.problem(node, f'Cannot index a value of type "{base.type}".')
        folded = self.fold(node, value_access.get_index, [base, index])
        return folded or self.out.compute(result, access.get_index, base, index)


def _python_can_compare(a: Operand, b: Operand) -> bool:
    classes = {a.type.cls, b.type.cls}
    return classes <= _NUMBERS or classes == {str}
