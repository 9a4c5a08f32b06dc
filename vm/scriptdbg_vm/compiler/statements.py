"""Statements, and where their safepoints go.

Each statement starts at a safepoint, unless it shares a line with the statement before it. So does
each `elif` and each branch of a `match`. A loop passes one on its header's line once a pass, and
once more when it ends.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from scriptdbg_vm.bytecode import access, arithmetic, data, flow
from scriptdbg_vm.bytecode.code import Code
from scriptdbg_vm.bytecode.opcode import Opcode
from scriptdbg_vm.compiler.assembler import (
    NULL,
    Label,
    Operand,
    Slot,
    constant,
    is_scalar,
    likely_type,
)
from scriptdbg_vm.compiler.assignments import Assignments
from scriptdbg_vm.compiler.calls import Use
from scriptdbg_vm.compiler.names import Names
from scriptdbg_vm.compiler.scope import ClassScope
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.access import iteration_type
from scriptdbg_vm.values.containers import Array, Dictionary
from scriptdbg_vm.values.types import BOOL, INT, NIL, VARIANT, Type, array_of, is_shared


class _Loop(NamedTuple):
    again: Label
    done: Label
    depth: int
    """How many blocks enclose its body."""


class Statements(Assignments):
    def __init__(self, scope: ClassScope, code: Code, enclosing: Names | None = None) -> None:
        super().__init__(scope, code, enclosing)
        self._loops: list[_Loop] = []
        self._previous_line = 0
        self.declares_result = False
        """Whether the function has a return type written on it, rather than inherited."""

    def begin(self, node: ast.Node) -> None:
        """Start a statement."""
        self.out.line = node.line
        if node.line != self._previous_line:
            self.out.safepoint()
        self._previous_line = node.line

    def end(self) -> None:
        self.out.clear(self.out.end_temporaries())
        self.out.fill_safepoint()

    def statements(self, body: ast.Block) -> None:
        for node in body:
            if isinstance(node, ast.While):
                self._while(node)
            else:
                self.begin(node)
                self._statement(node)
            self.end()

    def _body(self, body: ast.Block) -> None:
        with self.block():
            self.statements(body)

    def _statement(self, node: ast.Statement) -> None:
        match node:
            case ast.Variable():
                self._variable(node)
            case ast.Constant(name):
                value = self.constant_of(node)
                self.out.fill_safepoint()
                self.check_is_new(node, name)
                self.declare_constant(name, value)
            case ast.Assignment():
                self.assignment(node)
            case ast.ExpressionStatement(expression):
                self._discard(expression)
            case ast.If():
                self._if(node)
            case ast.For():
                self._for(node)
            case ast.Match():
                self._match(node)
            case ast.Return():
                self._return(node)
            case ast.Assert():
                self._assert(node)
            case ast.Break() | ast.Continue():
                loop = self._loops[-1]
                self.out.clear(self.to_clear(loop.depth))
                self.out.emit(flow.jump, loop.done if isinstance(node, ast.Break) else loop.again)
            case ast.Breakpoint():
                self.out.emit(flow.breakpoint_)

    def _discard(self, node: ast.Expression) -> None:
        match node:
            case ast.Call() | ast.SuperCall():
                self.call_for(Use.DROPPED, node)
            case ast.Ternary(condition, if_true, if_false):
                yes, no, end = Label(), Label(), Label()
                self.branch(condition, yes, no)
                for label, value in (yes, if_true), (no, if_false):
                    self.out.bind(label)
                    self._discard(value)
                    self.out.emit(flow.jump, end)
                self.out.bind(end)
            case _:
                self.expression(node)

    def _variable(self, node: ast.Variable) -> None:
        declared = self.type_named(node.type)
        if node.value is None:
            value = self.default_of(declared)
        else:
            value = self.fitted(node.value, self.expression(node.value, declared), declared)
            declared = self.inferred_type(node, value) if node.inferred else declared
        likely = likely_type(value) if node.type is None else VARIANT
        register = self.out.allocate()
        self.out.store(register, value)
        if is_scalar(value):
            self.out.scalar_locals.add(register)
        self.declare(node, node.name, declared, register).likely = likely

    def default_of(self, declared: Type) -> Operand:
        value = declared.default()
        if is_shared(value):
            return self.out.compute(declared, data.default, declared)
        return constant(value)

    def _return(self, node: ast.Return) -> None:
        declared = self.code.signature.returns
        if node.value is None:
            if declared not in (NIL, VARIANT) and self.declares_result:
                self.problem(node, f'The function must return a value of type "{declared}".')
            value = self.default_of(declared)
        elif isinstance(node.value, (ast.Call, ast.SuperCall)):
            value = self.call_for(Use.RETURNED, node.value)
        else:
            value = self.expression(node.value, declared)
        if declared != NIL:
            value = self.fitted(node.value or node, value, declared, data.convert_result)
        elif value.type not in (NIL, VARIANT):
            self.problem(node, "A void function cannot return a value.")
        self.out.emit(flow.return_, NULL if declared == NIL else value)
        self.out.end_temporaries()

    def _assert(self, node: ast.Assert) -> None:
        holds, fails = Label(), Label()
        self.branch(node.condition, holds, fails)
        self.out.bind(fails)
        message = NULL if node.message is None else self.expression(node.message)
        self.out.emit(flow.fail_assertion, message)
        self.out.holds_no_object(message)
        self.out.bind(holds)

    # Branches and loops

    @contextmanager
    def _when(self, condition: ast.Expression) -> Iterator[None]:
        """Surround what runs if a condition holds, which must end in a jump. Go on if not."""
        yes, no = Label(), Label()
        self.branch(condition, yes, no)
        temporaries = self.out.clear_in_branch(self.out.end_temporaries())
        self.out.bind(yes)
        self.out.clear(temporaries)
        yield
        self.out.bind(no)
        self.out.clear(temporaries)

    def _if(self, node: ast.If) -> None:
        end = Label()
        for branch in node.branches:
            self.begin(branch)
            with self._when(branch.condition):
                self._body(branch.body)
                self.out.emit(flow.jump, end)
        self._body(node.otherwise)
        self.out.bind(end)

    def _while(self, node: ast.While) -> None:
        loop = _Loop(Label(), Label(), len(self.blocks))
        test = Label()
        # The first pass skips the header's safepoint if its line has had one. A function's first
        # safepoint must be passed only once, so there the first pass gets another.
        enters_aside = node.line == self._previous_line or not self.code.safepoints
        if enters_aside:
            self.begin(node)
            self.out.emit(flow.jump, test)
        self.out.bind(loop.again)
        self.out.line = self._previous_line = node.line
        self.out.safepoint()
        if enters_aside:
            self.out.bind(test)
        with self._when(node.condition):
            self._loops.append(loop)
            self._body(node.body)
            self._loops.pop()
            self.out.emit(flow.jump, loop.again)
        self.out.bind(loop.done)

    def _for(self, node: ast.For) -> None:
        with self.block():
            iterator, element = self._iterator(node)
            loop, body = _Loop(Label(), Label(), len(self.blocks)), Label()
            declared = element if node.type is None else self.type_named(node.type)
            with self.block():
                variable = Slot(self.out.allocate(), element)
                self.out.emit(flow.next_, variable, iterator, body, loop.done)
                self.out.bind(body)
                value = self.fitted(node, variable, declared)
                if value is not variable:
                    self.out.store(variable.register, value)
                self.end()
                self.declare(node, node.name, declared, variable.register)
                self._loops.append(loop)
                self._body(node.body)
                self._loops.pop()
                self.out.bind(loop.again)
                self.out.line, last = node.line, self.out.line
                self.out.safepoint()
                self.out.emit(flow.next_, variable, iterator, body, loop.done)
                self.out.line = last
                self.out.bind(loop.done)

    def _iterator(self, node: ast.For) -> tuple[Slot, Type]:
        """Start a loop's iterator in a hidden local. Also return the type of what it yields."""
        match node.iterable:
            case ast.Call(ast.Name("range"), arguments) if 1 <= len(arguments) <= 3:
                bounds = self.operands(arguments)
                self.out.holds_no_object(*bounds)
                iterator, element = self.out.compute(INT, flow.iterate_range, bounds), INT
            case iterable:
                value = self.expression(iterable, array_of(self.type_named(node.type)))
                if (found := iteration_type(value.type)) is None:
                    self.problem(iterable, f'Cannot iterate over a value of type "{value.type}".')
                iterator, element = (
                    self.out.compute(value.type, flow.iterate, value),
                    found or VARIANT,
                )
        return self._keep(iterator), element

    def _keep(self, value: Operand) -> Slot:
        """End the statement so far, but keep a value until the end of the block."""
        slot = Slot(self.out.allocate(), value.type)
        self.out.store(slot.register, value)
        self.declare_hidden(slot)
        self.end()
        return slot

    # match

    def _match(self, node: ast.Match) -> None:
        end = Label()
        with self.block():
            subject = self._keep(self.expression(node.subject))
            for arm in node.arms:
                self._arm(arm, subject, end)
            self.out.bind(end)

    def _arm(self, arm: ast.MatchArm, subject: Slot, end: Label) -> None:
        matched, missed = Label(), Label()
        self.begin(arm)
        with self.block():
            for pattern in arm.patterns:
                other = Label()
                self._pattern(pattern, subject, other)
                self.out.emit(flow.jump, matched)
                self.out.bind(other)
            self.out.emit(flow.jump, missed)
            self.out.bind(matched)
            if arm.guard is not None:
                accepted = Label()
                self.branch(arm.guard, accepted, missed)
                self.out.bind(accepted)
            temporaries = self.out.end_temporaries()
            leftovers = temporaries + self.to_clear(len(self.blocks) - 1)
            self.out.clear(temporaries)
            self.statements(arm.body)
        self.out.emit(flow.jump, end)
        self.out.bind(missed)
        self.out.clear(leftovers)

    def _pattern(self, node: ast.Pattern, value: Operand, missed: Label) -> None:
        """Go on if the value matches."""
        match node:
            case ast.ValuePattern(expression):
                wanted = self.expression(expression)
                typed = value.type == wanted.type and value.type.cls in (int, str)
                self._require(
                    missed, flow.if_equal_typed if typed else flow.if_matches, value, wanted
                )
            case ast.BindPattern(name):
                register = self.out.allocate()
                self.out.emit(data.move, register, value)
                self.declare(node, name, value.type, register)
            case ast.ArrayPattern(items, open_ended):
                self._require(missed, flow.if_shaped, value, Array, len(items), open_ended)
                for position, item in enumerate(items):
                    element = self.out.compute(VARIANT, access.get_index, value, constant(position))
                    self._pattern(item, element, missed)
            case ast.DictionaryPattern(entries, open_ended):
                self._require(missed, flow.if_shaped, value, Dictionary, len(entries), open_ended)
                for key_node, pattern in entries:
                    key = self.expression(key_node)
                    found = self.out.compute(BOOL, arithmetic.binary, key, "in", value)
                    self._require(missed, flow.if_true, found)
                    if pattern is not None:
                        element = self.out.compute(VARIANT, access.get_index, value, key)
                        self._pattern(pattern, element, missed)

    def _require(self, missed: Label, opcode: Opcode, *operands: object) -> None:
        passed = Label()
        self.out.emit(opcode, *operands, passed, missed)
        self.out.bind(passed)
