"""Lends the user's keyboard to a launched program while it runs.

The program never reads our terminal, so it cannot compete with the prompt. With a pseudo-terminal
each key goes straight through, and that does the echo, the line editing and Ctrl-D, all as the
program has set them. Without one our own terminal does those, and the program gets whole lines.
"""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from scriptdbg_editor.launching.child import Child
from scriptdbg_editor.session import Session
from scriptdbg_editor.tasks import in_background

_STDIN = 0
_TYPE_AHEAD_SECONDS = 0.25
"""Keys wait this long after the program resumes. If it stops first, they were for the prompt."""


class Keyboard:
    def __init__(self, child: Child) -> None:
        self._child = child

    async def lend_between_stops(self, session: Session) -> None:
        def is_running() -> bool:
            return session.model.started and session.model.stop is None

        while not session.ended:
            await session.until(is_running)
            async with in_background(self.lend):
                await session.until(lambda: not is_running())

    async def lend(self) -> None:
        await trio.sleep(_TYPE_AHEAD_SECONDS)
        if self._child.pty is not None:
            _pass_keys_at_once()  # Again, since a shell resets the terminal after Ctrl-Z.
        while keys := await _read_keys():
            await self._child.send_input(keys)
        await self._child.end_input()


if sys.platform == "win32":
    import msvcrt

    _POLL_SECONDS = 0.02

    @asynccontextmanager
    async def open_keyboard(child: Child) -> AsyncIterator[Keyboard]:
        yield Keyboard(child)

    def _pass_keys_at_once() -> None:
        pass

    async def _read_keys() -> bytes:
        """A console cannot be waited on, and a thread that read it could not be called off."""
        line = ""
        while not line.endswith("\r"):
            while not msvcrt.kbhit():
                await trio.sleep(_POLL_SECONDS)
            if (key := msvcrt.getwche()) in "\x04\x1a":
                return b""
            line = line[:-1] if key == "\b" else line + key
        msvcrt.putwch("\n")
        return f"{line}\n".encode()

else:
    import termios
    import tty

    @asynccontextmanager
    async def open_keyboard(child: Child) -> AsyncIterator[Keyboard]:
        """Our terminal keeps one mode throughout, so that no key is lost in a change-over."""
        if (pty := child.pty) is None:
            yield Keyboard(child)
            return
        before = termios.tcgetattr(_STDIN)
        _pass_keys_at_once()
        try:
            async with in_background(lambda: _follow_size(pty)):
                yield Keyboard(child)
        finally:
            with suppress(termios.error):  # It may have hung up.
                termios.tcsetattr(_STDIN, termios.TCSANOW, before)

    def _pass_keys_at_once() -> None:
        """Ctrl-C remains a signal to us."""
        with suppress(termios.error):
            modes = termios.tcgetattr(_STDIN)
            modes[tty.IFLAG] &= ~termios.ICRNL
            modes[tty.LFLAG] &= ~(termios.ICANON | termios.ECHO)
            modes[tty.CC][termios.VMIN], modes[tty.CC][termios.VTIME] = 1, 0
            termios.tcsetattr(_STDIN, termios.TCSANOW, modes)

    async def _read_keys() -> bytes:
        await trio.lowlevel.wait_readable(_STDIN)
        try:
            return os.read(_STDIN, 1024)
        except OSError:
            return b""

    async def _follow_size(pty: int) -> None:
        with trio.open_signal_receiver(signal.SIGWINCH) as resizes:
            async for _ in resizes:
                with suppress(termios.error):
                    termios.tcsetwinsize(pty, termios.tcgetwinsize(_STDIN))
