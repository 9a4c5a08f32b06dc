"""Splits a source into tokens.

There are no tokens for line ends or indentation. Whether those matter depends on the grammar (a
lambda's body is an indented block even inside brackets), so the first token of each line just
carries its indentation, and the parser's cursor decides.
"""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from scriptdbg_vm.syntax.source import CompileError, Source

# A keyword or a symbol is its own kind. These are the other kinds, worded for error messages.
NAME = "a name"
NUMBER = "a number"
STRING = "a string"
STRING_NAME = "a StringName"
NODE_PATH = "a NodePath"
ANNOTATION = "an annotation"
END_OF_FILE = "the end of the file"

# `match` and `when` are missing because they are legal names.
KEYWORDS = frozenset({
    "and", "as", "assert", "await", "break", "breakpoint", "class", "class_name", "const",
    "continue", "elif", "else", "enum", "extends", "false", "for", "func", "if", "in", "is",
    "namespace", "not", "null", "or", "pass", "preload", "return", "self", "signal", "static",
    "super", "trait", "true", "var", "void", "while", "yield",
})  # fmt: skip

_TOKEN = re.compile(
    r"""
      (?P<space>[ \t]+ | \#[^\n]* | \\\n(?:[ \t]*\#[^\n]*\n)*)
    | (?P<newline>\n)
    | (?P<string>[r&^]?(?:\"\"\"|'''|"|'))
    | (?P<number>0[xXbB]\w* | (?:[0-9][0-9_]*(?:\.(?!\.)[0-9_]*)? | \.[0-9][0-9_]*)
                              (?:[eE][+-]?[0-9_]+)? \w*)
    | (?P<word>@?[A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*)
    | (?P<symbol>\.{1,3} | -> | && | \|\| | (?:\*\*|<<|>>|[-+*/%&|^<>=!])=? | [~()\[\]{},:;$])
    """,
    re.VERBOSE,
)
_INDENT = re.compile(r"[ \t]*")
_STRING_BODIES = {
    quote: re.compile(rf"((?:(?!{quote})[^\\]|\\.)*+){quote}", re.DOTALL)
    for quote in ('"', "'", '"""', "'''")
}
_STRING_KINDS = {"": STRING, "r": STRING, "&": STRING_NAME, "^": NODE_PATH}
_ESCAPE = re.compile(
    r"\\(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|(?P<code>u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6})|(?P<letter>.))",
    re.DOTALL,
)
_ESCAPED = {
    "a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v",
    "'": "'", '"': '"', "\\": "\\", "\n": "",
}  # fmt: skip
_BASES = {"0x": 16, "0b": 2}
_CHARACTER_HINTS = {
    "?": ' Write a conditional as "a if condition else b".',
    "\\": " A backslash continues a line only as its last character.",
    "\0": " If the file is UTF-16, save it as UTF-8.",
}


class Token(NamedTuple):
    kind: str
    text: str
    """As written; but for a string its value, and for an annotation its name."""
    line: int
    column: int
    indent: str | None
    """The line's indentation, if this token begins a line."""


def tokenize(source: Source) -> list[Token]:
    """The last token is always `END_OF_FILE`."""
    return _Lexer(source).run()


def number_value(text: str) -> int | float:
    """The value of a `NUMBER` token. Raises `ValueError` if it is malformed."""
    digits = text.replace("_", "").lower()
    if "__" in text or not text.isascii():
        raise ValueError(text)
    if digits[:2] in _BASES:
        return int(digits, _BASES[digits[:2]])
    return int(digits) if digits.isdigit() else float(digits)


class _Lexer:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = source.text
        self._tokens: list[Token] = []
        self._line = 1
        self._line_start = 0
        self._indent: str | None = self._indent_at(0)
        self._first_runaway_string: int | None = None

    def run(self) -> list[Token]:
        position = 0
        while position < len(self._text):
            end = self._scan(position)
            if breaks := self._text.count("\n", position, end):
                self._line += breaks
                self._line_start = self._text.rindex("\n", position, end) + 1
            position = end
        line, column = self._place(len(self._text.rstrip()))
        return [*self._tokens, Token(END_OF_FILE, "", line, column, "")]

    def _scan(self, start: int) -> int:
        """Takes one token, or a stretch between tokens, and returns where it ends."""
        found = _TOKEN.match(self._text, start)
        if found is None:
            raise self._unexpected_character(start)
        text = found.group()
        match found.lastgroup:
            case "newline":
                self._indent = self._indent_at(found.end())
            case "string":
                return self._string(text, start)
            case "number":
                self._add(NUMBER, text, start)
            case "word":
                self._word(text, start)
            case "symbol":
                self._add(text, text, start)
        return found.end()

    def _add(self, kind: str, text: str, start: int) -> None:
        column = start - self._line_start + 1
        self._tokens.append(Token(kind, text, self._line, column, self._indent))
        self._indent = None

    def _indent_at(self, line_start: int) -> str:
        found = _INDENT.match(self._text, line_start)
        assert found is not None
        return found.group()

    def _word(self, text: str, start: int) -> None:
        name = text.removeprefix("@")
        if not name.isidentifier():
            bad = next((i for i, char in enumerate(name) if not f"_{char}".isidentifier()), 0)
            raise self._unexpected_character(start + len(text) - len(name) + bad)
        if name != text:
            self._add(ANNOTATION, name, start)
        else:
            self._add(name if name in KEYWORDS else NAME, name, start)

    def _string(self, opening: str, start: int) -> int:
        quote = opening.lstrip("r&^")
        prefix = opening.removesuffix(quote)
        body = _STRING_BODIES[quote].match(self._text, start + len(opening))
        if body is None:
            raise self._error(f"This string has no closing {quote}.", start)
        text = body.group(1)
        if len(quote) == 1 and "\n" in text and self._first_runaway_string is None:
            self._first_runaway_string = start
        if prefix != "r":
            text = _ESCAPE.sub(lambda escape: self._unescape(escape, body.start()), text)
        self._add(_STRING_KINDS[prefix], text, start)
        return body.end()

    def _unescape(self, escape: re.Match[str], body_start: int) -> str:
        if escape["high"]:
            return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be")
        if escape["code"]:
            code = int(escape["code"][1:], 16)
            if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
                return chr(code)
        elif escape["letter"] in _ESCAPED:
            return _ESCAPED[escape["letter"]]
        written = escape.group() if escape.group().isprintable() else "\\"
        message = f'"{written}" is not a valid escape. Write "\\\\" for a backslash.'
        raise self._error(message, body_start + escape.start())

    def _unexpected_character(self, position: int) -> CompileError:
        char = self._text[position]
        if char.isascii() and char.isprintable():
            shown = f'"{char}"'
        else:
            shown = f"U+{ord(char):04X} ({unicodedata.name(char, 'unprintable').lower()})"
        hint = _CHARACTER_HINTS.get(char, "")
        return self._error(f"Unexpected character {shown}.{hint}", position)

    def _error(self, message: str, position: int) -> CompileError:
        # Any string may span lines. But if one did and nonsense follows, it lacks a quote.
        runaway = self._first_runaway_string
        if runaway is not None and self._place(runaway)[0] < self._line:
            message, position = "This string is not closed on its line.", runaway
        return CompileError(message, self._source, *self._place(position))

    def _place(self, position: int) -> tuple[int, int]:
        before = self._text[:position]
        return before.count("\n") + 1, position - before.rfind("\n")
