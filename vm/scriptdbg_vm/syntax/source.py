"""The text of a script, and the error that points into it."""

from __future__ import annotations

import codecs
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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
        """Raises `OSError` if the file cannot be read, and `CompileError` if it is not text."""
        return cls.decode(name or str(path), path.read_bytes())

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


class CompileError(Exception):
    """Why a script cannot run: bad syntax, or anything else that is found before running it."""

    def __init__(self, message: str, source: Source, line: int, column: int) -> None:
        super().__init__(message, source, line, column)
        self.message = message
        self.source = source
        self.line = line
        self.column = column

    def __str__(self) -> str:
        heading = f"{self.source.name}:{self.line}:{self.column}: error: {self.message}"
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
