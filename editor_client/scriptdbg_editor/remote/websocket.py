"""A call by WebSocket. This module loads only for `ws://`."""

from __future__ import annotations

from contextlib import suppress

import trio

from scriptdbg_editor.remote.call import Call
from scriptdbg_protocol.address import Destination
from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.websocket import WebSocket

SILENCE_SECONDS = 2.0
"""A caller by WebSocket speaks first and at once. One by TCP waits to be spoken to."""


class WebSocketCall(Call):
    def __init__(self, destination: Destination, stream: trio.SocketStream) -> None:
        super().__init__(stream)
        self._websocket = WebSocket(destination, is_caller=False)
        self._received = b""
        self._sending = trio.Lock()

    async def answer(self) -> bool:
        """Raises `BrokenStream` if the handshake fails."""
        with trio.move_on_after(SILENCE_SECONDS) as silence:
            await self._stream.socket.recv(1, trio.socket.MSG_PEEK)
        if silence.cancelled_caught:
            return False
        try:
            while not (self._websocket.is_open or self._websocket.has_ended):
                self._websocket.feed(await super().receive_some())
        except BrokenStream:
            await self._flush()
            raise
        await self._flush()
        if not self._websocket.is_open:
            raise BrokenStream("the caller left during the handshake")
        return True

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        await trio.lowlevel.checkpoint()
        while not (self._received or self._websocket.has_ended):
            if self._websocket.unsent and not self._sending.locked():
                with suppress(trio.BrokenResourceError):
                    await self._flush()  # A pong.
            self._received = self._websocket.feed(await super().receive_some())
        data = self._received[:max_bytes]
        self._received = self._received[len(data) :]
        return data

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await trio.lowlevel.checkpoint()
        rest = memoryview(data)
        while rest:
            rest = rest[self._websocket.send(rest) :]
            await self._flush()

    async def send_eof(self) -> None:
        self._websocket.end()
        await self._flush()

    async def _flush(self) -> None:
        """Not by `send_all`, which cannot say how much had gone when it was cancelled."""
        unsent = self._websocket.unsent
        async with self._sending:
            try:
                while unsent:
                    del unsent[: await self._stream.socket.send(bytes(unsent))]
            except OSError as error:
                unsent.clear()
                raise trio.BrokenResourceError from error
