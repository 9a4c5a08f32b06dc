"""One connection that a target has made, or that a stranger has."""

from __future__ import annotations

import socket
from contextlib import suppress

import trio

from scriptdbg_protocol.calls import keepalive_options

STRANGER_BYTES = 16 * 1024


class Call(trio.abc.HalfCloseableStream):
    """Plain TCP. Cancelling `receive_some` loses nothing."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.closed = trio.Event()
        self.allowance: int | None = STRANGER_BYTES
        """How much more may be read, until the caller has proved itself."""
        self._stream = stream
        for option in keepalive_options(socket):
            with suppress(OSError):
                stream.setsockopt(*option)

    async def answer(self) -> bool:
        """Get ready to carry frames. False if the caller waits for them with no handshake."""
        return True

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if self.allowance is None:
            return await self._stream.receive_some(max_bytes)
        if self.allowance == 0:
            raise trio.BrokenResourceError("a stranger has said too much")
        data = await self._stream.receive_some(self.allowance)
        self.allowance -= len(data)
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await self._stream.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def send_eof(self) -> None:
        await self._stream.send_eof()

    async def aclose(self) -> None:
        self.closed.set()
        await self._stream.aclose()
