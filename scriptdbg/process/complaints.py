"""Telling the user of trouble, past the program's `sys.stderr` and its lock."""

from __future__ import annotations

import os
from contextlib import suppress


def complain(text: str) -> None:
    with suppress(OSError):
        os.write(2, f"{text}\n".encode(errors="backslashreplace"))
