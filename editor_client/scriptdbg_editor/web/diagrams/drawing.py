"""A graph that is laid out, ready for a page."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from scriptdbg_editor.web.diagrams.placing import place
from scriptdbg_editor.web.diagrams.routing import routes
from scriptdbg_editor.web.diagrams.shapes import Point, Shape, label, pin_height, shapes_of
from scriptdbg_editor.web.panel import Json
from scriptdbg_protocol.diagrams import Diagram, Pin

_serials = itertools.count(1)


class Drawing:
    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.boxes = diagram.boxes
        self.indexes = {box.anchor: index for index, box in enumerate(self.boxes)}
        self.serial = next(_serials)
        self._lines = {box.line: box.anchor for box in reversed(self.boxes)}
        shapes = shapes_of(diagram)
        places = place(shapes)
        ways = routes(places)
        numbers = {shape: index for index, shape in enumerate(shapes)}
        self.picture: Json = {
            "serial": self.serial,
            "boxes": [_box(each, places[each]) for each in shapes],
            "wires": [
                {
                    "source": numbers[link.source],
                    "target": numbers[link.target],
                    "from": pin_height(link.output),
                    "to": pin_height(link.input),
                    "flow": link.is_flow,
                    "route": ways.get(link),
                }
                for shape in shapes
                for link in shape.outgoing
            ],
        }

    def line_of(self, anchor: str) -> int:
        """Or 0, if there is no such node."""
        return self.boxes[self.indexes[anchor]].line if anchor in self.indexes else 0

    def anchor_on(self, line: int) -> str | None:
        """The first node whose text begins on that line."""
        return self._lines.get(line)

    def anchor_around(self, line: int) -> str | None:
        """The last that begins on or above it."""
        return self._lines.get(max((each for each in self._lines if each <= line), default=0))


def _box(shape: Shape, at: Point) -> Json:
    box = shape.box
    return {
        "anchor": box.anchor,
        "name": label(box.anchor),
        "title": label(box.title),
        "kind": label(box.kind),
        "role": _role_of(shape),
        "line": box.line,
        "stops": box.can_stop,
        "x": at.x,
        "y": at.y,
        "width": shape.width,
        "height": shape.height,
        "inputs": _pins(box.inputs, {link.input for link in shape.incoming}),
        "outputs": _pins(box.outputs, {link.output for link in shape.outgoing}),
    }


def _pins(pins: Sequence[Pin], wired: set[int]) -> list[Json]:
    return [
        {
            "name": label(pin.name),
            "flow": pin.flow,
            "wired": row in wired,
            "value": None if pin.value is None else label(pin.value),
        }
        for row, pin in enumerate(pins)
    ]


def _role_of(shape: Shape) -> str:
    """By its pins, so that a new type of node needs nothing here."""
    ways_in = sum(pin.flow for pin in shape.box.inputs)
    ways_out = sum(pin.flow for pin in shape.box.outputs)
    if not ways_in:
        return "event" if ways_out else "value"
    return "control" if ways_out > 1 else "action"
