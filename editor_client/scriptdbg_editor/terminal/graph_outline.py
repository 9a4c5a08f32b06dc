"""A graph's nodes in an order that can be read from top to bottom, and each one's neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from scriptdbg_protocol.diagrams import Box, Diagram, Wire

_NEIGHBOURS = 4
"""Of each kind. A node's own row names the others."""


class GraphOutline:
    def __init__(self, diagram: Diagram) -> None:
        self.path = diagram.path
        self.boxes = {box.anchor: box for box in diagram.boxes}
        self.wires_into: defaultdict[str, list[Wire]] = defaultdict(list)
        self.wires_out_of: defaultdict[str, list[Wire]] = defaultdict(list)
        for wire in diagram.wires:
            if wire.source in self.boxes and wire.target in self.boxes:
                self.wires_into[wire.target].append(wire)
                self.wires_out_of[wire.source].append(wire)

    @cached_property
    def events(self) -> list[str]:
        """The nodes at which a flow begins."""
        starts = (it for it in self.boxes.values() if not any(pin.flow for pin in it.inputs))
        return [box.anchor for box in starts if _has_flow(box)]

    @cached_property
    def methods(self) -> dict[str, str]:
        """Each event, by the name of the method that it runs as."""
        return {_method_of(self.boxes[anchor]): anchor for anchor in self.events}

    @cached_property
    def order(self) -> list[str]:
        """Each event and what follows from it, and then whatever no event reaches."""
        seen: set[str] = set()
        runnable = (anchor for anchor, box in self.boxes.items() if _has_flow(box))
        starts = [*self.events, *runnable, *self.boxes]
        return [anchor for start in starts for anchor in self._flow_from(start, seen)]

    def of_event(self, method: str, anchor: str) -> list[str]:
        """The nodes of the event that runs as `method`, or else of any that reaches `anchor`."""
        for event in filter(None, [self.methods.get(method), *self.events]):
            if anchor in (reached := list(self._flow_from(event, set()))):
                return reached
        return [anchor]

    def around(self, anchor: str) -> list[str]:
        """What leads to a node, what gives it values, itself, and what it leads to."""
        before = [it.source for it in self.wires_into[anchor] if self._is_flow(it)]
        after = self._followers(anchor)
        if not _has_flow(self.boxes[anchor]):
            after = [wire.target for wire in self.wires_out_of[anchor]]
        groups = before, self._feeders(anchor), [anchor], after
        return list(dict.fromkeys(each for group in groups for each in group[:_NEIGHBOURS]))

    def at_line(self, line: int) -> str:
        """The node whose definition has that line in it, or else the first."""
        begun = [box for box in self.boxes.values() if box.line <= line]
        return max(begun or self.boxes.values(), key=lambda box: min(box.line, line)).anchor

    def _flow_from(self, start: str, seen: set[str]) -> Iterator[str]:
        """Each node comes after the data nodes that it reads."""
        for anchor, is_entering in _depth_first(start, self._followers, seen):
            if is_entering:
                for feeder in self._feeders(anchor):
                    walk = _depth_first(feeder, self._feeders, seen)
                    yield from (each for each, is_on_the_way_in in walk if not is_on_the_way_in)
                yield anchor

    def _followers(self, anchor: str) -> list[str]:
        return [wire.target for wire in self.wires_out_of[anchor] if self._is_flow(wire)]

    def _feeders(self, anchor: str) -> list[str]:
        """Only data nodes: one that runs has its own place in the flow."""
        sources = (wire.source for wire in self.wires_into[anchor])
        return [each for each in sources if not _has_flow(self.boxes[each])]

    def _is_flow(self, wire: Wire) -> bool:
        return any(pin.flow and pin.name == wire.input for pin in self.boxes[wire.target].inputs)


def _method_of(event: Box) -> str:
    if event.kind == "custom":
        return event.title.removeprefix("on ")
    return f"_on_{event.anchor}" if event.kind == "signal" else f"_{event.kind}"


def _has_flow(box: Box) -> bool:
    return any(pin.flow for pin in (*box.inputs, *box.outputs))


def _depth_first(
    start: str, onwards: Callable[[str], list[str]], seen: set[str]
) -> Iterator[tuple[str, bool]]:
    """Each node as it is entered and as it is left. A chain may be too long for recursion."""
    to_do = [(start, True)]
    while to_do:
        anchor, is_entering = to_do.pop()
        if is_entering and anchor in seen:
            continue
        if is_entering:
            seen.add(anchor)
            to_do += [(anchor, False), *((each, True) for each in reversed(onwards(anchor)))]
        yield anchor, is_entering
