"""Where a project's files are, and what its project.godot says."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scriptdbg_vm.project.index import (
    PROJECT_FILE,
    ClassIndex,
    class_name_in,
    read_text,
    scripts_in,
    walk,
)
from scriptdbg_vm.project.settings import section
from scriptdbg_vm.syntax.source import Source, is_script
from scriptdbg_vm.values.errors import ScriptError

_RES = "res://"
_BUNDLED_STUBS = Path(__file__).parent.parent / "stubs"
_AUTOLOAD = re.compile(r'^[ \t]*"?([^\s=";]+)"?[ \t]*=[ \t]*"(\*?)([^"]*)"', re.MULTILINE)


class Autoload(NamedTuple):
    name: str
    path: str
    is_global: bool
    """Whether scripts can use its name."""
    line: int
    """Where project.godot lists it."""


class Project:
    """The nearest folder with a project.godot, from `entry` upward; or else that of `entry`.

    One that is `confined` is always the folder of `entry`, and reads nothing outside it.
    """

    def __init__(self, entry: Path, stubs: Sequence[Path], *, confined: bool = False) -> None:
        entry = Path(os.path.realpath(entry))
        start = entry if os.path.isdir(entry) else entry.parent
        folders = (start,) if confined else (start, *start.parents)
        root = next((each for each in folders if os.path.isfile(each / PROJECT_FILE)), None)
        self.root = root or start
        self._confined = confined
        self.names = ClassIndex(
            self.root, [*stubs, _BUNDLED_STUBS], self._admits, bounded=root is None
        )
        settings = self.root / PROJECT_FILE
        text = read_text(settings) if self._admits(settings) else ""
        self.settings = Source(_shortened(settings), text)
        self.autoloads = list(self._read_autoloads(stubs))
        self.global_autoloads = {each.name: each for each in self.autoloads if each.is_global}

    def is_bundled(self, path: Path) -> bool:
        """Whether it is a stub that comes with the VM."""
        return path.is_relative_to(os.path.realpath(_BUNDLED_STUBS))

    def _admits(self, path: Path) -> bool:
        return not self._confined or Path(os.path.realpath(path)).is_relative_to(self.root)

    def _read_autoloads(self, stubs: Sequence[Path]) -> Iterator[Autoload]:
        """A stub that has the name of an autoload takes its place."""
        text = self.settings.text
        start, end = section(text, "autoload")
        if start == end:
            return
        stand_ins = {
            class_name_in(stub, read_text(stub)): _as_text(os.path.realpath(stub))
            for folder in reversed(stubs)
            for stub in scripts_in(walk(folder))
        }
        line, counted = 1, 0
        for entry in _AUTOLOAD.finditer(text, start, end):
            line, counted = line + text.count("\n", counted, entry.start()), entry.start()
            name, star, path = entry.groups()
            path = stand_ins.get(name) or self.names.path_for_uid(path)
            yield Autoload(name, path, bool(star), line)

    def resolve(self, path: str, beside: Path | None = None) -> Path:
        """Find the file that a script means. A relative path starts beside one, or at the root."""
        path = self.names.path_for_uid(path)
        if not is_script(path) or "\0" in path:
            raise ScriptError(f'Only scripts can be loaded, and "{path}" is not one.')
        name = _as_file_name(path)
        if name.startswith(_RES):
            found = self.root / name.removeprefix(_RES).lstrip("/")
        else:
            found = (beside.parent if beside else self.root) / name
        if not self._admits(found):
            raise ScriptError(f'"{path}" is outside the mod\'s folder.')
        return Path(os.path.realpath(found))

    def resource_path(self, path: Path) -> str:
        if path.is_relative_to(self.root):
            return _RES + _as_text(path.relative_to(self.root).as_posix())
        return _as_text(path.as_posix())

    def read(self, path: Path) -> Source:
        """Raises ScriptError if it cannot be read, and CompileError if it is no source."""
        name = _shortened(path)
        if self._confined and os.path.exists(path) and not os.path.isfile(path):
            raise ScriptError(f'Cannot read the script "{name}": it is not a regular file.')
        try:
            return Source.read(path, name)
        except OSError as error:
            raise ScriptError(f'Cannot read the script "{name}": {error.strerror}.') from None


def _as_file_name(text: str) -> str:
    """Godot names files in UTF-8, whatever the locale. A file's name may still be invalid in it."""
    try:
        return os.fsdecode(text.encode("utf-8", "surrogateescape"))
    except UnicodeError:
        raise ScriptError(f"{text!a} is not a valid path.") from None


def _as_text(file_name: str) -> str:
    return os.fsencode(file_name).decode("utf-8", "surrogateescape")


def _shortened(path: Path) -> str:
    """Spell a path as messages do: from the working directory, if it lies within."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)
