"""Where a project's files are, and what its project.godot says."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scriptdbg_vm.project.index import PROJECT_FILE, ClassIndex, read_text
from scriptdbg_vm.syntax.source import Source
from scriptdbg_vm.values.errors import ScriptError

_RES = "res://"
_BUNDLED_STUBS = Path(__file__).parent.parent / "stubs"
_AUTOLOAD_SECTION = re.compile(r"^\[autoload\][^\n]*\n(.*?)(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
_AUTOLOAD = re.compile(r'^\s*"?([^\s=";]+)"?\s*=\s*"(\*?)([^"]*)"', re.MULTILINE)


class Autoload(NamedTuple):
    name: str
    path: str
    is_global: bool
    """Whether scripts can use its name."""


class Project:
    """The nearest folder with a project.godot, from `entry` upward; or else that of `entry`."""

    def __init__(self, entry: Path, stubs: Sequence[Path]) -> None:
        entry = Path(os.path.realpath(entry))
        start = entry if os.path.isdir(entry) else entry.parent
        declared = (p for p in (start, *start.parents) if os.path.isfile(p / PROJECT_FILE))
        root = next(declared, None)
        self.root = root or start
        self.names = ClassIndex(self.root, [*stubs, _BUNDLED_STUBS], bounded=root is None)
        section = _AUTOLOAD_SECTION.search(read_text(self.root / PROJECT_FILE))
        self.autoloads = [
            Autoload(name, self.names.path_for_uid(path), bool(star))
            for name, star, path in _AUTOLOAD.findall(section[1] if section else "")
        ]
        self.global_autoloads = {each.name: each for each in self.autoloads if each.is_global}

    def resolve(self, path: str, beside: Path | None = None) -> Path:
        """Find the file that a script means. A relative path starts beside one, or at the root."""
        path = self.names.path_for_uid(path)
        if path.startswith(_RES):
            found = self.root / path.removeprefix(_RES).lstrip("/")
        else:
            found = (beside.parent if beside else self.root) / path
        if not path.endswith(".gd") or "\0" in path:
            raise ScriptError(f'Only scripts can be loaded, and "{path}" is not one.')
        return Path(os.path.realpath(found))

    def resource_path(self, path: Path) -> str:
        if path.is_relative_to(self.root):
            return _RES + path.relative_to(self.root).as_posix()
        return path.as_posix()

    def read(self, path: Path) -> Source:
        """Raises ScriptError if it cannot be read, and CompileError if it is not text."""
        name = _shortened(path)
        try:
            return Source.read(path, name)
        except OSError as error:
            raise ScriptError(f'Cannot read the script "{name}": {error.strerror}.') from None


def _shortened(path: Path) -> str:
    """Spell a path as messages do: from the working directory, if it lies within."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)
