"""The patterns of a `match` arm."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.cursor import at
from scriptdbg_vm.syntax.expressions import ExpressionParser
from scriptdbg_vm.syntax.lexer import NAME

_T = TypeVar("_T")


def parse_patterns(parser: ExpressionParser) -> tuple[ast.Pattern, ...]:
    """Reads the alternatives of one arm."""
    reader = _PatternReader(parser)
    patterns = [reader.pattern()]
    while parser.accept(","):
        patterns.append(reader.pattern())
    if reader.binds and len(patterns) > 1:
        raise parser.error("An arm with several patterns cannot bind a variable.", reader.binds[0])
    return tuple(patterns)


class _PatternReader:
    def __init__(self, parser: ExpressionParser) -> None:
        self._parser = parser
        self.binds: list[ast.BindPattern] = []

    def pattern(self) -> ast.Pattern:
        parser = self._parser
        start = parser.token
        with parser.nested():
            if parser.kind == "[":
                return ast.ArrayPattern(*self._collection("[", self.pattern), **at(start))
            if parser.kind == "{":
                return ast.DictionaryPattern(*self._collection("{", self._entry), **at(start))
        if parser.accept("var"):
            self.binds.append(ast.BindPattern(parser.expect(NAME, "to bind").text, **at(start)))
            return self.binds[-1]
        if parser.at_word("_"):
            return ast.WildcardPattern(**at(parser.advance()))
        return ast.ValuePattern(parser.expression(), **at(start))

    def _entry(self) -> tuple[ast.Expression, ast.Pattern | None]:
        key = self._parser.expression()
        return key, self.pattern() if self._parser.accept(":") else None

    def _collection(self, opener: str, item: Callable[[], _T]) -> tuple[tuple[_T, ...], bool]:
        """Returns the items, and whether `..` follows them."""
        parser = self._parser
        items: list[_T] = []
        open_ended = False

        def item_or_rest() -> None:
            nonlocal open_ended
            if open_ended:
                raise parser.error('Nothing can follow ".." in a pattern.', parser.token)
            open_ended = parser.accept("..")
            if not open_ended:
                items.append(item())

        parser.listed(opener, "", item_or_rest)
        return tuple(items), open_ended
