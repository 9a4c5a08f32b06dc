"""Telling a tape from a program, which the command line and the fronts must do alike."""

from __future__ import annotations

import os

SUFFIX = ".tape"
GRAPH_SUFFIX = ".graph.json"
SCRIPT_SUFFIXES = (".gd", GRAPH_SUFFIX)
"""Of the files that the VM runs."""
SOURCE_SUFFIXES = (*SCRIPT_SUFFIXES, ".py")
_MARK = b'"scriptdbg-tape"'
_OPENING_BYTES = 256


def is_tape(path: str | os.PathLike[str]) -> bool:
    """By its name or else its opening, so that a damaged one is never taken for Python."""
    if os.fspath(path).endswith(SOURCE_SUFFIXES):
        return False
    return os.path.splitext(path)[1] in (SUFFIX, ".json") or opens_as_tape(path)


def would_spoil(path: str | os.PathLike[str]) -> bool:
    """Whether a tape that is written there would replace something else. A name proves nothing."""
    return os.path.isfile(path) and os.path.getsize(path) > 0 and not opens_as_tape(path)


def stem_of(name: str) -> str:
    """A file's name without its suffix, which for a graph is a double one."""
    if name.endswith(GRAPH_SUFFIX):
        return name.removesuffix(GRAPH_SUFFIX)
    return os.path.splitext(name)[0]


def opens_as_tape(path: str | os.PathLike[str]) -> bool:
    try:
        if not os.path.isfile(path):  # Reading a pipe would use it up.
            return False
        with open(path, "rb") as file:
            opening = file.read(_OPENING_BYTES)
    except (OSError, ValueError):
        return False
    return opening.lstrip().startswith(b"{") and _MARK in opening
