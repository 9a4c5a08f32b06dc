"""Finding scripts by `class_name`, without parsing any.

The search is lazy: it reads the nearest files first, and only until it finds the name. A folder
that holds no project.godot may be any folder at all, so the search gives up on it after a while.
"""

from __future__ import annotations

import json
import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from scriptdbg_vm.syntax.source import CompileError, Source, is_graph, is_script

PROJECT_FILE = "project.godot"

_MAX_ENTRIES_OUTSIDE_A_PROJECT = 5000
_CLASS_NAME = re.compile(
    r"""^(?:@\w+(?:\([^)\n]*\))?[ \t]*|extends[ \t]+\S+[ \t]+)*class_name[ \t]+(\w+)""",
    re.MULTILINE,
)
_LONG_STRING = re.compile(r'""".*?"""', re.DOTALL)
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*""")
_FUNCTION = re.compile(
    r"^([ \t]*)(?:@\w+[ \t]+|static[ \t]+)*(func[ \t]+\w+).*(?:\n(?:\1[ \t].*|[ \t]*$))*",
    re.MULTILINE,
)
_DECLARATION = re.compile(r"\b(?:func|var|const|signal|enum|class)[ \t]+(\w+)")
_UNNAMED_ENUM = re.compile(r"\benum\s*\{([^}]*)")


def read_text(path: Path) -> str:
    """Return the text of a file, or nothing if anything is wrong with it."""
    try:
        if path.is_file():
            return Source.read(path).text
    except (OSError, CompileError):
        pass
    return ""


def _member_names(text: str) -> Iterator[str]:
    """Yield the members that a script declares, and its strings, which may name dynamic ones."""
    yield from (each[1:-1] for each in _STRING_OR_COMMENT.findall(text) if each[0] != "#")
    code = _STRING_OR_COMMENT.sub("", _LONG_STRING.sub("", text))
    outline = _FUNCTION.sub(r"\2", code)
    yield from _DECLARATION.findall(outline)
    yield from re.findall(r"\w+", " ".join(_UNNAMED_ENUM.findall(outline)))


def walk(root: Path, admits: Callable[[Path], bool] = lambda path: True) -> Iterator[Path]:
    """Yield the entries of a tree that Godot would see, nearest first and in order of name."""
    folders, seen = deque([root]), set()
    while folders:
        folder = folders.popleft()
        try:
            entries = [name for name in os.listdir(folder) if name[0] != "."]
        except OSError:
            continue
        is_foreign = PROJECT_FILE in entries or os.path.exists(folder / ".gdignore")
        if (real := os.path.realpath(folder)) in seen or (is_foreign and folder != root):
            continue
        seen.add(real)
        for name in sorted(entries, key=lambda name: (not is_script(name), name)):
            if not admits(folder / name):
                continue
            if os.path.isdir(folder / name):
                folders.append(folder / name)
            yield folder / name


def class_name_in(path: Path, text: str) -> str | None:
    if is_graph(path):
        return _class_name_of_graph(text) if '"class_name"' in text else None
    declared = _CLASS_NAME.search(_LONG_STRING.sub("", text))
    return declared[1] if declared else None


def _class_name_of_graph(text: str) -> str | None:
    try:
        match json.loads(text):
            case {"class_name": str(name)}:
                return name
    except (ValueError, RecursionError):  # Whoever needs the class should hear what is wrong.
        declared = re.search(r'"class_name"\s*:\s*"(\w+)"', text)
        return declared[1] if declared else None
    return None


def scripts_in(entries: Iterator[Path]) -> Iterator[Path]:
    return (path for path in entries if is_script(path) and os.path.isfile(path))


class ClassIndex:
    """Searches the project, then each folder of stubs. The loader's lock guards it."""

    def __init__(
        self, root: Path, stubs: Sequence[Path], admits: Callable[[Path], bool], *, bounded: bool
    ) -> None:
        self._root = root
        self._admits = admits
        self._limit = _MAX_ENTRIES_OUTSIDE_A_PROJECT if bounded else None
        self._unread = scripts_in(chain(self._entries(), *map(walk, stubs)))
        self._paths: dict[str, Path] = {}
        self._members: set[str] = set()
        self._unscanned: list[str] = []

    def _entries(self) -> Iterator[Path]:
        return islice(walk(self._root, self._admits), self._limit)

    def add(self, name: str, path: Path) -> None:
        self._paths.setdefault(name, path)

    def find(self, name: str) -> Path | None:
        while name not in self._paths and self._read_another():
            pass
        return self._paths.get(name)

    def add_members_later(self, text: str) -> None:
        """Most programs never ask for one."""
        self._unscanned.append(text)

    def has_member(self, name: str) -> bool:
        """Tell whether any script declares a member of this name, or has it as a string."""
        while name not in self._members and self._unscanned:
            self._members.update(_member_names(self._unscanned.pop()))
        while name not in self._members and self._read_another():
            pass
        return name in self._members

    def _read_another(self) -> bool:
        path = next(self._unread, None)
        if path is None:
            return False
        text = read_text(path)
        self._members.update(_member_names(text))
        if name := class_name_in(path, text):
            self.add(name, Path(os.path.realpath(path)))
        return True

    def path_for_uid(self, path: str) -> str:
        """Turn a script's `uid://` into its path, by the .uid file beside it. Leave others be."""
        if path.startswith("uid://"):
            for entry in self._entries():
                if entry.name.endswith(".gd.uid") and read_text(entry).strip() == path:
                    return str(entry.with_suffix(""))
        return path
