"""The program's standard streams."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from scriptdbg_vm.hooks import Diagnostic
    from scriptdbg_vm.runtime.frames import Frame, Place

_HEADINGS = {
    "warning": "WARNING",
    "error": "ERROR",
    "script_error": "SCRIPT ERROR",
    "assert": "SCRIPT ERROR",
    "deadlock": "DEADLOCK",
}
_INNERMOST_SHOWN, _OUTERMOST_SHOWN = 12, 4


class Console:
    """Writes whole lines from any thread. A stream that is None means the process's own."""

    def __init__(self, stdout: TextIO | None, stderr: TextIO | None) -> None:
        self.has_input = True
        """Whether the process's stdin is the program's to read."""
        self._stdout = stdout
        self._stderr = stderr
        self._stdout_lock = threading.Lock()
        self._stderr_lock = threading.Lock()

    @property
    def is_redirected(self) -> bool:
        return self._stderr is not None

    def print(self, text: str) -> None:
        with self._stdout_lock:
            _write(self._stdout or sys.stdout, text + "\n")

    def report(self, diagnostic: Diagnostic, frames: Sequence[Frame]) -> None:
        stack = stack_lines([frame.place() for frame in reversed(frames)])
        lines = [f"{_HEADINGS[diagnostic.kind]}: {diagnostic.text}", *stack]
        with self._stderr_lock:
            _write(self._stderr or sys.stderr, "\n".join(lines) + "\n")


def stack_lines(places: Sequence[Place]) -> list[str]:
    """`places` has the innermost first."""
    hidden = len(places) - _INNERMOST_SHOWN - _OUTERMOST_SHOWN
    if hidden > 1:
        return [
            *stack_lines(places[:_INNERMOST_SHOWN]),
            f"    ... {hidden} more frames",
            *stack_lines(places[-_OUTERMOST_SHOWN:]),
        ]
    return [f"    at {place.function} ({place.where})" for place in places]


def _write(stream: TextIO | None, text: str) -> None:
    """Never fails: a program runs on when nobody reads its output."""
    if stream is None:
        return
    try:
        try:
            stream.write(text)
        except UnicodeEncodeError as error:
            encoding = stream.encoding or error.encoding
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except BrokenPipeError:
        _discard_from_now_on(stream)
    except (OSError, ValueError):
        pass


def _discard_from_now_on(stream: TextIO) -> None:
    """Python would otherwise complain at exit, when it fails to flush what is buffered."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
