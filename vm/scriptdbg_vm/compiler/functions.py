"""Whole functions, lambdas and initialisers: the last layer of the function compiler."""

from __future__ import annotations

from scriptdbg_vm.bytecode import data, flow
from scriptdbg_vm.bytecode.code import Code, Parameter, Signature
from scriptdbg_vm.compiler.assembler import NULL, Operand
from scriptdbg_vm.compiler.statements import Statements
from scriptdbg_vm.runtime.classes import class_behind
from scriptdbg_vm.runtime.symbols import Constant, Field
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.types import ARRAY, CALLABLE, NIL, VARIANT, Type


class FunctionCompiler(Statements):
    def compile_function(self, node: ast.Function) -> None:
        self.declares_result = node.return_type is not None
        self._parameters(node)
        self.statements(node.body)
        returns = self.code.signature.returns
        if self.code.abstract:
            self.out.emit(flow.fail, f"Cannot call the abstract function '{self.code.name}'.")
        elif self.declares_result and returns not in (NIL, VARIANT) and not _returns(node.body):
            self.problem(node, "Not all code paths return a value.")
        self.finish(self.default_of(returns))

    def compile_initializer(self, variables: list[ast.Variable]) -> None:
        """Initial values go straight to storage, past any setter."""
        self.out.entry()
        for node in variables:
            field = self.scope.cls.symbols[node.name]
            if isinstance(field, Field) and node.value is not None:
                self.begin(node)
                value = self.expression(node.value, field.type)
                self.store_field(field, self.fitted(node.value, value, field.type))
                self.end()
        self.finish(NULL)

    def finish(self, result: Operand) -> None:
        self.out.emit(flow.return_, result)
        self.out.finish()

    def _parameters(self, node: ast.Function) -> None:
        """A call that lacks some arguments starts at the code for the first missing default."""
        parameters = self.code.signature.parameters
        registers = [self.out.fresh_register() for _ in parameters]
        if node.rest is not None:
            self.declare(node.rest, node.rest.name, ARRAY, self.out.fresh_register(), "parameter")
        for each, (name, declared), register in zip(
            node.parameters, parameters, registers, strict=True
        ):
            if each.default is not None:
                self.out.entry()
                value = self.expression(each.default, declared)
                self.out.store(register, self.fitted(each.default, value, declared))
                self.end()
            self.declare(each, name, declared, register, "parameter")
        self.code.locals.sort(key=lambda local: local.register)
        self.out.entry()

    def signature_of(self, node: ast.Function) -> Signature:
        """Use this only on a compiler whose code is thrown away."""
        parameters = []
        for each in node.parameters:
            declared = self.declared_type(each, each.default)
            self.declare(each, each.name, declared, self.out.fresh_register())
            parameters.append(Parameter(each.name, declared))
        required = sum(each.default is None for each in node.parameters)
        returns = self.type_named(node.return_type)
        return Signature(tuple(parameters), required, node.rest is not None, returns)

    def declared_type(
        self, node: ast.Variable | ast.Parameter, value: ast.Expression | None
    ) -> Type:
        """Use this only on a compiler whose code is thrown away."""
        if not node.inferred or value is None:
            return self.type_named(node.type)
        self.wants_only_types = True
        return self.inferred_type(node, self.expression(value))

    def guessed_type(self, node: ast.Variable) -> Type:
        """Tell the class in `var a = B.new()` or `var a = b as B`. Throw the code away."""
        self.wants_only_types = True
        match None if node.type or node.inferred else node.value:
            case ast.Call(
                ast.Attribute(ast.Name() | ast.Attribute() | ast.Preload() as base, "new")
            ):
                value = self.expression(base)
                cls = class_behind(value.value) if isinstance(value, Constant) else None
                return cls.instance_type if cls else VARIANT
            case ast.Cast() as cast:
                return self.type_named(cast.type)
        return VARIANT

    def lambda_(self, node: ast.Function) -> Operand:
        if self.wants_only_types:  # Its body may well use the variable whose type is wanted.
            return self.out.temporary(CALLABLE)

        def compiler_for(signature: Signature) -> FunctionCompiler:
            name = node.name or "<anonymous lambda>"
            code = Code(
                name,
                self.scope.cls,
                signature,
                node.line,
                static=self.code.static,
                within=self.code,
            )
            return FunctionCompiler(self.scope, code, self)

        inner = compiler_for(compiler_for(self.code.signature).signature_of(node))
        inner.compile_function(node)
        self.lambdas += [inner.code, *inner.lambdas]
        captured, slots = list(inner.captures.values()), tuple(inner.captures)
        return self.out.compute(CALLABLE, data.new_lambda, inner.code, captured, slots)


def _returns(body: ast.Block) -> bool:
    """Tell whether a block may be trusted never to run off its end."""
    return any(map(_statement_returns, body))


def _statement_returns(node: ast.Statement) -> bool:
    match node:
        case ast.Return() | ast.While(ast.Literal(True)):
            return True
        case ast.If(branches, otherwise):
            return _returns(otherwise) and all(_returns(branch.body) for branch in branches)
        case ast.Match(_, arms):
            patterns = (pattern for arm in arms for pattern in arm.patterns)
            covered = any(isinstance(p, (ast.WildcardPattern, ast.BindPattern)) for p in patterns)
            return covered and all(_returns(arm.body) for arm in arms)
    return False
