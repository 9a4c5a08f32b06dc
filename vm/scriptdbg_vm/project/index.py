"""Finding scripts by `class_name`, without parsing any.

The search is lazy: it reads the nearest files first, and only until it finds the name. A folder
that holds no project.godot may be any folder at all, so the search gives up on it after a while.
"""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from scriptdbg_vm.syntax.source import CompileError, Source

PROJECT_FILE = "project.godot"

_MAX_ENTRIES_OUTSIDE_A_PROJECT = 5000
_MAX_FILE_SIZE = 1 << 22
_CLASS_NAME = re.compile(
    r"""^(?:@\w+(?:\([^)\n]*\))?[ \t]*|extends[ \t]+\S+[ \t]+)*class_name[ \t]+(\w+)""",
    re.MULTILINE,
)
_LONG_STRING = re.compile(r'""".*?"""', re.DOTALL)
_WORD_WITHOUT_DOT = re.compile(r"(?<![.\w])\w+")


def read_text(path: Path) -> str:
    """Return the text of a file, or nothing if anything is wrong with it."""
    try:
        if path.is_file() and path.stat().st_size <= _MAX_FILE_SIZE:
            return Source.read(path).text
    except (OSError, CompileError):
        pass
    return ""


def walk(root: Path) -> Iterator[Path]:
    """Yield the entries of a tree that Godot would see, nearest first and in order of name."""
    folders, seen = deque([root]), set()
    while folders:
        folder = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = {each.name: each.is_dir() for each in listing if each.name[0] != "."}
        except OSError:
            continue
        is_foreign = PROJECT_FILE in entries or os.path.exists(folder / ".gdignore")
        if (real := os.path.realpath(folder)) in seen or (is_foreign and folder != root):
            continue
        seen.add(real)
        for name in sorted(entries, key=lambda name: (not name.endswith(".gd"), name)):
            if entries[name]:
                folders.append(folder / name)
            yield folder / name


def scripts_in(entries: Iterator[Path]) -> Iterator[Path]:
    return (path for path in entries if path.suffix == ".gd" and os.path.isfile(path))


class ClassIndex:
    """Searches the project, then each folder of stubs. The loader's lock guards it."""

    def __init__(self, root: Path, stubs: Sequence[Path], *, bounded: bool) -> None:
        self._root = root
        self._limit = _MAX_ENTRIES_OUTSIDE_A_PROJECT if bounded else None
        self._unread = scripts_in(chain(self._entries(), *map(walk, stubs)))
        self._paths: dict[str, Path] = {}
        self._words: set[str] = set()

    def _entries(self) -> Iterator[Path]:
        return islice(walk(self._root), self._limit)

    def add(self, name: str, path: Path) -> None:
        self._paths.setdefault(name, path)

    def find(self, name: str) -> Path | None:
        while name not in self._paths and self._read_another():
            pass
        return self._paths.get(name)

    def add_words(self, text: str) -> None:
        self._words.update(_WORD_WITHOUT_DOT.findall(text))

    def is_mentioned(self, name: str) -> bool:
        """Tell whether any script has this word other than after a dot, as a declaration would."""
        while name not in self._words and self._read_another():
            pass
        return name in self._words

    def _read_another(self) -> bool:
        path = next(self._unread, None)
        if path is None:
            return False
        text = read_text(path)
        self.add_words(text)
        if declared := _CLASS_NAME.search(_LONG_STRING.sub("", text)):
            self.add(declared[1], Path(os.path.realpath(path)))
        return True

    def path_for_uid(self, path: str) -> str:
        """Turn a script's `uid://` into its path, by the .uid file beside it. Leave others be."""
        if path.startswith("uid://"):
            for entry in self._entries():
                if entry.name.endswith(".gd.uid") and read_text(entry).strip() == path:
                    return str(entry.with_suffix(""))
        return path
