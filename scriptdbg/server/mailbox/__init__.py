"""The way in for a target that shares only a folder. Without the marker, no more is loaded."""

from __future__ import annotations

import os

from scriptdbg_protocol.mailbox import MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from scriptdbg.server.links import Door

__all__ = ["MARKER", "is_switched_on", "open_mailbox"]


def is_switched_on(folder: str) -> bool:
    try:
        os.lstat(os.path.join(folder, MARKER))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:  # It may be another user's folder. Opening it says what is wrong.
        pass
    return True


def open_mailbox(folder: str, *, is_checked: bool = False) -> Door | None:
    """None if there is no marker, unless the caller has seen it. Raises `DoorError`."""
    if not (is_checked or is_switched_on(folder)):
        return None
    from scriptdbg.server.mailbox.door import Mailbox

    return Mailbox(os.path.abspath(folder))
