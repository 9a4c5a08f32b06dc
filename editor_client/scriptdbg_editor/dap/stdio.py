"""Our standard input and output as a stream."""

from __future__ import annotations

import os
import stat
import sys
import threading
from contextlib import suppress

import trio

_STDIN, _STDOUT, _STDERR = range(3)
_PIECE_BYTES = 64 * 1024


def take_standard_streams() -> trio.abc.Stream:
    output = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)  # A stray print must not land among the messages.
    if sys.platform != "win32" and _is_pipe(_STDIN) and _is_pipe(output):
        ends = map(trio.lowlevel.FdStream, (output, os.dup(_STDIN)))
        return trio.StapledStream(*ends)
    return _ThreadedStream(output)


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


class _ThreadedStream(trio.abc.Stream):
    """Slower, but it suits Windows and files, and leaves a terminal in blocking mode."""

    def __init__(self, output: int) -> None:
        self._output = output
        sender, self._received = trio.open_memory_channel[bytes](0)
        token = trio.lowlevel.current_trio_token()
        threading.Thread(target=_read_into, args=(sender, token), daemon=True).start()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        return await self._received.receive()

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await trio.to_thread.run_sync(self._write, memoryview(data), abandon_on_cancel=True)

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        await trio.lowlevel.checkpoint()

    def _write(self, data: memoryview) -> None:
        try:
            while data:
                data = data[os.write(self._output, data) :]
        except OSError as error:
            raise trio.BrokenResourceError from error


def _read_into(sender: trio.MemorySendChannel[bytes], token: trio.lowlevel.TrioToken) -> None:
    with suppress(trio.RunFinishedError, trio.Cancelled):
        while True:
            data = b""
            with suppress(OSError):
                data = os.read(_STDIN, _PIECE_BYTES)
            trio.from_thread.run(sender.send, data, trio_token=token)
            if not data:
                return
