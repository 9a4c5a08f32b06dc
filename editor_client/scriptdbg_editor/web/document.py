"""A source's lines. They are there at once, and get their colours a few at a time."""

from __future__ import annotations

from collections.abc import Callable

import trio

from scriptdbg_editor.text import Kind, lexed_lines, safe, split_lines
from scriptdbg_editor.web.diagrams.drawing import Drawing
from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

_SLICE_SECONDS = 0.002
"""A long file takes seconds to lex, and a step must not wait for that."""
_TELL_SECONDS = 0.1
_LONGEST_LINE = 2000


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = split_lines(text)
        self.width = min(max(len(each.expandtabs(4)) for each in self.lines), _LONGEST_LINE)
        self.drawing: Drawing | None = None
        self.why_not_drawn: str | None = None
        """Of a graph that has no drawing."""
        self._lexed: list[list[tuple[Kind, str]]] = []
        self._lexing = lexed_lines(path, [_cut(each) for each in self.lines])

    def refuse_drawing(self, why: str) -> None:
        self.drawing, self.why_not_drawn = None, why if self.path.endswith(GRAPH_SUFFIX) else None

    def pieces(self, index: int) -> list[tuple[Kind, str]]:
        if index < len(self._lexed):
            return self._lexed[index]
        return [("", _cut(self.lines[index]))]

    def lex_a_slice(self) -> bool:
        """Says whether there is more to do."""
        deadline = trio.current_time() + _SLICE_SECONDS
        for pieces in self._lexing:
            self._lexed.append(pieces)
            if trio.current_time() > deadline:
                return True
        return False

    async def lex(self, on_progress: Callable[[], None]) -> None:
        told = 0.0
        while self.lex_a_slice():
            if trio.current_time() > told + _TELL_SECONDS:
                told = trio.current_time()
                on_progress()
            await trio.sleep(_SLICE_SECONDS)  # A bare checkpoint would put a slice in each hop.
        on_progress()


def _cut(line: str) -> str:
    return safe(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…")
