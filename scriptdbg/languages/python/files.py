"""Whose code a file holds: the program's own, a library's, or the debugger's."""

from __future__ import annotations

import functools
import os
import stat
from dataclasses import dataclass
from types import CodeType

_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_OUR_FOLDER = os.path.realpath(os.path.join(os.path.dirname(__file__), os.pardir, os.pardir))
_OUR_OTHER_PACKAGES = {"scriptdbg_vm", "scriptdbg_protocol"}
_FROZEN = "<frozen "


@dataclass(eq=False, slots=True)
class File:
    path: str
    """Absolute, and spelled as Python spells it. For code with no file, a name like `<string>`."""
    real_path: str
    is_own: bool = False
    is_hidden: bool = False
    """It is the debugger's or the VM's, and is never shown."""
    is_known: bool = False
    """The core has it as a source, or never will."""


_by_name: dict[str, File] = {}
_real_folder = functools.cache(os.path.realpath)


def of(code: CodeType) -> File:
    return _by_name.get(code.co_filename) or named(code.co_filename)


def seen(code: CodeType) -> File | None:
    """As `of`, if that needs no look at the disk."""
    return _by_name.get(code.co_filename)


def is_known(name: str) -> bool:
    return name in _by_name and _by_name[name].is_known


def named(name: str) -> File:
    return _by_name.get(name) or _by_name.setdefault(name, _classify(name))


def is_own(real_path: str) -> bool:
    is_standard = real_path.startswith(_STANDARD_LIBRARY + os.sep)
    return not is_standard and _PACKAGE_FOLDERS.isdisjoint(real_path.split(os.sep))


def forget_sources() -> None:
    """For a new debugger, which has none."""
    _by_name.clear()


def _classify(name: str) -> File:
    path = name
    if name.startswith(_FROZEN):
        path = os.path.join(_STANDARD_LIBRARY, *name[len(_FROZEN) : -1].split(".")) + ".py"
    elif name.startswith("<") or not name or "\0" in name:
        return File(name, name, is_known=True)
    try:
        path = os.path.abspath(path) if os.pardir not in path else os.path.realpath(path)
        real_path = _resolve(path)
    except (OSError, ValueError):
        return File(name, name, is_known=True)
    parts = real_path.split(os.sep)
    if real_path.startswith(_OUR_FOLDER + os.sep) or not _OUR_OTHER_PACKAGES.isdisjoint(parts):
        return File(path, real_path, is_hidden=True, is_known=True)
    return File(path, real_path, is_own=is_own(real_path))


def _resolve(path: str) -> str:
    """With one look at the disk, as a rule. Each look gives the GIL to the program's threads."""
    if stat.S_ISLNK(os.lstat(path).st_mode):
        return os.path.realpath(path, strict=True)
    folder, name = os.path.split(path)
    return os.path.join(_real_folder(folder), name)
