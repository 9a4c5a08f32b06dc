"""Compiling a node's inputs, and so the data nodes behind them.

Each node becomes a one-level syntax tree over operands that are already compiled, so it means what
the same GDScript means. Chains of data nodes may be of any length, so the methods here are
generators, which `run` drives on a stack of its own.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from scriptdbg_vm.bytecode import data, flow
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.compiler.assembler import (
    UNKNOWN,
    Label,
    Operand,
    Slot,
    constant,
    is_scalar,
    may_hold_objects,
)
from scriptdbg_vm.compiler.functions import FunctionCompiler
from scriptdbg_vm.graphs.fields import Constructed
from scriptdbg_vm.graphs.model import Literal, Node, Output, at
from scriptdbg_vm.graphs.node_types import COMPARISONS, TARGET, Input, Role
from scriptdbg_vm.graphs.wording import shown
from scriptdbg_vm.runtime.builtins import FUNCTIONS, method_of
from scriptdbg_vm.runtime.classes import class_behind
from scriptdbg_vm.runtime.symbols import Constant, Field, Property, Symbol
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.source import is_script
from scriptdbg_vm.values import objects
from scriptdbg_vm.values.builtins import Builtin
from scriptdbg_vm.values.types import BOOL, BUILTIN_TYPES, NIL, VARIANT, Type

if TYPE_CHECKING:
    from scriptdbg_vm.graphs.outline import GraphOutline

Work: TypeAlias = Generator["Work", Any, Any]
"""It yields other work, and is sent that work's result."""
Pins: TypeAlias = dict[str, Operand]

_LOGIC = ("and", "or")
_KEEP_THEIR_TYPE = (TARGET, "items", "condition")


@dataclass(eq=False, slots=True)
class Compiled(ast.Name):
    """Stands in a syntax tree for what an input holds."""

    operand: Operand


def run(work: Work) -> Any:
    stack, result = [work], None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as stop:
            stack.pop()
            result = stop.value
    return result


