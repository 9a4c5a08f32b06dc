"""Reading what a program has printed: how it would look, and the places that it names."""

from __future__ import annotations

import re
from typing import NamedTuple

from scriptdbg_editor.text import safe

_LONGEST_MESSAGE = 500
_CSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_COMPILER_PLACE = r"^(?P<path>\S.*?\.(gd|graph\.json)):(?P<line>\d{1,9})(:\d+)?"
_PYTHON_PLACE = r'File "(?P<path>[^"<][^"]*)", line (?P<line>\d{1,9})'
_PLACES = (
    re.compile(_PYTHON_PLACE),
    re.compile(_COMPILER_PLACE + "(?=: (error|warning): )"),
    re.compile(r"(?<![^\s()])(?P<path>[^\s()]+\.(gd|py|graph\.json)):(?P<line>\d{1,9})"),
    re.compile(r"(?<![^\s()])(?P<path>[^\s()]+\.graph\.json)#(?P<anchor>[^\s():,]+)"),
)
_SYNTAX_ERRORS = (
    re.compile(_COMPILER_PLACE + ": error: (?P<message>.*)", re.MULTILINE),
    re.compile(_PYTHON_PLACE + r"\n(    .*\n)*(?P<message>(Syntax|Indentation|Tab)Error: .*)"),
)


class Fault(NamedTuple):
    path: str
    line: int
    message: str

    def headline(self) -> str:
        return safe(self.message.partition("\n")[0][:_LONGEST_MESSAGE])


def plain(line: str) -> str:
    """With no colours or cursor moves, and only the last state of a progress bar."""
    return _CSI.sub("", line).rstrip("\r").rpartition("\r")[2]


def find_place(line: str) -> re.Match[str] | None:
    """It has the group `path`, and `line` or `anchor`."""
    return next(filter(None, (each.search(line) for each in _PLACES)), None)


def find_syntax_error(text: str) -> Fault | None:
    found = next(filter(None, (each.search(text) for each in _SYNTAX_ERRORS)), None)
    return Fault(found["path"], int(found["line"]), found["message"]) if found else None
