"""The usual way in: a port that the target listens on."""

from __future__ import annotations

import os
import socket
import sys
import time
from contextlib import suppress

from scriptdbg.server.links import RECEIVE_BYTES, Door, DoorError, Link, Readiness
from scriptdbg_protocol.address import LOOPBACK, Address

if sys.platform != "win32":
    import fcntl

ACCEPT_RETRY_SECONDS = 0.1
UNSENT_BYTES = 16 * 1024
"""Left to itself, the system queues megabytes for a slow client."""
UNSENT_OPTION = getattr(socket, "TCP_NOTSENT_LOWAT", 25 if sys.platform == "linux" else None)
"""A Python that was built for old systems lacks the name."""

_REACHED_AT = {"0.0.0.0": LOOPBACK, "::": "::1"}


class SocketLink(Link):
    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        with suppress(OSError):  # The peer may have gone already.
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connected
        self.readable = self.writable = connected.fileno()

    def receive(self) -> bytes:
        return self._socket.recv(RECEIVE_BYTES)

    def send(self, data: memoryview) -> int:
        # A program may have restored SIGPIPE, which would end it.
        return self._socket.send(data, getattr(socket, "MSG_NOSIGNAL", 0))

    def keep_little_unsent(self) -> None:
        self._limit_unsent(UNSENT_BYTES)

    def end_sending(self) -> None:
        self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._socket.close()

    def _limit_unsent(self, limit: int) -> None:
        """0 is no limit."""
        if UNSENT_OPTION:
            with suppress(OSError):
                self._socket.setsockopt(socket.IPPROTO_TCP, UNSENT_OPTION, limit)


class Port(Door):
    def __init__(self, address: Address) -> None:
        self._listener = _bind(address)
        self._listener.setblocking(False)
        host, port = self._listener.getsockname()[:2]
        self.address = str(Address(_REACHED_AT.get(host, host), port))
        self._is_failing = False
        self._is_shut = False

    def admit(self) -> Link | None:
        self._is_failing = False
        if self._is_shut:
            return None
        try:
            return SocketLink(moved_above(self._listener.accept()[0], self._listener.fileno()))
        except BlockingIOError:
            return None
        except OSError:  # Out of descriptors, most likely, which may pass.
            self._is_failing = True
            return None

    def readiness(self) -> Readiness:
        if self._is_shut:
            return Readiness()
        if self._is_failing:
            return Readiness(deadline=time.monotonic() + ACCEPT_RETRY_SECONDS)
        return Readiness(readable=self._listener.fileno())

    def shut(self) -> None:
        self._is_shut = True
        self._listener.close()


def moved_above(original: socket.socket, lowest: int) -> socket.socket:
    """The descriptor numbers below ours may be kept for the program."""
    if sys.platform == "win32":
        return original
    with original:
        return socket.socket(fileno=fcntl.fcntl(original, fcntl.F_DUPFD_CLOEXEC, lowest))


def _bind(address: Address) -> socket.socket:
    host = address.host.encode() if address.host.isascii() else address.host  # Spares a codec.
    try:
        # The first result is not always one that clients try, as with `localhost`, so prefer IPv4.
        found = socket.getaddrinfo(host, address.port, type=socket.SOCK_STREAM)
        family, _, _, _, socket_address = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(socket_address, family=family, backlog=128)
    except (OSError, UnicodeError) as error:
        code = getattr(error, "errno", None)
        cause = os.strerror(code) if code and code > 0 else str(error)
        raise DoorError(f"cannot listen on {address}: {cause}") from error
