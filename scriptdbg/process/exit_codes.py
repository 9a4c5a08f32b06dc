"""Changing the exit code of a process that is already on its way out."""

from __future__ import annotations

import ctypes
import os
import sys
from contextlib import suppress


def replace_with(code: int) -> None:
    """For the last exit handler. The C library makes the change, after Python has finalized the
    program's objects and flushed its files. Where it cannot, the process ends at once."""
    with suppress(AttributeError, OSError, TypeError):
        library = ctypes.CDLL(None)
        for function, argument in (library._exit, code), (library.fflush, None):  # Last, first.
            library["__cxa_atexit"](function, ctypes.c_void_p(argument), None)
        return
    for stream in sys.stdout, sys.stderr:
        with suppress(Exception):
            stream.flush()
    os._exit(code)
