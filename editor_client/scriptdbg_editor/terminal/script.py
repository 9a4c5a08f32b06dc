"""Commands from a pipe or a file."""

from __future__ import annotations

import codecs
import os
from collections import deque
from collections.abc import Iterable

import trio

from scriptdbg_editor.tasks import in_background
from scriptdbg_editor.terminal.shell import Shell
from scriptdbg_editor.terminal.text import styled


def is_command(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


async def run_script(shell: Shell, reader: LineReader) -> None:
    """Run each command, until the input ends, one leaves, or the rest await a new connection."""
    while shell.leaving is None and not _is_cut_off(shell):
        if not reader.lines:
            # News waits while there are commands, so a file always gives the same transcript.
            async with in_background() as reading:
                reading.start_soon(_tell_news, shell, reading.cancel_scope)
                if not await reader.fill():
                    return
            continue
        line = reader.lines.popleft().strip()
        if is_command(line):
            shell.output.write_lines([styled("(scriptdbg) ", "dim") + styled(line)])
            await shell.execute(line)


async def next_command(readers: Iterable[LineReader]) -> str | None:
    """Wait for it, and leave it to be run. None at the end of the input."""
    for reader in readers:
        while await reader.fill():
            if is_command(reader.lines[0]):
                return reader.lines[0].strip()
            reader.lines.popleft()
    return None


def _is_cut_off(shell: Shell) -> bool:
    return shell.awaits_return and shell.session.lost is not None


async def _tell_news(shell: Shell, reading: trio.CancelScope) -> None:
    while not shell.session.ended:
        await shell.wait_for_news()
        await shell.tell_news()
    if _is_cut_off(shell):
        reading.cancel()


class LineReader:
    """It outlasts a restart, with the lines that it has read ahead."""

    def __init__(self, descriptor: int) -> None:
        self.lines: deque[str] = deque()
        self._descriptor = descriptor
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._unfinished = ""
        self._ended = False
        self._reading: trio.Event | None = None

    async def fill(self) -> bool:
        """Wait for at least one line. Gives false at the end of the input."""
        while not (self.lines or self._ended):
            if self._reading is None:
                # A read cannot be called off, so it outlasts a caller that is cancelled.
                self._reading = trio.Event()
                trio.lowlevel.spawn_system_task(self._take_more, self._reading)
            await self._reading.wait()
        return bool(self.lines)

    async def _take_more(self, done: trio.Event) -> None:
        data = await trio.to_thread.run_sync(self._read, abandon_on_cancel=True)
        self._ended = not data
        text = self._unfinished + self._decoder.decode(data, final=self._ended)
        *lines, self._unfinished = text.split("\n")
        self.lines += lines
        if self._ended and self._unfinished:
            self.lines.append(self._unfinished)
        self._reading = None
        done.set()

    def _read(self) -> bytes:
        # A buffered file would keep its lock in an abandoned thread, and break Python's exit.
        try:
            return os.read(self._descriptor, 1 << 16)
        except OSError:  # A terminal that has hung up.
            return b""
