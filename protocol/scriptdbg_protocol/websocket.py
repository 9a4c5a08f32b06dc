"""A stream of bytes in a WebSocket's binary messages, whose boundaries mean nothing."""

from __future__ import annotations

import codecs

from wsproto import ConnectionType, WSConnection, events, utilities
from wsproto.connection import Connection
from wsproto.frame_protocol import CloseReason

from scriptdbg_protocol.address import Address, Destination
from scriptdbg_protocol.calls import Refused
from scriptdbg_protocol.errors import BrokenStream

MAX_MESSAGE = 64 * 1024
"""Of ours. Other libraries have a limit, and a frame may be far larger."""

codecs.lookup("idna")  # wsproto would import it at its first handshake.


class WebSocket:
    """One end. Whoever has the socket sends `unsent`, and deletes from it what has gone."""

    def __init__(self, destination: Destination, *, is_caller: bool) -> None:
        assert destination.path is not None
        role = ConnectionType.CLIENT if is_caller else ConnectionType.SERVER
        self.unsent = bytearray()
        self.is_open = False
        self.has_ended = False
        """The peer has sent its last."""
        self._path = destination.path
        self._incoming = WSConnection(role)
        self._outgoing = Connection(role)  # Apart, so that each direction ends by itself.
        self._farewell: events.CloseConnection | None = events.CloseConnection(
            CloseReason.NORMAL_CLOSURE
        )
        if is_caller:
            host, port = destination.address
            spelled = str(Address(host.encode("idna").decode(), port))
            self.unsent += self._incoming.send(events.Request(spelled, self._path))

    def feed(self, data: bytes) -> bytes:
        """Take in some bytes, or the end if there are none, and give what they carry.

        Raises `BrokenStream` if the handshake fails. `unsent` may then hold a refusal.
        """
        self.has_ended |= not data
        if self.has_ended:
            return b""
        carried = bytearray()
        try:
            self._incoming.receive_data(data)
            for event in self._incoming.events():
                carried += self._take(event)
                if self.has_ended:
                    break
        except (utilities.ProtocolError, UnicodeError) as error:
            if not self._incoming.client:
                self._reject("400 Bad Request", "scriptdbg waits here for a target's WebSocket")
            raise BrokenStream(f"bad WebSocket handshake: {error}") from error
        return bytes(carried)

    def send(self, data: bytes | bytearray | memoryview) -> int:
        """Add one message to `unsent`, and say how much of `data` is in it."""
        part = bytes(data[:MAX_MESSAGE])
        self.unsent += self._outgoing.send(events.BytesMessage(part))
        return len(part)

    def end(self) -> None:
        """Send no more. It is harmless to call this again."""
        if self.is_open and self._farewell is not None:
            self.unsent += self._outgoing.send(self._farewell)
            self._farewell = None

    def _take(self, event: events.Event) -> bytes | bytearray:
        match event:
            case events.BytesMessage():
                return event.data
            case events.Request():
                self._answer(event)
            case events.AcceptConnection():
                self.is_open = True
            case events.RejectConnection():
                raise BrokenStream(f"the WebSocket was refused with status {event.status_code}")
            case events.Ping() if self._farewell and len(self.unsent) < 2 * MAX_MESSAGE:
                self.unsent += self._outgoing.send(event.response())
            case events.TextMessage():
                self._hear_end(CloseReason.UNSUPPORTED_DATA, "frames travel in binary messages")
            case events.CloseConnection():  # Or else wsproto could not parse what came.
                self._hear_end(event.code, event.reason)
        return b""

    def _hear_end(self, code: int, reason: str | None) -> None:
        self.has_ended = True
        if self._farewell is not None and code != CloseReason.NO_STATUS_RCVD:
            self._farewell = events.CloseConnection(code, reason)

    def _answer(self, request: events.Request) -> None:
        if any(name == b"origin" for name, _ in request.extra_headers):
            why = "its handshake has an Origin, as a web page's does"
            self._reject("403 Forbidden", why)
            raise Refused(why)
        if request.target != self._path:
            self._reject("404 Not Found", "no debugger waits at this path")
            raise Refused(f"it asked for the path {request.target[:80]}, not {self._path}")
        self.unsent += self._incoming.send(events.AcceptConnection())
        self.is_open = True

    def _reject(self, status: str, text: str) -> None:
        """Not by wsproto, which raises if the request is one whose answer has no body."""
        head = f"HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nConnection: close\r\n"
        self.unsent += f"{head}\r\n{text}\n".encode()
