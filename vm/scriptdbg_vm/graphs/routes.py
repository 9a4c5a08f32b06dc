"""The ways that execution can take through a graph, worked out for each event.

Execution wires may join but not circle, so an event's nodes have an order, and each is compiled
once for that event. A chain that ends goes back to the sequence or the loop that started it. Where
chains with different ways back join, the way back is kept in a register.

Sets of nodes are the bits of an int. Only a node whose output is read has one.
"""

from __future__ import annotations

from collections.abc import Callable as Function
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Final, NamedTuple, TypeAlias

from scriptdbg_vm.graphs.model import Graph, Literal, Node, Output
from scriptdbg_vm.graphs.node_types import Role

MAX_COMPILED: Final = 100_000
TOO_LARGE: Final = (
    f"The graph compiles to more than {MAX_COMPILED:,} nodes, because shared nodes count once for "
    "each event or node that uses them. Move them into a custom event, or set a variable."
)

_Problem: TypeAlias = Function[[int, str], None]
_RETURNS = 1  # The bit for having returned.
_EVERYTHING = -1
_CYCLE_SHOWN = 8


class TooLarge(Exception):
    """Its argument is the event at which the count passed the limit."""


class WayBack(NamedTuple):
    """Where to go when a chain ends: on from this output of a sequence or a loop."""

    node: Node
    pin: str | None
    """None where chains join, for whatever that node was told on the way in."""


@dataclass
class Route:
    event: Node
    nodes: list[Node]
    """The event first, and any node before those that can read its outputs."""
    ways_back: dict[Node, WayBack | None] = field(default_factory=dict)
    """None ends the event."""
    loops: dict[Node, Node | None] = field(default_factory=dict)
    """The innermost loop around each node, if that is the same on every path."""
    always_returns: bool = True

    def way_back_from(self, node: Node, pin: str) -> WayBack | None:
        """That of the chain which starts at an execution output."""
        is_sequence = node.type.name == "sequence"
        if pin == "body" or (is_sequence and pin != next(reversed(node.flows))):
            return WayBack(node, pin)
        return self.ways_back.get(node)


def plan_routes(graph: Graph, problem: _Problem) -> list[Route]:
    """Cut and report any cycle, and then check and plan each event. Raises `TooLarge`."""
    planner = _Planner(graph, problem)
    routes, size = [], 0
    for node in graph.nodes.values():
        if node.type.role is Role.EVENT:
            routes.append(planner.route(node))
            if (size := size + len(routes[-1].nodes)) > MAX_COMPILED:
                raise TooLarge(node)
    return routes


def data_sources(node: Node) -> Iterator[Node]:
    return (each for each in node.sources() if each.type.role is Role.DATA)


def walk(
    starts: Iterable[Node],
    neighbours: Function[[Node], Iterable[Node]],
    on_cycle: Function[[list[Node], int], None] | None = None,
) -> tuple[list[Node], list[Node]]:
    """List nodes depth first, as they are entered and as they are left.

    `on_cycle` gets the path so far, and the index in it of the node that the last one leads to.
    """
    entered: dict[Node, int | None] = {}  # Its index in the path, while it is in it.
    left: list[Node] = []
    path: list[Node] = []
    pending = [iter(starts)]
    while pending:
        node = next(pending[-1], None)
        if node is None:
            pending.pop()
            if path:
                left.append(path.pop())
                entered[left[-1]] = None
        elif node not in entered:
            entered[node] = len(path)
            path.append(node)
            pending.append(iter(dict.fromkeys(neighbours(node))))
        elif on_cycle is not None and (index := entered[node]) is not None:
            on_cycle(path, index)
    return list(entered), left


