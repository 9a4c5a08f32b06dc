"""Passes on a launched program's output by the line, since one `print` may come in pieces."""

from __future__ import annotations

from collections.abc import Callable

import trio

from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.tasks import Changes

# How long the start of a line waits for its end. On a terminal it may be the echo of a key.
_PIPE_PATIENCE = 0.2
_TERMINAL_PATIENCE = 0.01


class WholeLines:
    def __init__(self, child: Child, show: Callable[[str, str], None]) -> None:
        """`show` gets a stream's name, and either whole lines or the start of one."""
        self.child = child
        self._show = show
        self._held: dict[str, tuple[str, float]] = {}
        """For each stream, the start of a line and the time to show it."""
        self._patience = _PIPE_PATIENCE if child.pty is None else _TERMINAL_PATIENCE
        self._changes = Changes()

    def take(self, stream: str, text: str) -> None:
        later = trio.current_time() + self._patience
        start, due = self._held.pop(stream, ("", later))
        lines, newline, rest = (start + text).rpartition("\n")
        if rest:
            self._held[stream] = rest, later if newline else due
            self._changes.announce()
        if newline:
            self._show(stream, lines + newline)

    def catch_up(self) -> None:
        """Show all that it has written, finished or not."""
        self.child.catch_up()
        self.release()

    def release(self) -> None:
        for stream in list(self._held):
            self._show_held(stream)

    async def show_unfinished_lines(self) -> None:
        while True:
            await self._changes.until(lambda: self._held)
            await trio.sleep_until(min(due for _, due in self._held.values()))
            await self.child.throttle()
            self.child.catch_up()
            for stream, (_, due) in list(self._held.items()):
                if due <= trio.current_time():
                    self._show_held(stream)

    def _show_held(self, stream: str) -> None:
        self._show(stream, self._held.pop(stream)[0])
