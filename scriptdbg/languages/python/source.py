"""A Python file, and where breakpoints can go in it."""

from __future__ import annotations

import bisect
import inspect
import io
import os
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

from scriptdbg.core.language import Language, Placement, Source
from scriptdbg.languages.python import statements
from scriptdbg.languages.python.compiling import compile_quietly
from scriptdbg.languages.python.files import File


@dataclass(frozen=True, slots=True)
class LineSite:
    """Sites name places and not code objects, so they hold for code that is compiled later."""

    real_path: str
    line: int


@dataclass(frozen=True, slots=True)
class EntrySite:
    """A function's first statement, once for each call."""

    real_path: str
    qualified_name: str


def read_text(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError:
        return None
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        text = data.decode(encoding, "replace")
    except (SyntaxError, LookupError):
        text = data.decode(errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class PythonSource(Source):
    """A program loads thousands, so nothing is compiled before a breakpoint asks for it."""

    def __init__(self, language: Language, file: File) -> None:
        self.language = language
        self.path = file.path
        self._file = file
        # The user may edit their own files, and we must go on showing what runs.
        self._text = read_text(file.real_path) if file.is_own else None
        self._codes: list[CodeType] | None = None
        self._lines: list[int] = []

    @property
    def text(self) -> str:  # type: ignore[override]
        return self._text or read_text(self._file.real_path) or ""

    def real_path(self) -> Path:
        return Path(self._file.real_path)

    def place_line(self, line: int) -> Placement | None:
        self._compile()
        for found in self._lines[bisect.bisect_left(self._lines, line) :][:1]:
            return Placement(self.path, found, (LineSite(self._file.real_path, found),))
        return None

    def place_function(self, name: str) -> list[Placement]:
        """A bare name means the program's own code, or `run` would stop in every library."""
        owner, _, bare_name = name.rpartition(".")
        if not (owner or self._file.is_own):
            return []
        text = self.text
        if f"def {bare_name}" not in text:
            return []
        if owner.rpartition(".")[2] not in text and owner.partition(".")[0] not in self.path:
            return []
        found = {
            code.co_qualname: code
            for code in self._compile()
            if code.co_flags & inspect.CO_OPTIMIZED and self._is_named(code, name)
        }
        return [
            Placement(self.path, _first_line(code), (EntrySite(self._file.real_path, qualified),))
            for qualified, code in found.items()
        ]

    def _is_named(self, code: CodeType, name: str) -> bool:
        """Any tail of `package.module.Class.method` will do."""
        module = os.path.splitext(self.path)[0].replace(os.sep, ".").removesuffix(".__init__")
        full_name = f".{module}.{code.co_qualname}"
        return any(each.endswith(f".{name}") for each in (full_name, _without_locals(full_name)))

    def _compile(self) -> list[CodeType]:
        if self._codes is None:
            try:
                self._codes = list(_within(compile_quietly(self.text, self.path, "exec")))
            except (SyntaxError, ValueError, RecursionError):
                self._codes = []
            lines = {line for code in self._codes for _, _, line in code.co_lines() if line}
            self._lines = sorted(lines)
        return self._codes


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def _first_line(code: CodeType) -> int:
    first = min(statements.starts(code), default=0)
    return statements.line_at(code, first) or code.co_firstlineno


def _without_locals(name: str) -> str:
    return name.replace(".<locals>", "")