class Inputs(FunctionCompiler):
    def __init__(self, outline: GraphOutline, code: Code) -> None:
        super().__init__(outline, code)
        self.outline = outline
        self.outputs: dict[Output, Slot] = {}
        """Those of events and execution nodes. Each has a register for the whole call."""
        self.lasting: set[int] = set()
        """The registers of those, which keep their objects alive in any case."""
        self.computed: dict[Node, Operand] = {}
        """The data nodes with several readers that the current execution node has computed."""
        self.held: dict[int, bool] = {}
        """The registers of those and of its pins, and whether each needs clearing."""
        self.pin_names: list[Local] = []

    def expression(self, node: ast.Expression, expected: Type = VARIANT) -> Operand:
        if isinstance(node, Compiled):
            return node.operand
        if isinstance(node, Constructed):
            value = self.evaluate(ast.Call(node.callee, node.arguments, **at(node.line)))
            return UNKNOWN if value.value is None else value
        return super().expression(node, expected)

    def fitted_to(self, what: str, node: ast.Expression, value: Operand, wanted: Type) -> Operand:
        """As `fitted`, but a value that is written out must be right as it stands."""
        if isinstance(node, ast.Literal) and not _is_right(node.value, wanted):
            given = shown(node.value)
        elif not self.scope.may_fit(value.type, wanted):
            given = f'a value of type "{value.type}"'
        else:
            return self.converted(value, wanted)
        return self.problem(node, f'{what} takes a value of type "{wanted}", not {given}.')

    # Inputs

    def inputs(self, node: Node, *, for_good: bool = False) -> Work:
        """Compute them in order. Those of an execution node get registers of their own, which it
        may keep `for_good`."""
        pins: Pins = {}
        for name in node.inputs:
            wanted = self._wanted(node, name, pins)
            value = yield self._input(node, name, wanted)
            if node.type.role is not Role.DATA:
                is_checked_later = "." in node.settings.get("name", "")
                keeps_type = name in _KEEP_THEIR_TYPE or is_checked_later
                value = self._hold(value, value.type if keeps_type else wanted, for_good)
            pins[name] = value
        return pins

    def _input(self, node: Node, name: str, wanted: Type = VARIANT) -> Work:
        feed = node.inputs[name]
        self.out.line = node.position
        if feed is None:
            return UNKNOWN
        if isinstance(feed, Literal):
            tree, value = feed.expression, self.expression(feed.expression, wanted)
        else:
            if feed.node.type.role is Role.DATA:
                value = yield self.result_of(feed.node, wanted)
            else:
                value = self.outputs.get(feed, UNKNOWN)
            self.out.line = node.position
            if Input(name, BOOL) in node.type.inputs:
                return value  # Any value is true or false.
            tree = Compiled("@", value, **at(node.position))
        with self.showing({name: value}):
            return self.fitted_to(f'The input "{name}"', tree, value, wanted)

    def _wanted(self, node: Node, name: str, earlier: Pins) -> Type:
        match node.type.name, name:
            case "return", "value":
                return VARIANT if (returns := self.code.signature.returns) == NIL else returns
            case "set", "value":
                if TARGET not in earlier and (local := self.find_local(node.settings["name"])):
                    return local.type
                symbol = self._symbol(node, earlier)
                return symbol.type if isinstance(symbol, (Field, Property)) else VARIANT
        fixed = next((each for each in node.type.inputs if each.name == name), None)
        if fixed is not None:
            return fixed.type
        types, index = self._parameter_types(node, earlier), node.arguments.index(name)
        return types[index] if index < len(types) else VARIANT

    def _parameter_types(self, node: Node, pins: Pins) -> list[Type]:
        if node.type.name == "emit" and TARGET not in pins:
            declared = self.outline.signals.get(node.settings["signal"], ())
            return [self.type_named(each.type) for each in declared]
        if node.type.name == "new":
            made = self.evaluate(self.class_named(node))
            callee = self.scope.compilation.find(class_behind(made.value), "_init")
        else:
            callee = self._symbol(node, pins) if "name" in node.settings else None
        if isinstance(callee, Code):
            return [each.type for each in callee.signature.parameters]
        return [each.type for each in callee.parameters] if isinstance(callee, Builtin) else []

    def _symbol(self, node: Node, pins: Pins) -> Symbol | None:
        """What a node's name means, if that is known before it runs."""
        name, compilation = node.settings["name"], self.scope.compilation
        if TARGET in pins:
            declared = pins[TARGET].type
            if declared.cls in (None, objects.Object):
                return compilation.find(self.scope.class_of(declared), name)
            return method_of(declared.cls, name)
        cls = self.scope.cls
        own = compilation.find(
            compilation.base_of(cls) if node.settings.get("super") else cls, name
        )
        if node.type.name == "set" or isinstance(own, Code):
            return own
        return FUNCTIONS.get(name, own)

    def _hold(self, value: Operand, declared: Type, for_good: bool = False) -> Slot:
        """Put a value in a register that nothing else touches until the execution node is done."""
        register = self.out.fresh_register() if for_good else self.out.allocate()
        self.out.store(register, value)
        if not for_good:
            is_last = isinstance(value, Slot) and value.register not in self.lasting
            self.held[register] = is_last and may_hold_objects(value.type) and not is_scalar(value)
        return Slot(register, VARIANT if declared == NIL else declared, is_scalar(value))

    def let_go(self) -> list[int]:
        """End an execution node's values. Return the registers that the caller must clear."""
        held, self.held, self.computed = self.held, {}, {}
        for register in held:
            self.out.release(register)
        return self.out.end_temporaries() + [each for each, dirty in held.items() if dirty]

    @contextmanager
    def showing(self, pins: Mapping[str, Operand]) -> Iterator[None]:
        """Have a debugger see these as locals, in the instructions that are emitted meanwhile."""
        start = self.out.pc
        yield
        if (end := self.out.pc) == start:
            return
        for name, value in pins.items():
            local = Local(name, value.type, "local", self.out.register_of(value), start, end)
            local.line = self.out.line
            if isinstance(value, Constant):
                local.kind, local.constant = "constant", value
            self.pin_names.append(local)

    # Data nodes

    def result_of(self, node: Node, expected: Type = VARIANT) -> Work:
        if node in self.computed:
            return self.computed[node]
        if not self.outline.admits(node):
            return UNKNOWN
        is_shared = len(node.readers) > 1
        value: Operand
        match node.type.name:
            case "constant":
                takes_type = expected.element is not None and not is_shared
                value = yield self._input(node, "value", expected if takes_type else VARIANT)
            case "and" | "or":
                value, yes, no = self.out.temporary(BOOL), Label(), Label()
                yield self.truth_into(value, node, self._logic(node, yes, no), yes, no)
            case "select":
                value = yield self._select(node)
            case _:
                pins = yield self.inputs(node)
                self.out.line = node.position
                with self.showing(pins):
                    value = self.expression(self._tree(node, pins))
        if is_shared:
            value = self._hold(value, value.type) if self.out.is_temporary(value) else value
            self.computed[node] = value
        return value

    def _tree(self, node: Node, pins: Pins) -> ast.Expression:
        place, given = at(node.position), self.trees(node, pins)
        match node.type.name:
            case "get":
                return self.named(node, pins)
            case "index":
                return ast.Index(given[TARGET], given["index"], **place)
            case "self":
                return ast.Self(**place)
            case "get_node":
                return ast.Call(ast.Name("get_node", **place), (given["path"],), **place)
            case "function":
                return self.call_of(node, pins)
            case "negate" | "not":
                return ast.Unary(node.type.operator, given["a"], **place)
        return ast.Binary(node.type.operator, given["a"], given["b"], **place)

    def trees(self, node: Node, pins: Pins) -> dict[str, Compiled]:
        return {name: Compiled("@", value, **at(node.position)) for name, value in pins.items()}

    def named(self, node: Node, pins: Pins, key: str = "name") -> ast.Name | ast.Attribute:
        """What a setting names: a member of the target, or else whatever GDScript would find."""
        place, parts = at(node.position), node.settings[key].split(".")
        tree: ast.Name | ast.Attribute
        if TARGET in pins:
            tree = Compiled("@", pins[TARGET], **place)
        else:
            tree = ast.Name(parts.pop(0), **place)
        for part in parts:
            tree = ast.Attribute(tree, part, **place)
        return tree

    def class_named(self, node: Node) -> ast.Expression:
        name, place = node.settings["class"], at(node.position)
        if is_script(name):
            return ast.Preload(ast.Literal(name, **place), **place)
        return self.named(node, {}, "class")

    def arguments(self, node: Node, pins: Pins) -> tuple[Compiled, ...]:
        return tuple(Compiled("@", pins[name], **at(node.position)) for name in node.arguments)

    def call_of(self, node: Node, pins: Pins) -> ast.Call | ast.SuperCall:
        name, place = node.settings["name"], at(node.position)
        if node.settings.get("super"):
            return ast.SuperCall(name, self.arguments(node, pins), **place)
        callee = self.named(node, pins)
        is_global_too = TARGET not in pins and (name in FUNCTIONS or name in BUILTIN_TYPES)
        if is_global_too and isinstance(self._symbol(node, pins), Code):
            callee = ast.Attribute(ast.Self(**place), name, **place)
        return ast.Call(callee, self.arguments(node, pins), **place)

    # Conditions

    def is_test(self, node: Node, name: str) -> bool:
        """Whether an input can be compiled to jumps, because nothing else wants its value."""
        feed = node.inputs[name]
        return (
            isinstance(feed, Output)
            and len(feed.node.readers) == 1
            and feed.node.type.name in (*COMPARISONS, *_LOGIC, "not")
        )

    def test(self, node: Node, name: str, yes: Label, no: Label) -> Work:
        """Jump by the truth of an input."""
        feed = node.inputs[name]
        if not (self.is_test(node, name) and isinstance(feed, Output)):
            self.branch_on((yield self._input(node, name, BOOL)), yes, no)
        elif not self.outline.admits(source := feed.node):
            self.branch_on(UNKNOWN, yes, no)
        elif source.type.name == "not":
            yield self.test(source, "a", no, yes)
        elif source.type.name in _LOGIC:
            yield self._logic(source, yes, no)
        else:
            pins = yield self.inputs(source)
            self.out.line = source.position
            with self.showing(pins):
                self.branch(self._tree(source, pins), yes, no)

    def _logic(self, node: Node, yes: Label, no: Label) -> Work:
        undecided = Label()
        yield self.test(
            node, "a", *((undecided, no) if node.type.name == "and" else (yes, undecided))
        )
        self.out.bind(undecided)
        with self._maybe():
            yield self.test(node, "b", yes, no)

    def truth_into(self, result: Slot, node: Node, work: Work, yes: Label, no: Label) -> Work:
        """`work` jumps to one of the labels."""
        end = Label()
        yield work
        self.out.line = node.position
        for label, value in (yes, True), (no, False):
            self.out.bind(label)
            self.out.emit(data.move, result, constant(value))
            if value:
                self.out.emit(flow.jump, end)
        self.out.bind(end)

    def _select(self, node: Node) -> Work:
        yes, no, end = Label(), Label(), Label()
        result, types = self.out.temporary(VARIANT), []
        yield self.test(node, "condition", yes, no)
        for label, name in (yes, "if_true"), (no, "if_false"):
            self.out.bind(label)
            with self._maybe():
                value = yield self._input(node, name)
            self.out.store(result.register, value)
            self.out.emit(flow.jump, end)
            types.append(value.type)
        self.out.bind(end)
        common = (t for t in types if all(self.scope.is_subtype(other, t) for other in types))
        return self.out.retype(result, next(common, VARIANT))

    @contextmanager
    def _maybe(self) -> Iterator[None]:
        """Surround code that may not run, so that nothing later relies on what it computed."""
        known = len(self.computed)
        yield
        while len(self.computed) > known:
            self.computed.popitem()


def _is_right(value: object, wanted: Type) -> bool:
    """GDScript would turn any of these three into another."""
    if wanted.cls not in (bool, int, float):
        return True
    if wanted.cls is int and type(value) is float:
        return value.is_integer()
    return type(value) is wanted.cls or (type(value) is int and wanted.cls is float)
