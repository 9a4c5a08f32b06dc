"""Syntax colours, from the terminal's own palette so that they suit light and dark."""

from __future__ import annotations

import functools

from pygments.lexers import PythonLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from pygments.util import ClassNotFound

from scriptdbg_editor.terminal.describe import split_lines
from scriptdbg_editor.terminal.text import Line, styled

_STYLES = (
    (Comment, "dim"),
    (Keyword, "magenta"),
    (Operator.Word, "magenta"),
    (String, "green"),
    (Number, "cyan"),
    (Name.Builtin, "blue"),
    (Name.Decorator, "blue"),
)
_GODOT_4_KEYWORDS = {"await", "super", "when"}  # The lexer dates from Godot 3.


class Highlighted:
    """A source, lexed from the top so that long strings come out right, but only when needed."""

    def __init__(self, path: str, text: str) -> None:
        try:
            lexer = get_lexer_for_filename(path, stripnl=False)
        except ClassNotFound:  # Only Python runs a file of any name.
            lexer = PythonLexer(stripnl=False)
        self._keywords = _GODOT_4_KEYWORDS if lexer.name == "GDScript" else ()
        self._tokens = lexer.get_tokens("\n".join(each.expandtabs(4) for each in split_lines(text)))
        self._lines: list[Line] = [[]]

    def line(self, number: int) -> Line:
        while len(self._lines) <= number and (token := next(self._tokens, None)):
            kind, text = token
            if is_token_subtype(kind, Name) and text in self._keywords:
                kind = Keyword
            style = next((style for family, style in _STYLES if is_token_subtype(kind, family)), "")
            first, *others = text.split("\n")
            self._lines[-1] += styled(first, style)
            self._lines += [styled(each, style) for each in others]
        return self._lines[number - 1] if number <= len(self._lines) else []


highlighted = functools.lru_cache(maxsize=32)(Highlighted)
