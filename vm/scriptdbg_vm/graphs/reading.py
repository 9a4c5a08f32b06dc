"""From a graph's text to its nodes and wires, with every problem that the text alone shows."""

from __future__ import annotations

import re
from typing import Any, Final, NamedTuple

from scriptdbg_vm.graphs import document, fields
from scriptdbg_vm.graphs.document import JsonList, JsonObject
from scriptdbg_vm.graphs.fields import Fields, Refused
from scriptdbg_vm.graphs.model import Feed, Graph, Literal, Node, Output, at
from scriptdbg_vm.graphs.node_types import NODE_TYPES, TARGET, Role
from scriptdbg_vm.graphs.routes import TOO_LARGE, Route, TooLarge, plan_routes
from scriptdbg_vm.graphs.source import GraphSource
from scriptdbg_vm.graphs.wording import listed, shown, suggestion
from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.source import CompileError, Source, is_script

FORMAT: Final = 1
MAX_NODES: Final = 20_000

_KEYS = ("format", "extends", "class_name", "variables", "signals", "nodes")
_ID = re.compile(r"[\w-]{1,100}")
_MOST_SUGGESTIONS = 50  # Each compares a name with many others.


class Reading(NamedTuple):
    source: GraphSource
    graph: Graph
    routes: list[Route]
    errors: list[CompileError]


def read_graph(text: Source) -> Reading:
    """Raises `CompileError` if nothing at all can be made of it."""
    reader = _Reader(GraphSource(text.name, text.text))
    reader.read(document.parse(reader.source))
    try:
        routes = plan_routes(reader.graph, reader.problem)
    except TooLarge as error:
        raise reader.source.error(TOO_LARGE, error.args[0].position) from None
    return Reading(reader.source, reader.graph, routes, reader.errors)


