"""Saving what the user exports."""

from __future__ import annotations

import os

from scriptdbg_editor.errors import RequestError
from scriptdbg_protocol.saving import replace_file


def save(name: str, content: bytes) -> str:
    """Write a file whole or not at all, and give its full path."""
    try:
        path = os.path.realpath(os.path.expanduser(name))
        replace_file(path, content)
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise RequestError("bad_request", f"cannot write {name}: {why}") from None
    return path
