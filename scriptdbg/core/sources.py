"""The loaded sources, and which of them a client's path means."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scriptdbg.core.errors import BadRequest
from scriptdbg.core.language import Language, Source


@dataclass(frozen=True, slots=True)
class FilePattern:
    """A real path, or else the trailing parts of one, as in `world.gd`."""

    path: Path

    def matches(self, real: Path) -> bool:
        return real.parts[-len(self.path.parts) :] == self.path.parts


class Sources:
    """Guarded by the debugger's lock. Files are matched by real path, so links do not matter."""

    def __init__(self, languages: list[Language]) -> None:
        self.languages = languages
        self._loaded: dict[Path, Source] = {}

    def add(self, source: Source) -> Source | None:
        """Gives the one that it replaces."""
        path = source.real_path()
        replaced, self._loaded[path] = self._loaded.get(path), source
        return replaced

    def copy(self) -> Sources:
        """One that needs no lock."""
        copy = Sources([*self.languages])
        copy._loaded = self._loaded.copy()
        return copy

    def by_real_path(self) -> Mapping[Path, Source]:
        return self._loaded

    def spelled(self, spelling: str) -> list[Source]:
        """The loaded sources that a path means. A real path costs no look at the disk."""
        source = self._loaded.get(Path(spelling))
        return [source] if source else self.matching(self.pattern(spelling))

    def all(self) -> list[Source]:
        return list(self._loaded.values())

    def matching(self, pattern: FilePattern) -> list[Source]:
        if pattern.path.is_absolute():
            return [self._loaded[pattern.path]] if pattern.path in self._loaded else []
        return [source for path, source in self._loaded.items() if pattern.matches(path)]

    def pattern(self, spelling: str) -> FilePattern:
        if "\0" in spelling or not Path(spelling).parts:
            raise BadRequest(f"{spelling!r} is not the path of a file")
        in_projects = [path for each in self.languages if (path := each.locate(spelling))]
        for path in [*in_projects, Path(spelling)]:
            if os.path.isfile(path):
                return FilePattern(real_path(path))
        if Path(spelling).is_absolute():
            return FilePattern(real_path(spelling))
        if "://" in spelling and in_projects:
            return FilePattern(real_path(in_projects[0]))
        return FilePattern(Path(spelling))

    def lines(self, pattern: FilePattern, first: int, last: int) -> tuple[int, ...]:
        """Those that have code."""
        unloaded = filter(None, (each.unloaded_source(pattern.path) for each in self.languages))
        found = set()
        for source in self.matching(pattern) or unloaded:
            line, end = first, min(last, source.text.count("\n") + source.text.count("\r") + 1)
            while line <= end and (placement := source.place_line(line)):
                if first <= placement.line <= last:
                    found.add(placement.line)
                line = max(line, placement.line) + 1  # An anchor may begin above this line.
        return tuple(sorted(found))

    def text(self, spelling: str) -> tuple[str, str]:
        """The path and text of a source that a client may see."""
        pattern = self.pattern(spelling)
        for source in self.matching(pattern):
            return source.path, source.text
        for language in self.languages:
            if (text := language.project_text(pattern.path)) is not None:
                return str(pattern.path), text
        raise BadRequest(f"{spelling} is neither loaded nor a script in the project")


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
