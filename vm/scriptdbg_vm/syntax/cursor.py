"""The parser's place in the tokens, and the rules of layout.

Outside brackets, a token that begins a line hides behind `END_OF_LINE` until the block that owns
the line opens it. So no expression or statement runs on into the next line, and a block ends by
leaving a less indented line for an outer block to open. Inside brackets lines are joined, and a
lambda's body makes them matter again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypedDict, TypeVar

from scriptdbg_vm.syntax import ast
from scriptdbg_vm.syntax.lexer import END_OF_FILE, KEYWORDS, NAME, Token, tokenize
from scriptdbg_vm.syntax.source import CompileError, Source

END_OF_LINE = "the end of the line"
MAX_DEPTH = 150
"""How deep a tree may be, so that the parser and the compiler fit Python's stack."""

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LAMBDA_ENDS = frozenset({",", *_CLOSERS.values()})

_T = TypeVar("_T")


class Place(TypedDict):
    line: int
    column: int


def at(where: Token | ast.Node) -> Place:
    return {"line": where.line, "column": where.column}


class Cursor:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tokens = tokenize(source)
        self._index = 0
        self._opened = 0  # The index of the token that begins the line being read.
        self._indent = ""  # Of the innermost block.
        self._joined = False
        self._open_brackets = 0
        self._depth = 0
        self._reach = 0  # The depth of the deepest node in the subtree being read.

    # Tokens

    @property
    def token(self) -> Token:
        return self._tokens[self._index]

    @property
    def previous(self) -> Token:
        return self._tokens[self._index - 1]

    @property
    def following(self) -> Token:
        return self._tokens[min(self._index + 1, len(self._tokens) - 1)]

    @property
    def kind(self) -> str:
        token = self._tokens[self._index]
        if token.indent is None or self._joined or self._index == self._opened:
            return token.kind
        return END_OF_LINE

    def advance(self) -> Token:
        self._index += 1
        return self.previous

    def accept(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self._index += 1
        return True

    def expect(self, kind: str, purpose: str) -> Token:
        if self.kind != kind:
            raise self.expected(f"{_describe(kind)} {purpose}")
        return self.advance()

    def at_word(self, *words: str) -> bool:
        """Whether this is one of some names that are keywords only here."""
        return self.kind == NAME and self.token.text in words

    def any_word(self, purpose: str) -> Token:
        """Takes a name where keywords are names too."""
        return self.advance() if self.kind in KEYWORDS else self.expect(NAME, purpose)

    # Errors

    def error(self, message: str, where: Token | ast.Node) -> CompileError:
        return CompileError(message, self._source, where.line, where.column)

    def expected(self, what: str) -> CompileError:
        found = f'"{self.token.text}"' if self.kind == NAME else _describe(self.kind)
        message = f"Expected {what}, but found {found}."
        if self.kind != END_OF_LINE:
            return self.error(message, self.token)
        line = self.previous.line
        column = len(self._source.lines[line - 1].rstrip()) + 1
        return CompileError(message, self._source, line, column)

    # Brackets

    @contextmanager
    def brackets(self, opener: str, purpose: str) -> Iterator[None]:
        opening = self.expect(opener, purpose)
        self._open_brackets += 1
        with self.lines_joined(True):
            yield
            if self.kind == END_OF_FILE:
                raise self.error(f'This "{opener}" is never closed.', opening)
            self.expect(_CLOSERS[opener], f'to close the "{opener}" on line {opening.line}')
        self._open_brackets -= 1

    def listed(self, opener: str, purpose: str, item: Callable[[], _T]) -> tuple[_T, ...]:
        """Reads a bracketed list, which may end in a comma."""
        items = []
        with self.brackets(opener, purpose):
            while self.kind not in (_CLOSERS[opener], END_OF_FILE):
                items.append(item())
                if not self.accept(","):
                    break
        return tuple(items)

    @contextmanager
    def lines_joined(self, joined: bool) -> Iterator[None]:
        outer, self._joined = self._joined, joined
        yield
        self._joined = outer

    # Blocks

    def block_items(self, owner: str) -> Iterator[None]:
        """Takes a `:`, then yields at the start of each item in the block that follows it."""
        self.expect(":", f"after {owner}")
        if self.kind != END_OF_LINE:
            yield from self._line_items()
            return
        if self._line_indent() in (None, self._indent) or self._is_dedented():
            raise self.error(f"Expected an indented block after {owner}.", self.previous)
        outer, self._indent = self._indent, self.token.indent or ""
        yield from self.indented_items()
        self._indent = outer

    def indented_items(self) -> Iterator[None]:
        """Yields at the start of each item, until a line is indented less than this block."""
        after_block = False
        while (indent := self._line_indent()) is not None and not self._is_dedented():
            if indent != self._indent:
                problem = "matches no enclosing block" if after_block else "is unexpected"
                raise self.error(f"This line's indentation {problem}.", self.token)
            opened = self._opened = self._index
            yield from self._line_items()
            after_block = self._opened != opened

    def _line_items(self) -> Iterator[None]:
        while True:
            yield
            separated = False
            while self.accept(";"):
                separated = True
            if self.at_item_end():
                return
            if not separated:
                raise self.expected("the end of the statement")

    def at_item_end(self) -> bool:
        return self.kind in (END_OF_LINE, END_OF_FILE, ";") or self._at_lambda_end()

    def continues_with(self, kind: str) -> bool:
        """Whether the block's next line begins with `kind`, as with `else`. If so, opens it."""
        if self.token.kind != kind or self.token.indent != self._indent:
            return False
        self._opened = self._index
        return True

    def _at_lambda_end(self) -> bool:
        return self._open_brackets > 0 and self.token.kind in _LAMBDA_ENDS

    def _line_indent(self) -> str | None:
        """The indentation of the line that begins here, if it can belong to a block."""
        if self.token.kind == END_OF_FILE or self._at_lambda_end():
            return None
        return self.token.indent

    def _is_dedented(self) -> bool:
        indent = self.token.indent or ""
        if indent.startswith(self._indent):
            return False
        if self._indent.startswith(indent):
            return True
        message = "This line and its block differ in their use of tabs and spaces to indent."
        raise self.error(message, self.token)

    # Depth

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Reads a subtree one level down."""
        outer_reach, self._reach = self._reach, self._depth
        self._depth += 1
        self.deepen()
        yield
        self._depth -= 1
        self._reach = max(self._reach, outer_reach)

    def deepen(self) -> None:
        """Counts a node that is put on top of the subtree being read."""
        self._reach += 1
        if self._reach > MAX_DEPTH:
            message = f"This is nested or chained more than {MAX_DEPTH} levels deep. Split it up."
            raise self.error(message, self.token)


def _describe(kind: str) -> str:
    return kind if " " in kind else f'"{kind}"'
