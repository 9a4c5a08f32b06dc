"""A graph as a class: its variables and signals are members, and its events are methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scriptdbg_vm.bytecode.code import Code, Signature
from scriptdbg_vm.compiler.declarations import Outline
from scriptdbg_vm.graphs.events import GraphCompiler
from scriptdbg_vm.graphs.model import Node, at
from scriptdbg_vm.graphs.node_types import Role
from scriptdbg_vm.graphs.reading import Reading
from scriptdbg_vm.graphs.routes import MAX_COMPILED, TOO_LARGE, Route
from scriptdbg_vm.runtime.classes import ScriptClass
from scriptdbg_vm.runtime.symbols import Field
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.values.types import NIL, VARIANT, Type

if TYPE_CHECKING:
    from scriptdbg_vm.compiler.compilation import Compilation

_DRIVEN_BY = {"ready": ("Node",), "process": ("Node", "MainLoop")}


class GraphOutline(Outline):
    def __init__(self, compilation: Compilation, cls: ScriptClass, reading: Reading) -> None:
        graph = self._graph = reading.graph
        self._is_faulty = bool(reading.errors)
        self._routes: dict[ast.Function, Route] = {}
        for route in {each.event.method: each for each in reversed(reading.routes)}.values():
            self._routes[_heading(route)] = route
        self.signals = {each.name: each.parameters for each in graph.signals}
        self.compiled: set[Node] = set()
        self._count = 0
        members: tuple[ast.Member, ...] = *graph.variables, *graph.signals, *reversed(self._routes)
        super().__init__(compilation, cls, ast.Class(graph.name, graph.extends, members, **at(1)))

    def refuse(self, node: Node, message: str) -> None:
        self.problem(ast.Pass(**at(node.position)), message)

    def doubt(self, node: Node, message: str) -> None:
        """Refuse, unless a wire that was refused may be the cause."""
        if not self._is_faulty:
            self.refuse(node, message)

    def admits(self, node: Node) -> bool:
        """Count a node that is about to be compiled, and tell whether it can be."""
        self.compiled.add(node)
        self._count += 1
        if self._count == MAX_COMPILED + 1:
            self.doubt(node, TOO_LARGE)
        return self._count <= MAX_COMPILED and node.is_whole

    def field(self, variable: ast.Variable) -> Field | None:
        symbol = self.own(variable.name)
        return symbol if isinstance(symbol, Field) else None

    def compile_bodies(self) -> None:
        events = [route.event for route in reversed(self._routes.values())]
        handlers = [each for each in events if each.type.name == "signal" and each.is_whole]
        for event in events:
            self._check_event(event)
        variables = [each for each in self._graph.variables if each.value is not None]
        self._setup("@implicit_new", variables, [e for e in handlers if "source" not in e.settings])
        self._setup("@implicit_ready", [], [e for e in handlers if "source" in e.settings])
        for code, heading in self._bodies:
            GraphCompiler(self, code).compile_event(self._routes[heading])
            self.script.codes.append(code)
        unreached = [
            node
            for node in self._graph.nodes.values()
            if node not in self.compiled and node.type.role is not Role.EVENT
        ]
        # Those at the end of a chain go first, and take the rest with them.
        unreached.sort(key=lambda node: node.type.role is Role.DATA and bool(node.readers))
        names = {each.name for event in events for each in event.settings.get("locals", ())}
        GraphCompiler(self, self._bare_code("", 1, VARIANT)).check_unreached(unreached, names)

    def _check_event(self, event: Node) -> None:
        bases = {cls.name for cls in self.compilation.ancestry(self.cls)}
        kind, method = event.type.name, event.method
        if kind in _DRIVEN_BY and bases.isdisjoint(_DRIVEN_BY[kind]):
            self.refuse(event, 'Nothing would run this. The graph needs "extends": "Node".')
        is_unnamed_handler = kind == "signal" and "name" not in event.settings
        if is_unnamed_handler and self.compilation.find(self.base(), method):
            self.refuse(event, f'The parent has a method "{method}". Give this event a "name".')

    def _setup(self, name: str, variables: list[ast.Variable], handlers: list[Node]) -> None:
        positions = [each.line for each in variables] + [each.position for each in handlers]
        if positions:
            code = self.cls.symbols[name] = self._bare_code(name, min(positions), NIL)
            GraphCompiler(self, code).compile_setup(variables, handlers)
            self.script.codes.append(code)

    def _bare_code(self, name: str, position: int, returns: Type) -> Code:
        signature = Signature((), 0, False, returns)
        return Code(name, self.cls, signature, position, static=False)


def _heading(route: Route) -> ast.Function:
    event, place = route.event, at(route.event.position)
    void = None if event.type.name == "custom" else ast.TypeName(("void",), **place)
    returns = event.settings.get("returns", void)
    return ast.Function(event.method, event.parameters, None, returns, (), **place)
