"""What every report is, and the places that many refer to."""

from __future__ import annotations

from typing import Any, ClassVar

from scriptdbg_protocol.schema import Struct


class Frame(Struct):
    """One call; `index` 0 is the innermost. An `awaiting` one is suspended until the frame before
    it finishes. `language` is `python`, `gdscript` or `graph`, and `library` marks code that is not
    the program's own. In a graph, `anchor` is the node's id and `line` is where it is defined."""

    index: int
    function: str
    path: str
    line: int
    awaiting: bool
    language: str
    library: bool
    anchor: str | None = None


class SourceLine(Struct):
    """`current` marks the selected frame's line, and `breakpoint` a line with an enabled one."""

    line: int
    text: str
    current: bool
    breakpoint: bool


class Report(Struct):
    """One JSON object, or a few lines of text. A subclass names its `type`."""

    TYPE: ClassVar[str]

    def __init_subclass__(cls, type: str) -> None:
        super().__init_subclass__()
        cls.TYPE = type

    def fields(self) -> dict[str, Any]:
        return vars(self)
