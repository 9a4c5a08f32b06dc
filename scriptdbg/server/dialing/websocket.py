"""A call by WebSocket. This module loads only for `ws://`."""

from __future__ import annotations

from contextlib import suppress

from scriptdbg.server.dialing.call import Call
from scriptdbg.server.dialing.directory import Place
from scriptdbg.server.tcp import SocketLink
from scriptdbg_protocol.address import Destination
from scriptdbg_protocol.errors import BrokenStream
from scriptdbg_protocol.websocket import WebSocket


class WebSocketCall(Call):
    def __init__(self, destination: Destination, place: Place, lowest_descriptor: int) -> None:
        self._websocket = WebSocket(destination, is_caller=True)
        super().__init__(place, lowest_descriptor)
        self.unsent = self._websocket.unsent
        self._taken = 0
        """How much of the data that `send` was last given is in `unsent`."""

    def queue(self, data: bytes) -> None:
        self._websocket.send(data)

    def receive(self) -> bytes:
        data, self._put_back = self._put_back, b""
        if not (data or self._websocket.has_ended):
            try:
                data = self._websocket.feed(SocketLink.receive(self))
            except BrokenStream as error:
                raise ConnectionError(str(error)) from error
            with suppress(OSError):
                self.flush()  # A pong.
        if self._websocket.has_ended:
            self.ring()  # The descriptor will not tell of an end that came with the data.
        elif not data:
            raise BlockingIOError
        return data

    def send(self, data: memoryview) -> int:
        self._taken = self._taken or self._websocket.send(data)
        self.flush()
        taken, self._taken = self._taken, 0
        return taken

    def end_sending(self) -> None:
        self._websocket.end()
        super().end_sending()
