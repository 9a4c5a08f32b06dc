"""Telling the user of trouble, past the program's `sys.stderr` and its lock."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # This file runs before isolation, and the program may have a `typing.py`.
if TYPE_CHECKING:
    from typing import NoReturn

_BAD_USAGE = 2


def complain(text: str) -> None:
    try:
        os.write(2, f"{text}\n".encode(errors="backslashreplace"))
    except OSError:
        return


def give_up(text: str) -> NoReturn:
    """Only before the program has begun."""
    complain(f"Error: {text}")
    os._exit(_BAD_USAGE)
