"""Telling a tape from a program, which the command line and the fronts must do alike."""

from __future__ import annotations

import os

SUFFIX = ".tape"
_MARK = b'"scriptdbg-tape"'
_OPENING_BYTES = 256


def is_tape(path: str | os.PathLike[str]) -> bool:
    """By its name or else its opening, so that a damaged one is never taken for Python."""
    suffix = os.path.splitext(path)[1]
    return suffix in (SUFFIX, ".json") or (suffix not in (".gd", ".py") and opens_as_tape(path))


def opens_as_tape(path: str | os.PathLike[str]) -> bool:
    try:
        if not os.path.isfile(path):  # Reading a pipe would use it up.
            return False
        with open(path, "rb") as file:
            opening = file.read(_OPENING_BYTES)
    except (OSError, ValueError):
        return False
    return opening.lstrip().startswith(b"{") and _MARK in opening
