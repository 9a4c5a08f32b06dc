"""Reading back what a shell has saved."""

from __future__ import annotations

import io
import json
from collections.abc import Generator
from pathlib import Path

from scriptdbg_vm.tapes.tape import TapeError, printable

_LONGEST = 1 << 20


def numbered_lines(path: Path) -> Generator[tuple[int, str], None, None]:
    """It may be a pipe, or in PowerShell's UTF-16. Raises `TapeError`."""
    try:
        with open(path, "rb") as file:
            text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "replace")
            yield from enumerate(iter(lambda: text.readline(_LONGEST), ""), 1)
    except OSError as error:
        raise TapeError(printable(f"cannot read {path}: {error.strerror}.")) from None
