"""The text of a script, and the error that points into it."""

from __future__ import annotations

import codecs
import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

GRAPH_SUFFIX = ".graph.json"
SCRIPT_SUFFIXES = (".gd", GRAPH_SUFFIX)

MAX_SCRIPT_BYTES = 4 << 20
MAX_GRAPH_BYTES = 16 << 20

_TAB_WIDTH = 4
_EXCERPT_REACH = 100  # Characters shown on each side of the caret.

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)


def is_graph(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).endswith(GRAPH_SUFFIX)


def is_script(path: str | os.PathLike[str]) -> bool:
    """Tell by its name whether a file is GDScript or a node graph."""
    return os.fspath(path).endswith(SCRIPT_SUFFIXES)


def script_stem(path: Path) -> str:
    return path.name.removesuffix(GRAPH_SUFFIX) if is_graph(path) else path.stem


@dataclass(eq=False)
class NodeSpan:
    """Where a graph's file defines a node."""

    position: int
    """What its code has for a line."""
    line: int
    end_line: int

    @property
    def readers(self) -> tuple[str, ...]:
        """For a data node: the ids of the execution nodes that read it, directly or not."""
        return ()


@dataclass(frozen=True)
class Source:
    name: str
    """What errors call the file."""
    text: str
    """Has no byte order mark, and only `\\n` ends a line."""

    def __post_init__(self) -> None:
        text = self.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        object.__setattr__(self, "text", text)

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> Source:
        """Raises `OSError`, or `CompileError` if it is too large or is not text."""
        name = name or str(path)
        kind, most = ("graph", MAX_GRAPH_BYTES) if is_graph(path) else ("script", MAX_SCRIPT_BYTES)
        with open(path, "rb") as file:  # It may be a pipe, or a device with no end.
            data = file.read(most + 1)
        if len(data) > most:
            raise cls(name, "").error(f"A {kind}'s file can be at most {most >> 20} MB.", 1, 1)
        return cls.decode(name, data)

    @classmethod
    def decode(cls, name: str, data: bytes) -> Source:
        marks = (entry for entry in _BYTE_ORDER_MARKS if data.startswith(entry[0]))
        mark, encoding = next(marks, (b"", "UTF-8"))
        data = data.removeprefix(mark)
        try:
            return cls(name, data.decode(encoding))
        except UnicodeDecodeError as error:
            before = cls(name, data[: error.start].decode(encoding)).lines
            raise CompileError(
                f"The file is not valid {encoding} (byte 0x{data[error.start]:02X}). "
                "Save it as UTF-8.",
                cls(name, data.decode(encoding, "replace")),
                len(before),
                len(before[-1]) + 1,
            ) from None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def nodes(self) -> Mapping[str, NodeSpan]:
        """A graph's, by id and in the order of the file."""
        return {}

    def locate(self, position: int) -> tuple[int, str | None]:
        """Turn what syntax trees and code call a line into one of the file, and a node's id."""
        return position, None

    def error(self, message: str, position: int, column: int) -> CompileError:
        return CompileError(message, self, position, column)


class CompileError(Exception):
    """Why a script cannot run: bad syntax, or anything else that is found before running it."""

    def __init__(
        self, message: str, source: Source, line: int, column: int, node: str | None = None
    ) -> None:
        super().__init__(message, source, line, column, node)
        self.message = message
        self.source = source
        self.line = line
        self.column = column
        self.node = node
        """The id of the graph's node that is at fault."""

    def __str__(self) -> str:
        name = self.source.name
        node = f"{os.path.basename(name)}#{self.node}: " if self.node else ""
        heading = f"{name}:{self.line}:{self.column}: error: {node}{_printable(self.message)}"
        lines = self.source.lines
        if not 1 <= self.line <= len(lines) or not lines[self.line - 1].strip():
            return heading
        text, at = lines[self.line - 1], max(self.column - 1, 0)
        before = _printable(text[max(at - _EXCERPT_REACH, 0) : at])
        after = _printable(text[at : at + _EXCERPT_REACH])
        return f"{heading}\n    {before}{after}\n    {' ' * _width(before)}^"


def _printable(text: str) -> str:
    """Keeps a script's control characters away from the terminal."""
    text = text.replace("\t", " " * _TAB_WIDTH)
    return "".join(char if char.isprintable() else "\ufffd" for char in text)


def _width(text: str) -> int:
    """How many terminal cells `text` takes."""
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
