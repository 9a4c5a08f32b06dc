"""What a launched program's standard streams are connected to."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

_UNBUFFERED = {"PYTHONUNBUFFERED": "1"}  # In a buffer, output would come after the stop.


@dataclass(frozen=True)
class Wiring:
    """The streams are given as for `subprocess`."""

    stdin: int | None = subprocess.DEVNULL
    stdout: int = subprocess.PIPE
    stderr: int = subprocess.PIPE
    environment: Mapping[str, str | None] = field(default_factory=dict)
    """What to add to ours. None takes a variable out."""
    pty: int | None = None
    """Our end of the pseudo-terminal whose other end is `stdout`."""
    prepare: Callable[[], None] | None = None
    """Runs in the child, ahead of the program."""
    folder: str | None = None
    inherited: tuple[int, ...] = ()
    """Other descriptors that it gets."""


def through_pipes(stdin: int | None, *, merged: bool) -> Wiring:
    """Only `merged` streams keep their order."""
    return Wiring(
        stdin, subprocess.PIPE, subprocess.STDOUT if merged else subprocess.PIPE, _UNBUFFERED
    )


if sys.platform == "win32":

    def through_pty(stdin: int | None) -> Wiring | None:
        return None

else:
    import fcntl
    import termios

    def through_pty(stdin: int | None) -> Wiring | None:
        """A terminal like the one on our stdout, if one is to be had. It takes the place of a
        `stdin` that is `PIPE`."""
        try:
            modes, size = termios.tcgetattr(1), termios.tcgetwinsize(1)
            ours, theirs = os.openpty()
        except (OSError, termios.error):
            return None
        termios.tcsetattr(theirs, termios.TCSANOW, modes)
        termios.tcsetwinsize(theirs, size)
        if stdin != subprocess.PIPE:
            return Wiring(stdin, theirs, theirs, _UNBUFFERED, ours)
        return Wiring(theirs, theirs, theirs, _UNBUFFERED, ours, _take_the_terminal)

    def _take_the_terminal() -> None:
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)  # So that /dev/tty, where passwords are read, is it.
