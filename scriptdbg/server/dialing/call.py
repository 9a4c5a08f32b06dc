"""A connection that the target makes, from its first packet until it has closed."""

from __future__ import annotations

import errno
import os
import socket
import struct
import sys
from contextlib import suppress

from scriptdbg.server.dialing.directory import Place
from scriptdbg.server.tcp import SocketLink, moved_above
from scriptdbg_protocol.calls import keepalive_options

_UNDER_WAY = {errno.EINPROGRESS, errno.EALREADY, errno.EWOULDBLOCK, errno.EINTR}
if sys.platform == "win32":
    _UNDER_WAY.add(errno.WSAEINVAL)
_NOBODY_THERE = {errno.ECONNREFUSED, errno.EHOSTUNREACH, errno.ENETUNREACH}
_IS_LINUX = sys.platform == "linux"


class Call(SocketLink):
    """Plain TCP. The door uses it until a client speaks, and then it is that client's link."""

    def __init__(self, place: Place, lowest_descriptor: int) -> None:
        super().__init__(moved_above(socket.socket(place.family), lowest_descriptor))
        self.is_connected = False
        self.unsent = bytearray()
        """What `flush` sends."""
        self.place = place
        self.may_try_again = False
        """It was refused, and `connect` would begin afresh."""
        self._put_back = b""
        for option in keepalive_options(socket):
            with suppress(OSError):
                self._socket.setsockopt(*option)

    def connect(self) -> None:
        """Raises `BlockingIOError` until that is done."""
        # Linux's `connect` itself reports how an attempt ended, and then the socket is as new.
        code = 0 if _IS_LINUX else self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        code = code or self._socket.connect_ex(self.place.address)
        self.may_try_again = _IS_LINUX and code in _NOBODY_THERE
        if code in _UNDER_WAY:
            raise BlockingIOError
        if code not in (0, errno.EISCONN):
            raise OSError(code, os.strerror(code))
        if self._socket.getsockname() == self._socket.getpeername():
            # The system gave us the very port that we call. Reset, to leave that free at once.
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            raise ConnectionRefusedError
        self.is_connected = True

    def queue(self, data: bytes) -> None:
        """Have `flush` send a short frame."""
        self.unsent += data

    def flush(self) -> None:
        while self.unsent:
            del self.unsent[: super().send(memoryview(bytes(self.unsent)))]

    def put_back(self, data: bytes) -> None:
        self._put_back = data

    def receive(self) -> bytes:
        data, self._put_back = self._put_back, b""
        return data or super().receive()

    def hang_up(self) -> None:
        with suppress(OSError):
            self.end_sending()
        with suppress(OSError):
            self.close()

    def end_sending(self) -> None:
        self._limit_unsent(0)  # Nobody will wait for room for a WebSocket's Close.
        with suppress(BlockingIOError):  # All that `send` took has gone, and this is a courtesy.
            self.flush()
        super().end_sending()
