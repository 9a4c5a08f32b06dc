"""Telling the user something when no client is there to hear it."""

from __future__ import annotations

import os
from contextlib import suppress

_descriptor = 2


def redirect(descriptor: int) -> None:
    """For a program whose stderr is not the process's."""
    global _descriptor
    _descriptor = descriptor


def say(text: str) -> None:
    """Past `sys.stderr`, whose lock a stuck thread may hold. The program's names stay text."""
    lines = (each if each.isprintable() else repr(each)[1:-1] for each in text.split("\n"))
    data = "scriptdbg: {}\n".format("\n".join(lines)).encode(errors="backslashreplace")
    with suppress(OSError):
        while data:
            data = data[os.write(_descriptor, data) :]
