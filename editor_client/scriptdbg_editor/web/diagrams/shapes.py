"""How large each box is, and where its pins are. All lengths are CSS pixels at full size."""

from __future__ import annotations

import math
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from scriptdbg_editor.text import safe
from scriptdbg_editor.web.diagrams.grid import Area
from scriptdbg_protocol.diagrams import Box, Diagram, Pin

HEAD, ROW, FOOT = 26, 20, 4
"""As in diagram.css."""

_LETTER = 6.7
"""A guess that suits most fonts. The page cuts what does not fit."""
_LEAST_WIDTH, _MOST_WIDTH = 90, 300
_LONGEST_TEXT = 200
_LONGEST_VALUE = 24
_READING = 36


class Point(NamedTuple):
    x: float
    y: float


class Link(NamedTuple):
    """A wire, between two pins that are given by their rows."""

    source: Shape
    output: int
    target: Shape
    input: int
    is_flow: bool


@dataclass(eq=False)
class Shape:
    box: Box
    width: int
    height: int
    incoming: list[Link] = field(default_factory=list, repr=False)
    outgoing: list[Link] = field(default_factory=list, repr=False)
    """Both are in the order of their pins."""

    @property
    def has_flow(self) -> bool:
        return any(pin.flow for pin in (*self.box.inputs, *self.box.outputs))

    def area(self, at: Point) -> Area:
        return Area(at.x, at.y, at.x + self.width, at.y + self.height)


def pin_height(row: int) -> int:
    return HEAD + row * ROW + ROW // 2


def label(text: str) -> str:
    return safe(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")


def shapes_of(diagram: Diagram) -> list[Shape]:
    """In the order of the file. A wire to a pin that is not there is left out."""
    shapes = [_measured(box) for box in diagram.boxes]
    outputs: dict[tuple[str, str], tuple[Shape, int]] = {}
    inputs: dict[tuple[str, str], tuple[Shape, int]] = {}
    for shape in shapes:
        box = shape.box
        outputs |= {(box.anchor, pin.name): (shape, row) for row, pin in enumerate(box.outputs)}
        inputs |= {(box.anchor, pin.name): (shape, row) for row, pin in enumerate(box.inputs)}
    for wire in diagram.wires:
        start, end = outputs.get((wire.source, wire.output)), inputs.get((wire.target, wire.input))
        if start and end:
            (source, way_out), (target, way_in) = start, end
            is_flow = source.box.outputs[way_out].flow and target.box.inputs[way_in].flow
            source.outgoing.append(link := Link(source, way_out, target, way_in, is_flow))
            target.incoming.append(link)
    for shape in shapes:
        shape.incoming.sort(key=lambda link: link.input)
        shape.outgoing.sort(key=lambda link: link.output)
    return shapes


def _measured(box: Box) -> Shape:
    """Inputs and outputs are two columns, each as wide as its widest pin."""
    rows = max(len(box.inputs), len(box.outputs))
    head = _width_of(box.title) * 1.1 + _width_of(box.anchor) * 0.85 + 44
    left = max(map(_input_width, box.inputs), default=0)
    right = max(map(_pin_width, box.outputs), default=0)
    widest = max(head, left + right + 12)
    width = min(max(math.ceil(widest / 10) * 10, _LEAST_WIDTH), _MOST_WIDTH)
    return Shape(box, width, HEAD + rows * ROW + FOOT)


def _input_width(pin: Pin) -> float:
    """One with a wire has room for a short value, which a stop shows."""
    return _pin_width(pin) + (_READING if not pin.flow and pin.value is None else 0)


def _pin_width(pin: Pin) -> float:
    value = 0 if pin.value is None else _width_of(pin.value[:_LONGEST_VALUE]) + 14
    return 12 + _width_of(pin.name) + value


def _width_of(text: str) -> float:
    shown = label(text)
    wide = 0 if shown.isascii() else sum(unicodedata.east_asian_width(it) == "W" for it in shown)
    return (len(shown) + wide) * _LETTER
