"""Syntax colours, from the terminal's own palette so that they suit light and dark."""

from __future__ import annotations

import functools
from itertools import islice

from scriptdbg_editor.terminal.text import Line, line, styled
from scriptdbg_editor.text import lexed_lines, split_lines

_STYLES = {
    "comment": "dim",
    "keyword": "magenta",
    "string": "green",
    "number": "cyan",
    "builtin": "blue",
}


class Highlighted:
    """A source, lexed only as far as it is needed."""

    def __init__(self, path: str, text: str) -> None:
        self._lexing = lexed_lines(path, [each.expandtabs(4) for each in split_lines(text)])
        self._lines: list[Line] = []

    def line(self, number: int) -> Line:
        for pieces in islice(self._lexing, max(number - len(self._lines), 0)):
            self._lines.append(
                line(*(styled(text, _STYLES.get(kind, "")) for kind, text in pieces))
            )
        return self._lines[number - 1] if number <= len(self._lines) else []


highlighted = functools.lru_cache(maxsize=32)(Highlighted)
