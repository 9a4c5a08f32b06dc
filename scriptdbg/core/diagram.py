"""A source that is drawn rather than read: boxes with pins, and the wires between them."""

from __future__ import annotations

from typing import NamedTuple


class Pin(NamedTuple):
    name: str
    is_flow: bool
    """Control passes through it, and no value."""
    value: str | None = None
    """What an input with no wire holds, as text."""


class Box(NamedTuple):
    anchor: str
    kind: str
    title: str
    line: int
    inputs: tuple[Pin, ...]
    outputs: tuple[Pin, ...]
    position: tuple[float, float] | None
    can_stop: bool


class Wire(NamedTuple):
    source: str
    output: str
    target: str
    input: str


class Diagram(NamedTuple):
    boxes: tuple[Box, ...]
    wires: tuple[Wire, ...]
