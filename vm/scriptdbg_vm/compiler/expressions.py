"""Any expression: each kind is compiled here, or passed to the layer that knows it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence

from scriptdbg_vm.bytecode import calling, data, flow
from scriptdbg_vm.compiler.assembler import UNKNOWN, Operand, constant
from scriptdbg_vm.compiler.attributes import Attributes
from scriptdbg_vm.compiler.scope import BROKEN
from scriptdbg_vm.runtime.core_classes import REF_COUNTED
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values import conversion
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.errors import Value
from scriptdbg_vm.values.names import NodePath, StringName
from scriptdbg_vm.values.types import (
    ARRAY,
    DICTIONARY,
    OBJECT,
    SIGNAL,
    VARIANT,
    Type,
)


class Expressions(Attributes):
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
                return self.unary(node)
            case ast.Binary(symbol, left, right):
                return self.binary(node, symbol, *self.operands([left, right]))
            case ast.Logical():
                return self.logical(node)
            case ast.Ternary():
                return self.ternary(node, expected)
            case ast.Cast():
                return self.cast(node)
            case ast.TypeTest():
                return self.type_test(node)
            case ast.Await():
                return self._await(node)
            case ast.Attribute():
                return self.global_attribute(node) or self.attribute(
                    node, self.expression(node.base)
                )
            case ast.Index(base, index):
                return self.index(node, *self.operands([base, index]), last_use=True)
            case ast.Call() | ast.SuperCall():
                return self.call(node)
            case ast.Preload():
                return self._preload(node)
            case ast.Lambda(function):
                return self.lambda_(function)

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

    def _preload(self, node: ast.Preload) -> Operand:
        path = self.evaluate(node.path)
        if isinstance(path.value, str):
            script = self.scope.script_at(node, path.value)
            return UNKNOWN if script is BROKEN else script
        return UNKNOWN if path is BROKEN else self.problem(node, "The path must be a string.")

    def _await(self, node: ast.Await) -> Operand:
        self.code.is_coroutine = True
        if isinstance(node.value, (ast.Call, ast.SuperCall)):
            value = self.call(node.value, awaited=True)
        else:
            value = self.expression(node.value)
        may_wait = value.type in (SIGNAL, OBJECT, REF_COUNTED.instance_type)
        result = VARIANT if may_wait else value.type
        return self.out.compute(result, flow.await_, value, self.out.is_temporary(value))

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
