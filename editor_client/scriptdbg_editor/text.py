"""A program's text, made ready to show: its lines, its tokens and the names of its files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Literal

from pygments.lexers import PythonLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from pygments.util import ClassNotFound

from scriptdbg_protocol.tape_names import GRAPH_SUFFIX

Kind = Literal["", "comment", "keyword", "string", "number", "builtin", "definition"]

# C0 but for tab, DEL, C1, the marks that break or reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LIBRARY_FOLDER = re.compile(r".*[/\\]((site|dist)-packages|lib[/\\]python3\.\d+t?|Lib(?=\\))[/\\]")

_KINDS: tuple[tuple[object, Kind], ...] = (
    (Comment, "comment"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (String, "string"),
    (Number, "number"),
    (Name.Builtin, "builtin"),
    (Name.Decorator, "builtin"),
    (Name.Function, "definition"),
    (Name.Class, "definition"),
)
_GODOT_4_KEYWORDS = {"await", "super", "when"}  # The lexer dates from Godot 3.


def safe(text: str) -> str:
    """With control characters spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def split_lines(text: str) -> list[str]:
    """Lines as a compiler counts them: `str.splitlines` would also split at a form feed."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")


def short(path: str) -> str:
    """As it is imported if it is installed, or relative to the user's folder, or else its name."""
    if library := _LIBRARY_FOLDER.match(path):
        return path[library.end() :]
    inside = path.removeprefix(os.path.join(os.getcwd(), ""))
    return inside if inside != path else os.path.basename(path)


def spot(file: str, line: int | None, anchor: str | None) -> str:
    """A place, as it is shown everywhere and as `break` takes it."""
    return f"{file}:{line}" if anchor is None else f"{file}#{anchor}"


def split_anchor(text: str) -> tuple[str, str] | None:
    """The file and the id in `FILE#ID`. Either may be empty, and a graph needs no suffix. None if
    there is no `#`, or it is a part of a file's name, as in `c#/main.gd` and `take#2.gd:3`."""
    file, sign, anchor = text.rpartition("#")
    if not sign or re.search(r"[/\\:.]", anchor):
        return None
    is_bare = file and not os.path.splitext(file)[1] and not os.path.isfile(file)
    return file + GRAPH_SUFFIX * bool(is_bare), anchor


def lexed_lines(path: str, lines: list[str]) -> Iterator[list[tuple[Kind, str]]]:
    """Each line in pieces. It works from the top, so that long strings come out right."""
    try:
        lexer = get_lexer_for_filename(path)
    except ClassNotFound:  # Only Python runs a file of any name.
        lexer = PythonLexer()
    keywords = _GODOT_4_KEYWORDS if lexer.name == "GDScript" else ()
    kinds: dict[object, Kind] = {}
    pieces: list[tuple[Kind, str]] = []
    for _, token, text in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        if text in keywords and is_token_subtype(token, Name):
            token = Keyword
        if token not in kinds:
            found = (kind for family, kind in _KINDS if is_token_subtype(token, family))  # type: ignore[arg-type]
            kinds[token] = next(found, "")
        for index, part in enumerate(text.split("\n")):
            if index:
                yield pieces
                pieces = []
            if pieces and pieces[-1][0] == kinds[token]:
                pieces[-1] = kinds[token], pieces[-1][1] + part
            elif part:
                pieces.append((kinds[token], part))
