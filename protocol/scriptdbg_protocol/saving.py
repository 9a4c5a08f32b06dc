"""Writing a file whole or not at all, as both a target and its clients do."""

from __future__ import annotations

import os
import stat
from contextlib import suppress


def replace_file(path: str, data: bytes) -> None:
    draft = os.path.join(os.path.dirname(path), f".scriptdbg-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(OSError):  # One that was private stays so.
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.unlink(draft)
