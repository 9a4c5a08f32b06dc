"""A Python file, and where breakpoints can go in it."""

from __future__ import annotations

import bisect
import inspect
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

from scriptdbg.core.language import Language, Placement, Source
from scriptdbg.languages.python import provenance, statements
from scriptdbg.languages.python.compiling import compile_quietly
from scriptdbg.languages.python.decoding import decode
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
            return decode(file.read())
    except OSError:
        return None


class PythonSource(Source):
    """A program loads thousands, so nothing is compiled before a breakpoint asks for it."""

    def __init__(self, language: Language, file: File, is_about_to_run: bool = False) -> None:
        self.language = language
        self.path = file.path
        self.is_library = not file.is_own
        self.file = file
        # The user may edit their own files, and we must go on showing what runs.
        self._text = read_text(file.real_path) if file.is_own else None
        self._is_sure = is_about_to_run or (
            file.is_own and provenance.is_older_than_process(file.real_path)
        )
        """That text is known to be what was loaded."""
        self._codes: list[CodeType] | None = None
        self._lines: list[int] = []

    @property
    def text(self) -> str:  # type: ignore[override]
        return (read_text(self.file.real_path) or "") if self._text is None else self._text

    def real_path(self) -> Path:
        return Path(self.file.real_path)

    def matches_file(self, data: bytes) -> bool:
        text = decode(data)
        if self._text is None:
            is_sure = provenance.is_older_than_process(self.file.real_path)
        elif text == self._text:
            is_sure = self._is_sure
        else:
            return False
        return is_sure or provenance.was_imported_as(self.file, _codes_of(text, self.path))

    def place_line(self, line: int) -> Placement | None:
        self._compile()
        for found in self._lines[bisect.bisect_left(self._lines, line) :][:1]:
            return Placement(self.path, found, (LineSite(self.file.real_path, found),))
        return None

    def place_function(self, name: str) -> list[Placement]:
        """A bare name means the program's own code, or `run` would stop in every library."""
        owner, _, bare_name = name.rpartition(".")
        if not (owner or self.file.is_own):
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
            Placement(self.path, _first_line(code), (EntrySite(self.file.real_path, qualified),))
            for qualified, code in found.items()
        ]

    def _is_named(self, code: CodeType, name: str) -> bool:
        """Any tail of `package.module.Class.method` will do."""
        module = os.path.splitext(self.path)[0].replace(os.sep, ".").removesuffix(".__init__")
        full_name = f".{module}.{code.co_qualname}"
        return any(each.endswith(f".{name}") for each in (full_name, _without_locals(full_name)))

    def _compile(self) -> list[CodeType]:
        if self._codes is None:
            self._codes = _codes_of(self.text, self.path)
            lines = {line for code in self._codes for _, _, line in code.co_lines() if line}
            self._lines = sorted(lines)
        return self._codes


def _codes_of(text: str, path: str) -> list[CodeType]:
    try:
        return list(_within(compile_quietly(text, path, "exec")))
    except (SyntaxError, ValueError, RecursionError):
        return []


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
