"""Compiling an event and its execution nodes to one function.

Each node is the code that computes its inputs, then its safepoint, then what it does. So at a stop
the pins hold their values, and what a debugger puts in them is what the node uses. Every node ends
in jumps, most of which the linker takes out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode import arithmetic, data, flow
from scriptdbg_vm.bytecode.code import Code, Local
from scriptdbg_vm.compiler.assembler import NULL, UNKNOWN, Label, Operand, Slot, may_hold_objects
from scriptdbg_vm.compiler.calls import Use
from scriptdbg_vm.graphs.inputs import Inputs, Pins, run
from scriptdbg_vm.graphs.model import Node, Output, at
from scriptdbg_vm.graphs.node_types import TARGET, Role
from scriptdbg_vm.graphs.routes import Route, WayBack
from scriptdbg_vm.runtime.signals import CONNECT_REFERENCE_COUNTED
from scriptdbg_vm.runtime.symbols import Constant, SignalName
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.access import iteration_type
from scriptdbg_vm.values.types import BOOL, INT, NIL, VARIANT, Type, is_shared

if TYPE_CHECKING:
    from scriptdbg_vm.graphs.outline import GraphOutline

# These never start a call, so their result can go straight to where the next node would put it.
_PLAIN_ARITHMETIC = {
    *(arithmetic.add_ints, arithmetic.subtract_ints, arithmetic.multiply_ints),
    *(arithmetic.add_floats, arithmetic.subtract_floats, arithmetic.multiply_floats),
    *(arithmetic.divide_ints, arithmetic.divide_floats, arithmetic.remainder_ints),
    *(arithmetic.add_constant_to_int, arithmetic.divide_constant, arithmetic.add_strings),
}


class GraphCompiler(Inputs):
    def __init__(self, outline: GraphOutline, code: Code) -> None:
        super().__init__(outline, code)
        self._starts: defaultdict[Node, Label] = defaultdict(Label)
        self._returns: defaultdict[WayBack | None, Label] = defaultdict(Label)
        self._told: defaultdict[Node, int] = defaultdict(self.out.fresh_register)
        """Where chains join: the register that holds the way back."""
        self._ends: defaultdict[Node, Label] = defaultdict(Label)
        """By loop."""

    # Whole functions

    def compile_event(self, route: Route) -> None:
        self._route, event = route, route.event
        self.declares_result = "returns" in event.settings
        registers = [self.out.fresh_register() for _ in event.parameters]
        self.out.entry()
        for variable in event.settings.get("locals", ()):
            self._declare_local(variable)
        parameters = zip(self.code.signature.parameters, registers, strict=True)
        pins: Pins = {name: Slot(register, declared) for (name, declared), register in parameters}
        for name, slot in pins.items():
            self._produce(event, name, slot)
        first = len(self.pin_names)
        with self._stop_at(event, pins):
            pass
        for local in self.pin_names[first:]:
            local.kind = "parameter"
        self._follow(event, "next")
        for node in route.nodes[1:]:
            self._start(node)
            self._node(node)
        returns = self.code.signature.returns
        if self.declares_result and returns != VARIANT and not route.always_returns:
            self.outline.doubt(event, 'Not every path from here ends in a "return" node.')
        self.out.line = event.position
        self.out.bind(self._returns[None])
        self._name_pins()
        self.finish(self.default_of(returns))

    def check_unreached(self, nodes: list[Node], local_names: set[str]) -> None:
        """Find the problems of nodes that no event runs. The code is thrown away."""
        for name in local_names:
            self.blocks[0][name] = self.out.name(name, VARIANT, "local", self.out.fresh_register())
        for node in nodes:
            if node.type.role is Role.EXECUTION:
                self._route = Route(node, [])
                self._node(node)
            elif node not in self.outline.compiled:
                run(self.result_of(node))
                self.let_go()

    def compile_setup(self, variables: list[ast.Variable], handlers: list[Node]) -> None:
        """Set first values and connect signals. This is no node, so it has no safepoints."""
        self.out.entry()
        for variable in variables:
            field = self.outline.field(variable)
            if field is not None and variable.value is not None:
                self.store_field(field, self._first_value(variable, field.type))
                self.end()
        for event in handlers:
            self._connect(event)
        self.finish(NULL)

    def _first_value(self, variable: ast.Variable, declared: Type) -> Operand:
        self.out.line = variable.line
        if variable.value is None:
            return self.default_of(declared)
        value = self.expression(variable.value, declared)
        return self.fitted_to(f'The variable "{variable.name}"', variable.value, value, declared)

    def _declare_local(self, variable: ast.Variable) -> None:
        declared, register = self.type_named(variable.type), self.out.fresh_register()
        if isinstance(value := self._first_value(variable, declared), Constant):
            self.code.template[register] = value.value
        else:
            self.out.store(register, value)
        self.end()
        self.declare(variable, variable.name, declared, register)

    def _connect(self, event: Node) -> None:
        place, signal = at(event.position), event.settings["signal"]
        self.out.line = event.position
        found, missing = Label(), Label()
        if "source" in event.settings:
            path = ast.Literal(event.settings["source"], **place)
            emitter = self.expression(ast.Call(ast.Name("get_node", **place), (path,), **place))
            self.out.emit(flow.if_null, emitter, missing, found)
        else:
            emitter = self.expression(ast.Self(**place))
            self._check_signal(event)
        self.out.bind(found)
        arguments = (
            ast.Literal(signal, **place),
            ast.Attribute(ast.Self(**place), event.method, **place),
            ast.Literal(CONNECT_REFERENCE_COUNTED, **place),  # A node may be made ready again.
        )
        connect = ast.Attribute(self.trees(event, {TARGET: emitter})[TARGET], "connect", **place)
        self.call_for(Use.DROPPED, ast.Call(connect, arguments, **place))
        self.out.bind(missing)
        self.end()

    def _check_signal(self, node: Node) -> bool:
        name = node.settings["signal"]
        if isinstance(self.scope.compilation.find(self.scope.cls, name), SignalName):
            return True
        self.outline.refuse(node, f'Neither the graph nor what it extends has a signal "{name}".')
        return False

    def _name_pins(self) -> None:
        """Pins come first. One hides an event's local of the same name while it is in scope."""
        declared = {local.name: [local] for local in self.code.locals}
        for pin in self.pin_names:
            if parts := declared.get(pin.name):
                parts.append(replace(parts[-1], start=pin.end))
                parts[-2].end = pin.start
        kept: list[Local] = [part for parts in declared.values() for part in parts]
        self.code.locals = self.pin_names + kept

    # Execution nodes

    def _start(self, node: Node) -> None:
        label, last = self._starts[node], self.out.pc - 1
        if (
            self.code.instructions[last] == (flow.jump, (label,))
            and last not in self.code.safepoints
        ):
            self.code.instructions.pop()
            self.code.lines.pop()
        self.out.bind(label)

    @contextmanager
    def _stop_at(self, node: Node, pins: Pins) -> Iterator[None]:
        self.out.line = node.position
        self.out.safepoint()
        with self.showing(pins):
            yield
            self.out.fill_safepoint()

    def _node(self, node: Node) -> None:
        self.out.line = node.position
        if not self.outline.admits(node):
            return self._follow_all(node)
        match node.type.name:
            case "sequence":
                self.out.safepoint()
                self._follow_all(node)
            case "break":
                self.out.safepoint()
                if (loop := self._route.loops.get(node)) is not None:
                    self.out.emit(flow.jump, self._ends[loop])
            case "branch":
                self._branch(node, Label())
            case "while":
                self.out.bind(self._returns[WayBack(node, "body")])
                self._branch(node, self._ends[node])
            case "for_range" | "for_each":
                self._for_loop(node)
            case _:
                pins = run(self.inputs(node))
                with self._stop_at(node, pins):
                    self._act(node, pins)
                leftovers = self.let_go()
                if node.flows:
                    self.out.clear(leftovers)
                    self._follow(node, "next")
        return None

    def _act(self, node: Node, pins: Pins) -> None:
        place, given = at(node.position), self.trees(node, pins)
        arguments = self.arguments(node, pins)
        match node.type.name:
            case "return":
                self._return(ast.Return(given.get("value"), **place))
            case "set":
                self._check_is_no_copy(node, pins)
                self.assignment(
                    ast.Assignment(self.named(node, pins), None, given["value"], **place)
                )
                self._hasten_set(pins)
            case "set_index":
                self._check_is_no_copy(node, pins)
                element = ast.Index(given[TARGET], given["index"], **place)
                self.assignment(ast.Assignment(element, None, given["value"], **place))
            case "print":
                self._result(node, ast.Call(ast.Name("print", **place), arguments, **place))
            case "emit" if TARGET in pins or self._check_signal(node):
                emitter = given.get(TARGET) or ast.Self(**place)
                signal = ast.Attribute(emitter, node.settings["signal"], **place)
                emit = ast.Attribute(signal, "emit", **place)
                self._result(node, ast.Call(emit, arguments, **place))
            case "call":
                call = self.call_of(node, pins)
                self._result(node, ast.Await(call, **place) if node.settings.get("await") else call)
            case "new":
                new = ast.Attribute(self.class_named(node), "new", **place)
                self._result(node, ast.Call(new, arguments, **place))
            case "await":
                self._result(node, ast.Await(given["value"], **place))

    def _check_is_no_copy(self, node: Node, pins: Pins) -> None:
        declared = pins[TARGET].type if TARGET in pins else VARIANT
        if not (may_hold_objects(declared) or is_shared(declared.default())):
            self.outline.refuse(
                node,
                f'The target is a copy of a "{declared}", so this would change nothing. '
                'Set a part of a variable by its name, as in "position.x".',
            )

    def _result(self, node: Node, tree: ast.Expression) -> None:
        if not node.readers:
            return self._discard(tree)
        value = self.expression(tree)
        slot = Slot(self.out.fresh_register(), VARIANT if value.type == NIL else value.type)
        self.out.store(slot.register, value)
        return self._produce(node, "result", slot)

    def _produce(self, node: Node, pin: str, slot: Operand) -> None:
        assert isinstance(slot, Slot)
        self.outputs[Output(node, pin)] = slot
        self.lasting.add(slot.register)

    def _branch(self, node: Node, no: Label) -> None:
        yes, start = Label(), self.out.pc
        pins: Pins
        if self.is_test(node, "condition"):
            condition, holds, fails = self.out.temporary(BOOL), Label(), Label()
            test = self.test(node, "condition", holds, fails)
            run(self.truth_into(condition, node, test, holds, fails))
            self._hasten_tests(start, {holds: yes, fails: no})
            pins = {"condition": condition}
        else:
            pins = run(self.inputs(node))
        with self._stop_at(node, pins):
            self.out.emit(flow.if_true, pins["condition"], yes, no)
        leftovers = self.out.clear_in_branch(self.let_go())
        for label, pin in zip((yes, no), node.flows, strict=True):
            self.out.bind(label)
            self.out.clear(leftovers)
            self._follow(node, pin)

    def _for_loop(self, node: Node) -> None:
        """The pins are read once, but stay in view at the safepoint that ends each pass."""
        pins = run(self.inputs(node, for_good=True))
        element, iterator = INT, self.out.fresh_register()
        with self._stop_at(node, pins):
            if node.type.name == "for_range":
                self.out.emit(flow.iterate_range, iterator, list(pins.values()))
            else:
                element = self._element_type(node, pins["items"])
                self.out.emit(flow.iterate, iterator, pins["items"])
        self.out.clear(self.let_go())
        variable, body, done = Slot(self.out.fresh_register(), element), Label(), self._ends[node]
        self._produce(node, node.outputs[0], variable)
        with self.showing(pins):
            self.out.emit(flow.next_, variable, iterator, body, done)
        self.out.bind(self._returns[WayBack(node, "body")])
        with self._stop_at(node, pins):
            self.out.emit(flow.next_, variable, iterator, body, done)
        self.out.bind(body)
        self._follow(node, "body")
        self.out.bind(done)
        if "items" in pins and may_hold_objects(pins["items"].type):
            self.out.clear([iterator, variable.register, self.out.register_of(pins["items"])])
        self._follow(node, "done")

    def _element_type(self, node: Node, items: Operand) -> Type:
        found = iteration_type(items.type)
        if found is None and items is not UNKNOWN:
            self.outline.refuse(node, f'Cannot iterate over a value of type "{items.type}".')
        return found or VARIANT

    # Execution wires

    def _follow_all(self, node: Node) -> None:
        for pin in node.flows:
            self._follow(node, pin)
            self.out.bind(self._returns[WayBack(node, pin)])
        if not node.flows:
            self._go_back(self._route.ways_back.get(node))

    def _follow(self, node: Node, pin: str) -> None:
        follower, way_back = node.flows[pin], self._route.way_back_from(node, pin)
        if follower is None:
            return self._go_back(way_back)
        if self._route.ways_back.get(follower) == WayBack(follower, None):
            if way_back is not None and way_back.pin is None:
                self.out.emit(data.move, self._told[follower], self._told[way_back.node])
            else:
                self.out.emit(flow.remember, self._told[follower], self._returns[way_back])
        return self.out.emit(flow.jump, self._starts[follower])

    def _go_back(self, way_back: WayBack | None) -> None:
        if way_back is None:
            self.out.emit(flow.return_, self.default_of(self.code.signature.returns))
            self.out.end_temporaries()
        elif way_back.pin is None:
            self.out.emit(flow.jump_to, self._told[way_back.node])
        else:
            self.out.emit(flow.jump, self._returns[way_back])

    # Pins that only a debugger needs

    def _hasten_tests(self, start: int, outcomes: dict[Label, Label]) -> None:
        """Let a comparison go where the branch would, without filling the branch's pin."""
        for pc in range(start, self.out.pc):
            opcode, operands = self.code.instructions[pc]
            for (name, kind), label in zip(opcode.operands.items(), operands, strict=True):
                if kind == "Jump" and name in ("yes", "no") and label in outcomes:
                    self.out.hasten(pc, name, outcomes[label])

    def _hasten_set(self, pins: Pins) -> None:
        """Let arithmetic put its result in a local, without filling the pin on the way."""
        pc = self.out.pc - 2
        if pc < 0 or pc + 1 not in self.code.safepoints:
            return
        compute, move = self.code.instructions[pc:]
        pin = self.out.register_of(pins["value"])
        is_direct = move.opcode is data.move and compute.destination == move.operands[1] == pin
        if is_direct and compute.opcode in _PLAIN_ARITHMETIC:
            after = Label()
            self.out.bind(after)
            self.out.hasten(pc, "to", move.operands[0])
            self.out.hasten(pc, "following", after)
