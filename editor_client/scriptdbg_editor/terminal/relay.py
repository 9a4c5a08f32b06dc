"""Shows what a launched program writes to its real stdout and stderr.

Those and the connection are separate roads, with no order between them. But all that the program
wrote before an event is in its streams by the time that event comes. So the output has the relay
catch up before it shows anything else, which puts a print ahead of the stop that follows it.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import trio

from scriptdbg_editor.child import Child
from scriptdbg_editor.tasks import Changes
from scriptdbg_editor.terminal import reports
from scriptdbg_editor.terminal.output import Output

# How long the start of a line waits for its end. On a terminal it may be the echo of a key.
_PIPE_PATIENCE = 0.2
_TERMINAL_PATIENCE = 0.01


async def relay(
    child: Child,
    output: Output,
    backlog: Mapping[str, str],
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Show the `backlog` of each stream, and then all that comes, until cancelled."""
    relaying = _Relay(child, output)
    for stream, text in backlog.items():
        relaying.take(stream, text)
    child.on_text, output.catch_up = relaying.take, relaying.catch_up
    task_status.started()
    try:
        await relaying.show_unfinished_lines()
    finally:
        with suppress(OSError):  # Our terminal may have hung up.
            output.end_line()
        child.on_text, output.catch_up = None, lambda: None


class _Relay:
    def __init__(self, child: Child, output: Output) -> None:
        self._child = child
        self._output = output
        self._held: dict[str, tuple[str, float]] = {}
        """For each stream, the start of a line and the time to show it."""
        self._patience = _PIPE_PATIENCE if child.pty is None else _TERMINAL_PATIENCE
        self._changes = Changes()

    def take(self, stream: str, text: str) -> None:
        later = trio.current_time() + self._patience
        start, due = self._held.pop(stream, ("", later))
        *lines, rest = (start + text).split("\n")
        if rest:
            self._held[stream] = rest, later if lines else due
            self._changes.announce()
        self._show(stream, [line.removesuffix("\r") for line in lines])

    def catch_up(self) -> None:
        self._child.catch_up()
        for stream in list(self._held):
            self._show_held(stream)

    async def show_unfinished_lines(self) -> None:
        while True:
            await self._changes.until(lambda: self._held)
            await trio.sleep_until(min(due for _, due in self._held.values()))
            self._child.catch_up()
            for stream, (_, due) in list(self._held.items()):
                if due <= trio.current_time():
                    self._show_held(stream)

    def _show_held(self, stream: str) -> None:
        text, _ = self._held.pop(stream)
        self._show(stream, [text], unfinished=True)

    def _show(self, stream: str, lines: list[str], *, unfinished: bool = False) -> None:
        if not lines:
            return
        if self._child.pty is not None:  # It was given a terminal, and drives that as it likes.
            self._output.relay_verbatim("\n".join(lines) + ("" if unfinished else "\n"))
        else:
            self._output.relay(
                [
                    reports.Output(thread=None, kind=stream, text=line, unfinished=unfinished)
                    for line in lines
                ]
            )
