"""Saving what the user exports."""

from __future__ import annotations

import os
from contextlib import suppress

from scriptdbg_editor.errors import RequestError


def save(name: str, content: bytes) -> str:
    """Write a file whole or not at all, and give its full path."""
    try:
        path = os.path.realpath(os.path.expanduser(name))
        draft = os.path.join(os.path.dirname(path), f".scriptdbg-{os.urandom(8).hex()}")
        try:
            with open(draft, "xb") as file:
                file.write(content)
            os.replace(draft, path)
        finally:
            with suppress(OSError):
                os.unlink(draft)
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise RequestError("bad_request", f"cannot write {name}: {why}") from None
    return path