class _Planner:
    def __init__(self, graph: Graph, problem: _Problem) -> None:
        self._problem = problem
        nodes = sorted(graph.nodes.values(), key=lambda node: node.type.role is not Role.EVENT)
        self._producers = [n for n in nodes if n.readers and n.type.role is not Role.DATA]
        self._bits = {node: 2 << index for index, node in enumerate(self._producers)}
        self._needs: dict[Node, int] = {}
        """The nodes that must have run for its inputs to be computed."""
        for node in walk(nodes, data_sources, self._cut_data_cycle)[1]:
            each = (self._bits.get(source) or self._needs[source] for source in node.sources())
            self._needs[node] = reduce(or_, each, 0)
        self._surely: dict[Node | None, int] = {None: 0}
        """What has run whenever the chain from this node comes to its end."""
        self._possibly: dict[Node | None, int] = {None: 0}
        for node in walk(nodes, Node.followers, self._cut_execution_cycle)[1]:
            self._surely[node] = self._find_surely(node)
            below = (self._possibly[each] for each in node.followers())
            self._possibly[node] = reduce(or_, below, self._bits.get(node, 0))

    def _cut_data_cycle(self, path: list[Node], index: int) -> None:
        last = path[-1]
        self._problem(last.position, f"Data wires form a cycle: {_cycle(path, index, ' <- ')}.")
        for name, feed in last.inputs.items():
            if isinstance(feed, Output) and feed.node is path[index]:
                last.inputs[name] = None

    def _cut_execution_cycle(self, path: list[Node], index: int) -> None:
        last = path[-1]
        self._problem(
            last.position,
            f"Execution wires form a cycle: {_cycle(path, index, ' -> ')}. To repeat, use a "
            '"while" node. A loop\'s body goes back to it with no wire.',
        )
        last.flows = {pin: None if to is path[index] else to for pin, to in last.flows.items()}

    def _find_surely(self, node: Node) -> int:
        chains = [self._surely[each] for each in node.flows.values()]
        match node.type.name, node.inputs.get("condition"):
            case "return" | "break", _:
                return _EVERYTHING
            case "branch", _:
                return chains[0] & chains[1]
            case "while", Literal(_, True) if node.flows["done"] is None:
                return _RETURNS
        if node.type.is_loop:
            return self._surely[node.flows["done"]]
        return reduce(or_, chains, self._bits.get(node, 0))

    def route(self, event: Node) -> Route:
        entered, left = walk([event], Node.followers)
        route = Route(event, entered, {event: None}, {event: None})
        route.always_returns = bool(self._surely[event] & _RETURNS)
        have_run = {event: 0}
        for node in reversed(left):
            before = have_run.pop(node)
            self._check(route, node, before)
            after = before | self._bits.get(node, 0)
            for pin, follower in node.flows.items():
                if follower is None:
                    continue
                given = before if pin == "done" else after
                have_run[follower] = have_run.get(follower, _EVERYTHING) & given
                self._arrive(route, node, pin, follower)
                if node.type.name == "sequence":
                    after |= self._surely[follower] & self._possibly[follower]
        return route

    def _arrive(self, route: Route, node: Node, pin: str, follower: Node) -> None:
        way_back = route.way_back_from(node, pin)
        if route.ways_back.setdefault(follower, way_back) != way_back:
            route.ways_back[follower] = WayBack(follower, None)
        loop = node if pin == "body" else route.loops[node]
        if route.loops.setdefault(follower, loop) is not loop:
            route.loops[follower] = None

    def _check(self, route: Route, node: Node, have_run: int) -> None:
        on_paths = f"on every path from #{route.event.id}"
        if node.type.name == "break" and route.loops[node] is None:
            self._problem(node.position, f"This is not in the body of one loop {on_paths}.")
        if not self._needs[node] & ~have_run:
            return
        for name, feed in node.inputs.items():
            if not isinstance(feed, Output):
                continue
            if missing := (self._bits.get(feed.node) or self._needs[feed.node]) & ~have_run:
                producer = self._producers[missing.bit_length() - 2]
                through = "" if producer is feed.node else f" (through #{feed.node.id})"
                why = (
                    "only that loop's body can read"
                    if producer.type.is_loop
                    else f"has not been produced {on_paths}"
                )
                message = f'The input "{name}" needs an output of #{producer.id}{through}'
                self._problem(node.position, f"{message}, which {why}.")


def _cycle(path: list[Node], index: int, arrow: str) -> str:
    ids = [f"#{each.id}" for each in path[index : index + _CYCLE_SHOWN]]
    more = ["…"] if len(path) - index > _CYCLE_SHOWN else []
    return arrow.join([*ids, *more, ids[0]])