class _Reader(Fields):
    def __init__(self, source: GraphSource) -> None:
        super().__init__(source)
        self.graph = Graph()
        self._signals: dict[str, tuple[ast.Parameter, ...]] = {}
        self._methods: dict[str, Node] = {}
        self._vague: set[Node] = set()
        """The events whose parameters were refused, so that any wire from them may be right."""

    def read(self, value: object) -> None:
        top = self._top(value)
        self._declarations(top)
        entries = [(node, entry) for entry in top["nodes"] if (node := self._node(entry, top))]
        for node, entry in entries:
            self._inputs(node, entry)
            with self.reading(node.position, '"next"'):
                self._flows(node, entry.get("next"))

    def _top(self, top: object) -> JsonObject:
        if not isinstance(top, JsonObject) or "format" not in top:
            raise self.source.error(f'A graph is a JSON object with "format": {FORMAT}.', 1)
        if top["format"] is True or top["format"] != FORMAT:  # Some writers give 1.0.
            message = f"This graph has format {shown(top['format'])}, and only {FORMAT} is known."
            is_newer = type(top["format"]) is int and top["format"] > FORMAT
            raise self.source.error(message + " Upgrade scriptdbg." * is_newer, top.start)
        self.mapping(top, _KEYS)
        if not isinstance(top.get("nodes"), JsonList):
            self.problem(top.start, 'A graph needs a list of "nodes".')
            top["nodes"] = JsonList()
        if len(top["nodes"]) > MAX_NODES:
            message = f"A graph can have at most {MAX_NODES:,} nodes. Split it up."
            raise self.source.error(message, top["nodes"].start)
        return top

    def _declarations(self, top: JsonObject) -> None:
        graph, start = self.graph, top.start
        if "class_name" in top:
            with self.reading(start, '"class_name"'):
                graph.name = fields.identifier(top["class_name"])
        if "extends" in top:
            graph.extends = ast.Extends(None, ("Node2D",), **at(start))  # If refused.
            with self.reading(start, '"extends"'):
                base = fields.class_or_path(top["extends"])
                path, names = (base, ()) if is_script(base) else (None, tuple(base.split(".")))
                graph.extends = ast.Extends(path, names, **at(start))
        with self.reading(start, '"variables"'):
            graph.variables = self.variables(top.get("variables", JsonObject()), start)
        with self.reading(start, '"signals"'):
            signals = self.mapping(top.get("signals", JsonObject()))
            for name, entry in signals.items():
                position = entry.start if isinstance(entry, JsonList) else signals.start
                with self.reading(position, f"The signal {shown(name)}"):
                    signal = ast.Signal(fields.identifier(name), (), **at(position))
                    graph.signals.append(signal)
                    signal.parameters = self._signals[name] = fields.parameters(entry, position)

    # Nodes

    def _node(self, entry: object, top: JsonObject) -> Node | None:
        if not isinstance(entry, JsonObject):
            self.problem(top["nodes"].start, f"A node must be an object, not {shown(entry)}.")
            return None
        node_id, kind, start = entry.get("id"), entry.get("type"), entry.start
        if not (isinstance(node_id, str) and _ID.fullmatch(node_id)):
            wanted = 'A node needs an "id": a string of up to 100 letters, digits, "_" and "-"'
            self.problem(
                start, f"{wanted}, not {shown(node_id)}." if "id" in entry else f"{wanted}."
            )
            return None
        span = self.source.add_node(node_id, start, entry.end)
        if span.position != start:
            self.problem(start, f"The node on line {span.line} already has this id.")
            return None
        if not isinstance(kind, str):
            self.problem(start, 'A node needs a "type", such as "print".')
            return None
        if kind not in NODE_TYPES:
            self.problem(start, f"Unknown node type {shown(kind)}.{self._hint(kind, NODE_TYPES)}")
            return None
        node = span.node = self.graph.nodes[node_id] = Node(node_id, NODE_TYPES[kind], start)
        self._settings(node, entry)
        if node.type.role is Role.EVENT:
            self._event(node, entry)
        else:
            node.outputs = node.type.outputs
        return node

    def _settings(self, node: Node, entry: JsonObject) -> None:
        kind = node.type
        self.mapping(entry, ("id", "type", *kind.needs, *kind.allows, "inputs", "next", "at"))
        for key in (*kind.needs, *kind.allows):
            if key in entry:
                with self.reading(node.position, f'"{key}"'):
                    node.settings[key] = self._setting(node, key, entry[key])
            elif key in kind.needs:
                self.problem(node.position, f'A "{kind.name}" node needs a "{key}".')
        if "at" in entry:
            with self.reading(node.position, '"at"'):
                node.at = fields.point(entry["at"])

    def _setting(self, node: Node, key: str, value: object) -> Any:
        match key:
            case "name" if node.type.role is not Role.EVENT:
                return fields.dotted(value)
            case "name" | "signal":
                return fields.identifier(value)
            case "class":
                return fields.class_or_path(value)
            case "source":
                return fields.text(value)
            case "await" | "super":
                return fields.flag(value)
            case "arguments":
                return fields.names(value)
            case "parameters":
                return fields.parameters(value, node.position)
            case "returns":
                return fields.type_name(value, node.position)
        assert key == "locals"
        return self.variables(value, node.position)

    def _event(self, node: Node, entry: JsonObject) -> None:
        settings, place = node.settings, at(node.position)
        if "parameters" in entry and "parameters" not in settings:
            self._vague.add(node)
        own = None if "source" in entry else self._signals.get(settings.get("signal", ""))
        if own is not None and len(settings.setdefault("parameters", own)) != len(own):
            self.problem(node.position, f"The signal has {len(own)} parameter(s).")
        if node.type.name == "process":
            delta = ast.Parameter("delta", ast.TypeName(("float",), **place), False, None, **place)
            settings["parameters"] = (delta,)
        if node.type.name == "custom" and "name" not in entry:
            with self.reading(node.position, 'With no "name", the id names the method, which'):
                fields.identifier(node.id)
        node.outputs = tuple(each.name for each in node.parameters)
        if (first := self._methods.setdefault(node.method, node)) is not node:
            self.problem(node.position, f'#{first.id} is already the method "{node.method}".')

    # Data wires

    def _inputs(self, node: Node, entry: JsonObject) -> None:
        kind, given = node.type, None
        with self.reading(node.position, '"inputs"'):
            given = self.mapping(entry.get("inputs", JsonObject()))
        if given is None:
            node.inputs = {each.name: None for each in kind.inputs if each.is_required}
            return
        fixed = [each.name for each in kind.inputs]
        if "arguments" in kind.allows:
            node.arguments = self._arguments(node, entry, [n for n in given if n not in fixed])
        known = dict.fromkeys((*fixed, *node.arguments))
        for name in given:
            if name not in known:
                hint = self._hint(name, known)
                self.problem(node.position, f"There is no input {shown(name)}.{hint}")
        optional = {each.name: each.default for each in kind.inputs if not each.is_required}
        for name in known:
            if name in given or optional.get(name) is not None:
                node.inputs[name] = None
                with self.reading(node.position, f"The input {shown(name)}"):
                    node.inputs[name] = self._feed(node, given.get(name, optional.get(name)))
            elif name not in optional:
                node.inputs[name] = None
                self.problem(node.position, f'The input "{name}" has no wire and no value.')
        if node.settings.get("super") and (TARGET in given or "." in node.settings.get("name", "")):
            self.problem(node.position, 'A call with "super" is of a method of self.')

    def _arguments(self, node: Node, entry: JsonObject, given: list[str]) -> tuple[str, ...]:
        """JSON objects have no order, so that of the inputs must come from elsewhere."""
        named: tuple[str, ...] | None = node.settings.get("arguments")
        if named is not None:
            if TARGET in named and node.type.inputs:
                self.problem(node.position, f'"{TARGET}" is the receiver, and no argument.')
                return tuple(name for name in named if name != TARGET)
            return named
        if (own := self._own_parameters(node, entry)) is not None:
            return own
        if len(given) > 1 and "arguments" not in entry:
            message = f'List the inputs in their order, as in "arguments": [{listed(given)}].'
            self.problem(node.position, message)
        for name in given:
            with self.reading(node.position, "An input"):
                fields.identifier(name)
        return tuple(given)

    def _own_parameters(self, node: Node, entry: JsonObject) -> tuple[str, ...] | None:
        """Those of the event or the signal of this graph that a node calls or emits."""
        if TARGET in entry.get("inputs", ()) or "arguments" in entry or node.settings.get("super"):
            return None
        event = self._methods.get(node.settings.get("name", ""))
        own = self._signals.get(node.settings.get("signal", ""))
        if event is not None and event not in self._vague:
            own = event.parameters
        if own is None or any(each.name == TARGET for each in own):
            return None
        return tuple(each.name for each in own)

    def _feed(self, node: Node, value: object) -> Feed:
        if not (isinstance(value, JsonObject) and "from" in value):
            return Literal(self.literal(value, node.position), value)
        wire = self.mapping(value, ("from",))["from"]
        if not isinstance(wire, str):
            raise Refused(f'must come from "node" or "node.pin", not {shown(wire)}.')
        source_id, dot, pin = wire.partition(".")
        source = self._find(source_id, "comes from")
        if source is None or source in self._vague:
            return None
        if not source.outputs:
            raise Refused(f"comes from #{source.id}, which has no outputs.")
        if not dot and len(source.outputs) > 1:
            raise Refused(
                f"must name one of the outputs of #{source.id}: {listed(source.outputs)}."
            )
        if dot and pin not in source.outputs:
            hint = self._hint(pin, source.outputs)
            raise Refused(f"comes from #{source.id}, which has no output {shown(pin)}.{hint}")
        source.readers.append(node)
        return Output(source, pin or source.outputs[0])

    # Execution wires

    def _flows(self, node: Node, given: object) -> None:
        kind = node.type
        node.flows = dict.fromkeys(kind.flows)
        if given is None:
            return
        wires: dict[str, object]
        if kind.name == "sequence":
            if not isinstance(given, list):
                raise Refused(f"must be a list of ids, not {shown(given)}.")
            wires = {f"then_{number}": each for number, each in enumerate(given, 1)}
            node.flows = dict.fromkeys(wires)
        elif not kind.flows:
            raise Refused(f'is of no use: a "{kind.name}" node has no execution output.')
        elif len(kind.flows) == 1:
            wires = {kind.flows[0]: given}
        elif isinstance(given, JsonObject):
            wires = {k: v for k, v in self.mapping(given, kind.flows).items() if k in kind.flows}
        else:
            raise Refused(f"must be an object with the keys {listed(kind.flows)}.")
        for pin, target in wires.items():
            with self.reading(node.position, f'The execution output "{pin}"'):
                node.flows[pin] = self._follower(target)

    def _follower(self, target: object) -> Node | None:
        if target is None:
            return None
        if not isinstance(target, str):
            hint = ' Use a "sequence" node for several.' if isinstance(target, list) else ""
            raise Refused(f"must be the id of a node, not {shown(target)}.{hint}")
        node = self._find(target, "leads to")
        if node is not None and node.type.role is not Role.EXECUTION:
            raise Refused(f"leads to #{node.id}, which has no execution input.")
        return node

    def _find(self, node_id: str, verb: str) -> Node | None:
        """None is a node that was refused."""
        if node_id not in self.source.nodes:
            hint = self._hint(node_id, self.source.nodes)
            raise Refused(f"{verb} {shown(node_id)}, and there is no such node.{hint}")
        return self.graph.nodes.get(node_id)

    def _hint(self, wrong: str, choices: Any) -> str:
        return suggestion(wrong, choices) if len(self.errors) < _MOST_SUGGESTIONS else ""
