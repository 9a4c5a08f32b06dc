"""What a program prints, on its way to the clients."""

from __future__ import annotations

from typing import NamedTuple

from scriptdbg.core.language import Location


class Output(NamedTuple):
    thread: int
    kind: str
    text: str
    frame_number: int
    stack: list[Location] | None
