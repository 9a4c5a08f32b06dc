"""Our standard input and output as a stream.

Threads do the reading and writing: they suit every system and every kind of file, and leave a
terminal that we share in blocking mode.
"""

from __future__ import annotations

import os
import threading
from contextlib import suppress

import trio

_STDIN, _STDOUT, _STDERR = range(3)
_PIECE_BYTES = 64 * 1024


class StandardStreams(trio.abc.Stream):
    def __init__(self) -> None:
        self._output = os.dup(_STDOUT)
        os.dup2(_STDERR, _STDOUT)  # A stray print must not land among the messages.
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
